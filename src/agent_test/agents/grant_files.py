"""Grants on disk: how a job id finds its run, and how the hook knows what an agent may do."""

from agent_test.agents.grants import Grant
from agent_test.config import private
from agent_test.config.files import writing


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
    """The job's agent stays bound to it, and so cannot take up another job."""
    with writing(private.state_folder()):
        private.remove_private(private.GRANTS, job_id)
