"""Sends a write that the sweep has made on the copy once more, as any party."""

from functools import partial

from agent_test.access.party import Party
from agent_test.config.output_folder import OutputFolder
from agent_test.model.offers import OfferedRequest
from agent_test.model.tables import changed_between
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.writes.write_tab import written_on_load
from agent_test.sweep.writes.writer import open_writer


async def tables_changed_as(
    party: Party, request: OfferedRequest, sandbox: Sandbox, folder: OutputFolder
) -> set[str]:
    """Empty if it is refused, or the tables cannot be read. The copy is put back afterwards."""
    if not await sandbox.check_use():
        raise sandbox.not_in_use("It has the original open.")
    await party.engine.user.check(quietly=True)
    async with open_writer(party.engine, folder, sandbox) as writer:
        tab = await writer.new_tab()
        resender = await party.resender(tab)
        before = await sandbox.tables()
        log = partial(writer.log, "roles", party.pattern(request.steps[0].target), party.name)
        with writer.gate.opened(log, written_on_load(tab), priced=False):
            answer = await party.send(resender, request)
        after = await sandbox.tables()
    await sandbox.reset()
    # After a redirect, the status is that of the next page, which may be closed to it.
    is_refused = answer is not None and answer.status >= 400 and not answer.was_redirected
    return set() if is_refused or not (before and after) else changed_between(before, after)
