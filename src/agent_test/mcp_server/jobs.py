"""The client's model as the run's agent: one job at a time, with that job's browser."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp_types import CallToolResult

from agent_test.agents.browsing.client import exchange
from agent_test.agents.grants import Grant
from agent_test.config import private
from agent_test.config.textfiles import read_text
from agent_test.hosts.submit import send_result
from agent_test.mcp_server.results import said
from agent_test.mcp_server.runs import Run
from agent_test.model.errors import BadInput

_PICTURES_AT_A_TIME = 8  # clients limit the size of a result


class Jobs:
    """Knows which job the model has taken, so that no argument has to name one."""

    def __init__(self) -> None:
        self._taken = ""

    def take(self, run: Run, page: int) -> CallToolResult | None:
        """The same job until it is submitted. None if the run has none."""
        if self._taken not in (open_jobs := run.open_jobs()):
            if not open_jobs:
                return None
            self._taken = open_jobs[0]
        grant = self._grant()
        pictures = [path for path in grant.readable if path.suffix in (".png", ".jpg")]
        end = page * _PICTURES_AT_A_TIME
        lines = []
        if page == 1:
            lines += ["Do this job yourself. Give `submit` its object as `result`.", ""]
            lines.append(read_text(grant.prompt_file))
        if pictures:
            lines.append(f"The job has {len(pictures)} pictures. They follow, each after its name.")
        if end < len(pictures):
            lines.append(f"For the next ones, call `take_job` with page {page + 1}.")
        text = "\n".join(lines) or "The job has only page 1."
        return said(text, pictures[end - _PICTURES_AT_A_TIME : end])

    def browse(self, words: list[str]) -> CallToolResult:
        if not (session := self._grant().session):
            raise BadInput("This job has no browser. Judge by its text and its pictures.")
        match exchange(session, words):
            case {"ok": bool(ok), "text": str(text), **rest}:
                pictures = [Path(str(rest["image"]))] if "image" in rest else []
                return said(text, pictures, failed=not ok)
        raise BadInput("The job's browser has closed. Call `take_job`.")

    def submit(self, result: Mapping[str, Any]) -> CallToolResult:
        accepted, text = send_result(self._grant().job_id, json.dumps(result))
        if not accepted:
            return said(text, failed=True)
        private.remove_private(private.GRANTS, self._taken)  # the engine may take a moment
        return said("Accepted. Call `take_job` for the next job, or the run's result.")

    def _grant(self) -> Grant:
        if not self._taken or not (stored := private.read_private(private.GRANTS, self._taken)):
            raise BadInput(
                "You hold no open job. Call `take_job`. A run has jobs only if it was started "
                "with `agents`."
            )
        return Grant.model_validate(stored)
