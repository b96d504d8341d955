"""`suite explore`, `plan`, `run` and `validate`, for a terminal and for a host.

Their flow is in `run.py`. Hosts poll them, so what is slow to import is imported late.
"""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from agent_test.command.base import DONE, Context, TerminalCommand
from agent_test.command.questions import AnswerNeeded, Choice, Question
from agent_test.config.config import Config
from agent_test.hosts import calls
from agent_test.hosts import mailbox as files
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import AgentTestError, BadInput
from agent_test.model.text import printable
from agent_test.suite.agents.folder import AgentsFolder
from agent_test.suite.options import Subcommand, SuiteOptions, ValidateOptions
from agent_test.suite.targets.project import Project, load_project

if TYPE_CHECKING:
    from agent_test.command.agent_sources import AgentSource
    from agent_test.command.prompt import Prompt
    from agent_test.suite.results import ApprovePlan, Proposal, TargetResult

_NOT_RUNNING = {"status": "done", "message": "No run is under way."}
_DECLINED = {"status": "done", "message": "The plan was declined. Nothing was generated."}


class SuiteCommand(
    TerminalCommand[SuiteOptions, "ApprovePlan", "TargetResult"],
    HostedCommand[SuiteOptions, "ApprovePlan", "TargetResult"],
):
    """`agent-test suite run`. The other subcommands do a part of it, and have fewer flags."""

    name: Subcommand = "run"
    options_type = SuiteOptions

    def __init__(self) -> None:
        self._loaded: Project | None = None

    def prepare(self, options: SuiteOptions) -> SuiteOptions:
        """The options of `explore` and `plan` become those of `run`, with defaults for the rest."""
        options = SuiteOptions.of(**options.values())
        if not (options.as_json and options.resume):  # that is left to `early_reply`
            options.refuse_clashes()
        return options

    def load_config(self, options: SuiteOptions) -> Config:
        return self._project(options).config

    async def run(self, options: SuiteOptions, context: Context["ApprovePlan"]) -> "TargetResult":
        from agent_test.suite.run import run_target

        return await run_target(self.name, self._project(options), options, context)

    def terminal_agents(self, options: SuiteOptions) -> "AgentSource | None":
        if options.no_model or self.name in ("explore", "validate"):
            return None
        from agent_test.suite.agents.stages import choose_agents

        project = self._project(options)
        return choose_agents(project, project.target(options.target))

    def terminal_questions(self, prompt: "Prompt") -> "ApprovePlan":
        return partial(_approve_at_terminal, prompt)

    def show(
        self, result: "TargetResult", options: SuiteOptions, context: Context["ApprovePlan"]
    ) -> int:
        print("", *result.lines(), sep="\n")
        return result.exit_code

    def locate(self, options: SuiteOptions) -> HostedRun:
        target = self._project(options).target(options.target)
        config = ["--config", str(options.config.expanduser().absolute())] if options.config else []
        arguments = ["suite", self.name, "--json", "--resume", *config, options.target]
        return HostedRun(AgentsFolder(target).root, target.output_dir / "plan.json", arguments)

    def early_reply(self, options: SuiteOptions, mailbox: HostMailbox) -> Reply | None:
        is_alive, kept = calls.is_alive(mailbox), calls.kept_flags(mailbox)
        if options.host.stop:
            reply = calls.stop_background(mailbox)
            mailbox.remove(files.KEPT_FLAGS)
            return _DECLINED if calls.ASKED in kept and not is_alive else reply
        if is_alive:
            return None
        if not options.resume:  # a new request inherits no flag, and so no consent, of an old one
            mailbox.remove(files.KEPT_FLAGS)
            mailbox.remove(files.OUTCOME)
        elif not (kept or mailbox.read(files.OUTCOME) or options.plan):
            return _NOT_RUNNING
        elif calls.ASKED not in kept and not mailbox.read(files.OUTCOME):
            options.refuse_clashes()  # only an answer may repeat the flags of planning
        return None

    def host_questions(self) -> "ApprovePlan":
        return _approve_through_host

    def last_reply(self, result: "TargetResult") -> Reply:
        return {"status": "done", "verdict": result.status, "report": "\n".join(result.lines())}

    def complete_reply(self, reply: Reply, run: HostedRun, options: SuiteOptions) -> Reply:
        target = self._project(options).target(options.target)
        folder = str(target.output_dir)
        return reply | {"target": target.name, "folder": folder, "next": run.next_call}

    def _project(self, options: SuiteOptions) -> Project:
        self._loaded = self._loaded or load_project(Path.cwd(), options.config)
        return self._loaded


class ExploreCommand(SuiteCommand):
    """`agent-test suite explore`."""

    name = "explore"


class PlanCommand(SuiteCommand):
    """`agent-test suite plan`."""

    name = "plan"


class _ValidateTarget(SuiteCommand):
    name = "validate"


def validate(options: ValidateOptions) -> int:
    """A target that cannot be run does not keep the others from it."""
    from agent_test.command.terminal import run_with_progress
    from agent_test.suite.verdict import SuiteVerdict, verdict_table

    project, flags = load_project(Path.cwd(), options.config), options.values()
    words = flags.pop("targets") or [target.name for target in project.targets]
    if not words:
        raise BadInput(f"There is no target to validate. {project.why_no_targets()}")
    verdicts, code, command = [], DONE, _ValidateTarget()
    for word, target in [(word, project.target(word)) for word in words]:
        try:
            result, _ = run_with_progress(command, SuiteOptions.of(target=word, **flags))
        except AgentTestError as error:
            print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
            verdicts.append(SuiteVerdict(target.name, "fail", notes=["it could not be run"]))
            code = max(code, error.exit_code)
            continue
        assert result.verdict is not None
        for line in result.problem_lines():
            print(line)
        verdicts.append(result.verdict)
        code = max(code, result.exit_code)
    print("", verdict_table(verdicts), sep="\n")
    return code


def _approve_at_terminal(prompt: "Prompt", proposal: "Proposal") -> bool:
    """Asks again for as long as the user's edits leave the plan unreadable."""
    from agent_test.suite.plan.files import read_plan

    prompt.pause_progress()
    print(*proposal.lines(), sep="\n", file=sys.stderr, flush=True)
    while prompt.read("Generate the tests? [y/N]: ").lower() in ("y", "yes"):
        try:
            read_plan(proposal.path, proposal.plan.target)
        except BadInput as error:
            prompt.say(str(error))
        else:
            return True
    return False


def _approve_through_host(proposal: "Proposal") -> NoReturn:
    choices = (
        Choice("Generate", f"--plan {shlex.quote(str(proposal.path))}", "With any edits to it."),
        Choice("Cancel", "--stop", "The plan is kept, and nothing is generated."),
    )
    text = "\n".join([*proposal.lines(), "Generate the tests?"])
    raise AnswerNeeded(Question("plan", text, choices))
