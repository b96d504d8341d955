"""`agent-test next`: `run` for a host. Hosts poll it, so slow imports are made late."""

from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.command.base import Context
from agent_test.command.options import spelling
from agent_test.config.output_folder import ROLES, OutputFolder
from agent_test.hosts import calls
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun, question_reply, run_flags
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput
from agent_test.run.options import NextOptions
from agent_test.run.status import read_progress

if TYPE_CHECKING:
    from agent_test.run.questions import Questions

_CONSENTS = ("safe_to_mutate", "sandbox", "allow_host")


class NextCommand(HostedCommand[NextOptions, "Questions", Reply]):
    """`agent-test next`. Its flow is in `hosted_run.py`."""

    name = "next"
    out_selects_role = True
    options_type = NextOptions

    def prepare(self, options: NextOptions) -> NextOptions:
        if options.role:
            raise BadInput(f"`next` tests one role at a time. Choose it with --out {ROLES}/NAME.")
        return options

    def locate(self, options: NextOptions) -> HostedRun:
        folder = OutputFolder(options.out)
        return HostedRun(folder.root, folder.state, ["next", "--json", "--out", str(folder.root)])

    def early_reply(self, options: NextOptions, mailbox: HostMailbox) -> Reply | None:
        """Asks for the role and the app, which must be known before a run can start."""
        if options.host.stop or calls.is_alive(mailbox):
            return None
        from agent_test.engine.start.locating import offer_for
        from agent_test.run.questions import which_app, which_role

        config, folder = self.load_config(options), OutputFolder(options.out)
        flags = run_flags(options)
        if config.roles and not config.role:
            # The answer is another folder, so the flags go there; but consent goes in the answer.
            consents = [spelling(name) for name in _CONSENTS if flags.pop(name, False)]
            for name in config.roles:
                calls.keep_flags(HostMailbox(folder.root / ROLES / name), flags)
            return question_reply(which_role(config, options.out, consents))
        is_named = {"url", "start"} & {*flags, *calls.kept_flags(mailbox)} or "electron" in flags
        has_run = folder.state.exists() or folder.route_details.exists()
        if is_named or config.url or config.start or has_run:
            return None
        calls.keep_flags(mailbox, flags)
        return question_reply(which_app(offer_for(Path.cwd())))

    def host_questions(self) -> "Questions":
        from agent_test.run.questions import HostQuestions

        return HostQuestions()

    async def run(self, options: NextOptions, context: Context["Questions"]) -> Reply:
        from agent_test.run.hosted_run import run_for_host

        return await run_for_host(options, context)

    def last_reply(self, result: Reply) -> Reply:
        return result

    def complete_reply(self, reply: Reply, run: HostedRun, options: NextOptions) -> Reply:
        phase, progress = read_progress(OutputFolder(run.folder))
        return {"phase": phase, "progress": progress} | reply
