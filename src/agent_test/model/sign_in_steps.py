"""How a run signed in, kept so that generated tests can do the same. It holds no secret."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from agent_test.model.queries import Query
from agent_test.model.record import Record
from agent_test.model.sign_in_fields import SignInField

Credential = Literal["user name", "password", "code"]
SignInAction = Literal[
    "open",  # the address
    "click",
    "click if shown",  # a page that comes only the first time, such as a provider's consent
    "dismiss",  # a notice, whenever it comes
    "enter popup",  # a click that opens the window in which the next steps are taken
    "leave popup",  # once it has closed itself
    "fill",
    "select",
    "choose",  # an option of the list that the step before has opened
    "check",
    "press",  # Enter
    "gone",  # it went away when the sign-in had worked
]


@dataclass(frozen=True)
class SignInStep:
    """One step of a recorded sign-in. It names where a value comes from, never the value."""

    action: SignInAction
    query: Query | None = None
    source: Credential | SignInField | None = None  # of what is entered
    digit: int | None = None  # of the code, where each has a box of its own
    address: str = ""


class RecordedSignIn(Record):
    """The steps, and what a test's guard must let through while they are taken."""

    steps: list[SignInStep] = Field(min_length=1)
    sent: list[tuple[str, str]] = Field(
        default_factory=list, description="The method and path of each request that was no GET."
    )
    addresses: list[str] = Field(
        default_factory=list,
        description="The GETs that passed though their address names an action.",
    )
