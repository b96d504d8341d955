"""What a test of an API has found, as the reports and a replay read it."""

from typing import Literal

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.results import RouteResult
from agent_test.model.text import counted


class ApiRecord(Record):
    """Each result is that of an operation, and its actions are the rules that it was held to."""

    version: Literal[1] = 1
    url: str
    source: str = Field(description="The schema, HAR file or run that gave the operations.")
    role: str | None = Field(default=None, description="As which it was tested.")
    is_learned: bool = Field(default=False, description="From traffic, and so with no schema.")
    results: list[RouteResult] = Field(default_factory=list)
    stopped: dict[str, str] = Field(default_factory=dict, description="Why, by operation.")
    requests: int = 0
    writes: int = 0
    headers: dict[str, str] = Field(default_factory=dict, description="With ${NAME} for a secret.")
    limits: list[str] = Field(default_factory=list)
    reason: str | None = Field(default=None, description="Why the test did not finish.")

    @property
    def tested(self) -> list[RouteResult]:
        return [each for each in self.results if each.is_tested]

    @property
    def not_tested(self) -> dict[str, str]:
        return {each.route: each.note or "" for each in self.results if not each.is_tested}

    @property
    def operations(self) -> int:
        return len(self.results) + len(self.stopped)

    def sentence(self) -> str:
        rest = {"never succeeded": len(self.not_tested), "not sent": len(self.stopped)}
        remark = ", ".join(f"{number} {words}" for words, number in rest.items() if number)
        return (
            f"Tested {len(self.tested)} of {counted(self.operations, 'API operation')}"
            f"{remark and f' ({remark})'}, with {counted(self.requests, 'request')} and "
            f"{counted(self.writes, 'write') if self.writes else 'no write'}."
        )
