"""`agent-test replay --trace`: where the trace goes."""

import contextlib
import re
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from agent_test.browser.tracing.recording import TraceRecording
from agent_test.config.files import make_folder, write_bytes
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.site import Site
from agent_test.model.events import Notice
from agent_test.model.findings import Finding


@contextlib.asynccontextmanager
async def traced(
    finding: Finding, folder: OutputFolder, site: Site
) -> AsyncIterator[TraceRecording]:
    """Gives a recording for a tab, and writes it at the end of the block."""
    path = folder.traces / (re.sub(r"[^\w-]+", "-", finding.id)[:80] + ".zip")
    with tempfile.TemporaryDirectory(prefix="agent-test-trace-") as unmasked:
        recording = TraceRecording(Path(unmasked), site.masker)
        yield recording
        trace = await recording.finish(f"{finding.id}: {finding.title}")
    if trace is None:
        site.emit(Notice("There is no trace, as the browser recorded no step."))
        return
    make_folder(folder.traces)
    write_bytes(path, trace)
    site.emit(Notice(f"Trace: {path}\nOpen it with `playwright show-trace`."))
