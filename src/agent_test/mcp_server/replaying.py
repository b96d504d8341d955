"""`replay` as a hosted command, so that a slow one can be waited for and stopped like a run."""

from dataclasses import dataclass

from agent_test.command.base import Context
from agent_test.config.output_folder import OutputFolder
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, HostedRun
from agent_test.hosts.options import HostedOptions
from agent_test.model.errors import Blocked
from agent_test.run.options import ReplayOptions


@dataclass(frozen=True)
class HostedReplayOptions(ReplayOptions, HostedOptions):
    """Its `finding` holds one or more ids, with spaces between them."""


class HostedReplay(HostedCommand[HostedReplayOptions, None, list[Reply]]):
    """Replays findings one after the other. Its last reply has their `verdicts`."""

    name = "replay"
    out_selects_role = True
    options_type = HostedReplayOptions

    def locate(self, options: HostedReplayOptions) -> HostedRun:
        folder = OutputFolder(options.out)  # the run itself has the mailbox of its root
        return HostedRun(folder.reports, folder.state, [self.name])

    def host_questions(self) -> None:
        return None

    async def run(self, options: HostedReplayOptions, context: Context[None]) -> list[Reply]:
        from agent_test.run.replay.run import ReplayCommand  # the server needs no browser

        verdicts = []
        for each in options.finding.split():
            try:
                verdict = await ReplayCommand().run(options.with_values(finding=each), context)
                verdicts.append({"id": each, "state": verdict.state, "why": verdict.why})
            except Blocked as error:
                verdicts.append({"id": each, "state": "unknown", "why": str(error)})
        return verdicts

    def last_reply(self, result: list[Reply]) -> Reply:
        return {"status": "done", "verdicts": result}

    def complete_reply(self, reply: Reply, run: HostedRun, options: HostedReplayOptions) -> Reply:
        return reply | {"phase": "replaying", "notes": []}
