"""What the agent of one job may do. It is stored in a file, where the hook and `submit` read it."""

from pathlib import Path

from pydantic import Field

from agent_test.config import private
from agent_test.config.files import writing
from agent_test.model.record import Record


class Grant(Record):
    """The permissions of one job's agent: its browser session and the files that it may read."""

    job_id: str
    agent: str  # as its file in agents/ is named: "page-tester"
    session: str | None = None  # its browser session, if it has one
    out: Path  # the run's folder
    prompt_file: Path
    readable: list[Path] = Field(default_factory=list)  # files, and folders with all they hold


def write_grant(grant: Grant) -> None:
    # The hook and `submit` run in other folders than the engine.
    located = grant.model_copy(
        update={
            "out": grant.out.absolute(),
            "prompt_file": grant.prompt_file.absolute(),
            "readable": [path.absolute() for path in grant.readable],
        }
    )
    with writing(private.state_folder()):
        private.remove_abandoned()
        private.write_private(private.GRANTS, grant.job_id, located.model_dump(mode="json"))


def revoke_grant(job_id: str) -> None:
    """Removes a job's grant.

    The job's agent stays bound to it, and so cannot take up another job.
    """
    with writing(private.state_folder()):
        private.remove_private(private.GRANTS, job_id)
