"""What a role's pages offer it, and what came of trying that as another role."""

from typing import Literal, get_args

from pydantic import Field

from agent_test.model.findings import Finding
from agent_test.model.record import Record
from agent_test.model.steps import Step


class SeenRequest(Record):
    """A request that a page has sent."""

    method: str
    url: str
    operation: str | None = None
    body: str = ""


class OfferedRequest(SeenRequest):
    """With the steps after which it did."""

    type: str = Field(default="", description="Of its body.")
    steps: list[Step]


class Offers(Record):
    """What the sweep met on one route."""

    link_marks: list[str] = Field(default_factory=list, description="Digests of addresses.")
    reads: list[OfferedRequest] = Field(default_factory=list)
    writes: list[OfferedRequest] = Field(default_factory=list, description="Made on a copy.")


# Where several addresses of a route differ, the first of these stands in the table.
Access = Literal["leak", "offered", "shared", "public", "open", "refused", "not tried"]
ACCESS: tuple[Access, ...] = get_args(Access)
MEANINGS: dict[Access, str] = {
    "leak": "It gets data that only another role is offered.",
    "offered": "Its own pages lead there.",
    "shared": "The config says that it may.",
    "public": "A visitor is offered it, or pages like it.",
    "open": "It gets an answer, but no data that is kept from it.",
    "refused": "It is turned away.",
    "not tried": "No other role has it, or it could not be sent.",
}


class AccessRecord(Record):
    """`findings.json` of all roles together."""

    version: Literal[1] = 1
    stamp: str = Field(description="A digest of the runs that it was made from.")
    reason: str | None = Field(default=None, description="Why the check did not finish.")
    roles: list[str] = Field(default_factory=list)
    table: dict[str, dict[str, Access]] = Field(default_factory=dict)
    findings: list[Finding] = Field(default_factory=list)
