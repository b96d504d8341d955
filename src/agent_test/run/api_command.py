"""`agent-test api`, for a terminal and for a host. Its flow is in `api.py`.

Hosts poll it, so what is slow to import is imported late.
"""

from typing import TYPE_CHECKING

from agent_test.command.base import Context, TerminalCommand
from agent_test.config.output_folder import OutputFolder
from agent_test.hosts import calls
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun
from agent_test.hosts.mailbox import OUTCOME, HostMailbox
from agent_test.model.errors import BadInput
from agent_test.run.options import ApiOptions

if TYPE_CHECKING:
    from agent_test.report.summary import RunSummary


class ApiCommand(
    TerminalCommand[ApiOptions, None, "RunSummary"], HostedCommand[ApiOptions, None, "RunSummary"]
):
    """`agent-test api`. It asks no question, and has no job for a model."""

    name = "api"
    options_type = ApiOptions

    def prepare(self, options: ApiOptions) -> ApiOptions:
        if not (options.url or options.as_json):
            raise BadInput("Give the API's URL, such as http://localhost:8000.")
        return options

    def terminal_agents(self, options: ApiOptions) -> None:
        return None

    async def run(self, options: ApiOptions, context: Context[None]) -> "RunSummary":
        from agent_test.run.api import test_api

        return await test_api(options, context)

    def show(self, result: "RunSummary", options: ApiOptions, context: Context[None]) -> int:
        from agent_test.run.command import exit_code, print_summary

        print_summary(result, again=None)
        return exit_code(result, options.fail.fail_on or context.config.fail_on)

    def locate(self, options: ApiOptions) -> HostedRun:
        folder = OutputFolder(options.out).for_api()
        return HostedRun(
            folder.root, folder.findings, [self.name, "--json", "--out", str(folder.root)]
        )

    def early_reply(self, options: ApiOptions, mailbox: HostMailbox) -> Reply | None:
        """A call with no URL only asks how the test is getting on."""
        if options.url or options.host.stop or calls.is_alive(mailbox) or mailbox.read(OUTCOME):
            return None
        return {"status": "done", "message": "No test of an API is under way."}

    def host_questions(self) -> None:
        return None

    def last_reply(self, result: "RunSummary") -> Reply:
        from agent_test.run.hosted_run import summary_reply

        return summary_reply(result)

    def complete_reply(self, reply: Reply, run: HostedRun, options: ApiOptions) -> Reply:
        return reply | {"out": str(run.folder), "next": run.next_call}
