"""`agent-test scenario`, for a terminal and for a host. Its flow is in `run.py`.

Hosts poll it, so what is slow to import is imported late.
"""

import contextlib
import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.command import consent
from agent_test.command.base import DONE, FINDINGS, INCOMPLETE, Context, TerminalCommand
from agent_test.command.consent import AskToWrite
from agent_test.command.interrupts import run_cancellable
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun
from agent_test.model.electron import parse_electron_command
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.text import counted, printable
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.options import ScenarioOptions

if TYPE_CHECKING:
    from agent_test.command.prompt import Prompt
    from agent_test.scenarios.run import ScenariosResult

_AGILEFLOW_ARGUMENT = re.compile(r"(SCENARIO|URL|STORY|RETRIES)=(.+)")


class ScenarioCommand(
    TerminalCommand[ScenarioOptions, AskToWrite, "ScenariosResult"],
    HostedCommand[ScenarioOptions, AskToWrite, "ScenariosResult"],
):
    """`agent-test scenario`. Each call gets a folder of evidence, which `--run` names."""

    name = "scenario"
    options_type = ScenarioOptions
    progress_to_stderr = True

    def prepare(self, options: ScenarioOptions) -> ScenarioOptions:
        """Afterwards `run` is set. A new run's folder is made only if all files can be read."""
        options = _with_agileflow_arguments(options)
        is_answer = options.run or options.confirm_writes or options.cancel or options.host.stop
        if options.as_json:
            consent.check_answer(options, stop=options.host.stop)
        elif is_answer:
            raise BadInput(
                "--run, --confirm-writes, --cancel and --stop are for a host, with --json."
            )
        if options.run:
            if options.paths:
                raise BadInput("--run goes on with an earlier call, so give no path.")
            return options
        from agent_test.command.agent_sources import parse_models
        from agent_test.engine.electron import first_window
        from agent_test.scenarios.run import load_scenarios

        if (electron := options.browser.electron) and not options.url:
            options = replace(
                options, url=run_cancellable(first_window(parse_electron_command(electron)))
            )
        parse_models(options.agents.model)
        load_scenarios(options, self.load_config(options))
        if options.as_json:  # a later call may come from another folder
            paths = [str(Path(each).expanduser().absolute()) for each in options.paths or ()]
            options = replace(options, paths=paths)
        return replace(options, run=EvidenceFolder.create(options.out).root.name)

    async def run(
        self, options: ScenarioOptions, context: Context[AskToWrite]
    ) -> "ScenariosResult":
        from agent_test.scenarios.run import ScenariosResult, run_scenarios

        evidence = EvidenceFolder.find(options.out, options.run)
        if evidence.final_report.exists():  # a host has called once more, and is sent that file
            return ScenariosResult()
        if evidence.state.exists():  # to go on would make its writes a second time
            raise Blocked("This run was cut short. Start a new one, without --run.")
        try:
            return await run_scenarios(options, context)
        finally:
            if not options.as_json:
                with contextlib.suppress(OSError):  # it goes only if nothing was run
                    evidence.root.rmdir()

    def terminal_questions(self, prompt: "Prompt") -> AskToWrite:
        return consent.ask_at_terminal(prompt)

    def show(
        self, result: "ScenariosResult", options: ScenarioOptions, context: Context[AskToWrite]
    ) -> int:
        from agent_test.scenarios.reports import headline

        print(result.report, end="", flush=True)
        evidence = EvidenceFolder.find(options.out, options.run)
        for line in (*map(headline, result.results), f"Evidence: {evidence.root}"):
            print(printable(line), file=sys.stderr)
        statuses = {each.status for each in result.results}
        if "failed" in statuses:
            return FINDINGS
        # A baseline that was saved on request has nothing to be compared with.
        unjudged = (step for each in result.results for step in each.not_judged)
        is_open = any(step.claims or not options.update_baselines for step in unjudged)
        return INCOMPLETE if "not_run" in statuses or result.cut_short or is_open else DONE

    def locate(self, options: ScenarioOptions) -> HostedRun:
        evidence = EvidenceFolder.find(options.out, options.run)
        out = ["--out", str(evidence.project)] if options.out != Path() else []
        arguments = [self.name, "--json", "--run", evidence.root.name, *out]
        return HostedRun(evidence.root, evidence.state, arguments)

    def host_questions(self) -> AskToWrite:
        return consent.ask_through_host(
            "These scenarios may change data in the app:",
            if_read_only="Those that need to write are left out.",
        )

    def last_reply(self, result: "ScenariosResult") -> Reply:
        if result.cut_short:
            return {"status": "blocked", "message": result.cut_short}
        return {"status": "done"}

    def complete_reply(self, reply: Reply, run: HostedRun, options: ScenarioOptions) -> Reply:
        evidence = EvidenceFolder(run.folder)
        reply = reply | {"phase": "starting", "progress": "", "run_id": evidence.root.name}
        with contextlib.suppress(OSError, ValueError):
            state = json.loads(evidence.state.read_bytes())
            reply["phase"] = "judging" if state["done"] == state["total"] else "testing"
            reply["progress"] = f"{state['done']} of {counted(state['total'], 'scenario')}"
        reply |= {"run_dir": str(evidence.root), "next": run.next_call}
        if reply["status"] in ("done", "blocked") and evidence.final_report.is_file():
            reply |= {"phase": "done", "report": evidence.final_report.read_text(encoding="utf-8")}
        return reply


def _with_agileflow_arguments(options: ScenarioOptions) -> ScenarioOptions:
    """Takes SCENARIO=, URL=, STORY=, RETRIES= and a bare URL for the flags that they mean."""
    paths: list[str] = []
    named: dict[str, Any] = {}
    for word in options.paths or ():
        found = _AGILEFLOW_ARGUMENT.fullmatch(word)
        if found and found[1] != "SCENARIO":
            named[found[1].lower()] = found[2]
        elif word.lower().startswith(("http://", "https://")):
            named["url"] = word
        else:
            paths.append(found[2] if found else word)
    if retries := named.get("retries"):
        if not re.fullmatch("[0-9]{1,3}", retries):
            raise BadInput("RETRIES must be a whole number, such as 2.")
        named["retries"] = int(retries)
    return replace(options, paths=paths, **named)
