"""`agent-test browser-test`, for a terminal and for a host. Its flow is in `run.py`.

Hosts poll it, so what is slow to import is imported late.
"""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.agents.api_key import KEY, key_variable
from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.options import BrowserTestOptions
from agent_test.command import consent
from agent_test.command.base import DONE, FINDINGS, INCOMPLETE, Context, TerminalCommand
from agent_test.command.consent import AskToWrite
from agent_test.command.questions import AnswerNeeded, Question
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.hosts import calls
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.secrets.masking import Masker, without_secrets
from agent_test.model.text import counted, printable
from agent_test.model.urls import origin_of, parse_start_url

if TYPE_CHECKING:
    from agent_test.browser_test.run import BrowserTestResult
    from agent_test.command.prompt import Prompt

_URL = re.compile(r"""(?<![^\s<("'])https?://[^\s<>"]+>?""", re.IGNORECASE)
_MAX_REQUEST_LENGTH = 4000
_EXAMPLE = 'as in: browser-test http://localhost:3000 "searching for rope finds two products"'


class IncompleteRequest(BadInput):
    """The URL or the prompt is missing. The message asks for it."""


class BrowserTestCommand(
    TerminalCommand[BrowserTestOptions, AskToWrite, "BrowserTestResult"],
    HostedCommand[BrowserTestOptions, AskToWrite, "BrowserTestResult"],
):
    """`agent-test browser-test`. Each request gets a folder, which `--run` names from then on."""

    name = "browser-test"
    options_type = BrowserTestOptions
    progress_to_stderr = True

    def prepare(self, options: BrowserTestOptions) -> BrowserTestOptions:
        """Afterwards `run` is set, and `words` holds no more than a new run's URL."""
        consent.check_answer(options, stop=options.host.stop)
        if options.run and options.words:
            raise BadInput("--run goes on with an earlier request, so give no URL or prompt.")
        try:
            request = None if options.run else split_request(options.words or [])
        except IncompleteRequest as missing:
            if options.as_json:
                raise AnswerNeeded(Question("request", str(missing), ())) from None
            raise
        if not (options.as_json or key_variable()):
            raise Blocked(
                f"browser-test needs a model. Set {KEY}, or use /browser-test in Claude Code."
            )
        if request:
            run_id = _create_folder(options, *request).root.name
            options = replace(options, run=run_id, words=[request[0]])
        folder = BrowserTestFolder.find(options.out, options.run)
        if not options.as_json:
            print(f"Files: {folder.root}", file=sys.stderr)
        return options

    async def run(
        self, options: BrowserTestOptions, context: Context[AskToWrite]
    ) -> "BrowserTestResult":
        from agent_test.browser_test.run import run_browser_test

        return await run_browser_test(options, context)

    def terminal_questions(self, prompt: "Prompt") -> AskToWrite:
        return consent.ask_at_terminal(prompt)

    def show(
        self, result: "BrowserTestResult", options: BrowserTestOptions, context: Context[AskToWrite]
    ) -> int:
        print(result.report or "", end="")
        if result.cut_short:
            print(printable(result.cut_short), file=sys.stderr)
            return INCOMPLETE
        if "FAIL" in result.verdicts:
            return FINDINGS
        return DONE if set(result.verdicts) == {"PASS"} else INCOMPLETE

    def locate(self, options: BrowserTestOptions) -> HostedRun:
        folder = BrowserTestFolder.find(options.out, options.run)
        out = ["--out", str(options.out.expanduser().absolute())] if options.out != Path() else []
        arguments = [self.name, "--json", "--run", folder.root.name, *out]
        return HostedRun(folder.root, folder.state, arguments)

    def early_reply(self, options: BrowserTestOptions, mailbox: HostMailbox) -> None:
        # A background process that is at work takes no new flags, and a refusal cannot wait.
        if consent.refusal_in(options) and not options.host.stop:
            calls.stop_background(mailbox)

    def host_questions(self) -> AskToWrite:
        return consent.ask_through_host(
            "This test would change data in the app:",
            if_write="Each is made once.",
            if_read_only="Each case ends before its first write.",
        )

    def last_reply(self, result: "BrowserTestResult") -> Reply:
        if not result.cut_short:
            return {"status": "done"}
        return {"status": "done" if result.cancelled else "blocked", "message": result.cut_short}

    def complete_reply(self, reply: Reply, run: HostedRun, options: BrowserTestOptions) -> Reply:
        folder = BrowserTestFolder(run.folder)
        test = folder.load()
        finished, sign_in = sum(each.finished for each in test.results), saved_sign_in(test.url)
        phase = "testing" if test.answer else "confirming" if test.plan else "planning"
        is_over = test.answer == "cancel" or (test.answer and finished == len(test.results))
        reply = reply | {
            "phase": "done" if is_over else phase,
            "progress": f"{finished} of {counted(len(test.results), 'case')}",
            "run_id": test.run_id,
            "run_dir": str(folder.root),
            "origin": origin_of(test.url),
            "state": str(sign_in),
            "state_exists": sign_in.is_file(),
            "next": run.next_call,
        }
        if reply["status"] in ("done", "blocked") and folder.final_report.is_file():
            reply["report"] = folder.final_report.read_text(encoding="utf-8")
        return reply


def split_request(words: list[str]) -> tuple[str, str]:
    """The first http(s) URL, and all the rest as the prompt."""
    text = " ".join(words)
    found = _URL.search(text)
    if found is None:
        raise IncompleteRequest(
            f"What is the address of the app? Give it with the request, {_EXAMPLE}"
        )
    before, after = text[: found.start()].rstrip(" <(\"'"), text[found.end() :].lstrip('"')
    prompt = f"{before} {after.strip()}".strip()
    if not re.search(r"\w", prompt):
        raise IncompleteRequest(f"What shall I check there? Give it with the address, {_EXAMPLE}")
    if len(prompt) > _MAX_REQUEST_LENGTH:
        raise BadInput(f"The request is over {_MAX_REQUEST_LENGTH} characters long. Split it up.")
    url = found[0].rstrip(".,;:!?'>")
    return parse_start_url(url if "(" in url else url.rstrip(")")), prompt


def _create_folder(options: BrowserTestOptions, url: str, prompt: str) -> BrowserTestFolder:
    """The request is stored without its secrets."""
    from agent_test.command.settings import existing_file
    from agent_test.config.credentials import load_credentials

    env_file = existing_file("--env-file", options.sign_in.env_file)
    known = load_credentials(env_file, os.environ, optional=True)
    masker = Masker([known.password, known.totp_secret or ""] if known else [])
    return BrowserTestFolder.create(options.out, without_secrets(url), masker.text(prompt))
