"""What the agent of one job may do."""

from pathlib import Path

from pydantic import Field

from agent_test.model.record import Record


class Grant(Record):
    job_id: str
    agent: str  # as its file in agents/ is named: "page-tester"
    session: str | None = None  # its browser session, if it has one
    out: Path  # the run's folder
    prompt_file: Path
    readable: list[Path] = Field(default_factory=list)  # files, and folders with all they hold
