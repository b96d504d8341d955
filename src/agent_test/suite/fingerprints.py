"""What is recorded about a step's control, so that healing can find it after the page changes.

Whatever could hold a token or a person's data is kept as a digest.
"""

import re
from urllib.parse import urlsplit

from pydantic import Field

from agent_test.model.fingerprints import digest
from agent_test.model.locate import locate
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, query_of, route_path, same_path
from agent_test.model.record import Record

_CLOCK_OR_NONCE = re.compile(r"[\d.]{10,}|[\w-]{20,}")
_MAX_SHOWN = 40  # the smallest digests are kept, so that similar pages keep similar sets


class StepEffect(Record):
    """What a step caused: where it led, what it sent, and what appeared."""

    route: str = ""
    address: str = Field(default="", description="A digest of the route with its query.")
    requests: list[str] = Field(default_factory=list, description="Method, path and a digest.")
    overlays: list[str] = Field(default_factory=list, description="Those that it left open.")
    shown: str = Field(default="", description="Digests of the words and controls that appeared.")
    native: list[str] = Field(default_factory=list)
    errors: bool = False
    telling: bool = Field(default=False, description="Whether more changed than the control.")


class ControlFingerprint(Record):
    """What tells a control from the others on its page, besides its locator."""

    link: str = Field(default="", description="A digest of where it leads.")
    field: str = Field(default="", description="A digest of a form field's name or id.")
    shape: str = ""
    in_table: bool = False
    shared: bool = False
    others: str = Field(default="", description="A digest of each other control on the page.")
    effect: StepEffect = Field(default_factory=StepEffect)


def fingerprint_of_step(observation: Observation) -> ControlFingerprint | None:
    """That of the control which the step used, with its effect. None if it used none."""
    control = (
        None
        if observation.step.action == "assert"
        else locate(observation.step, observation.before)
    )
    if control is None:
        return None
    rest = [
        each
        for each in neighbours(control, observation.before)
        if not is_same_element(each, control)
    ]
    return fingerprint_of_control(control).model_copy(
        update={
            "others": " ".join(sorted(map(control_key, rest))),
            "effect": effect_of(observation),
        }
    )


def fingerprint_of_control(control: Control) -> ControlFingerprint:
    """Only the parts that depend neither on the rest of the page nor on using it."""
    return ControlFingerprint(
        link=digest(_stable_address(control.href)) if control.href else "",
        field=digest(control.entry.key) if control.entry and control.entry.key else "",
        shape=digest(control.shape),
        in_table=_table_row(control) is not None,
        shared=bool(control.shared),
    )


def neighbours(control: Control, page: Snapshot) -> list[Control]:
    """The page's controls, but for those in other table rows, which come and go with the data."""
    rows = (None, _table_row(control))
    near = {(each.frame, each.ref): each for each in page.controls if _table_row(each) in rows}
    return list(near.values())


def is_same_element(one: Control, other: Control) -> bool:
    return (one.frame, one.ref) == (other.frame, other.ref)


def control_key(control: Control) -> str:
    """A digest of its role and name, without numbers: "Inbox 3" is the same as "Inbox 4"."""
    name = control.name
    return digest(f"{control.role} {' '.join(_words(name)) or name or control.icon}")


def effect_of(observation: Observation) -> StepEffect:
    before, after = observation.before, observation.after
    own = [each for each in observation.exchanges if each.own]
    # What a new page fetches for itself is not the control's doing.
    in_place = after.document == before.document and same_path(after.url, before.url)
    asked = [each for each in own if each.resource == ("data" if in_place else "document")]
    shown = _page_digests(after) - _page_digests(before) if in_place else set()
    native = {
        *observation.native,
        *(f"popup {digest(_stable_address(url))}" for url in observation.popups),
    }
    return StepEffect(
        route=fold_ids(route_path(after.url)),
        address=digest(_stable_address(after.url)),
        requests=sorted({_request(each) for each in asked}),
        overlays=sorted(f"{each.partition(':')[0]} {digest(each)}" for each in after.overlays),
        shown=" ".join(sorted(shown)[:_MAX_SHOWN]),
        native=sorted(native),
        errors=any(each.uncaught and each.own for each in observation.complaints)
        or any((each.status or 0) >= 400 for each in asked),
        telling=bool(
            observation.arrived or asked or shown or native or after.overlays != before.overlays
        ),
    )


def _table_row(control: Control) -> tuple[str, int] | None:
    row = control.row
    return (row.list, row.index) if row and row.tabular and not control.heading else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _page_digests(page: Snapshot) -> set[str]:
    controls = (control_key(each) for each in page.controls if not _table_row(each))
    lists = page.contents.lists
    orders = (str([re.sub(r"\s+", " ", cell) for cell in each.column(0)]) for each in lists)
    sorts = (str(each.marks) for each in lists if any(each.marks))
    return {*controls, *map(digest, (*page.headings, *_words(page.text), *orders, *sorts))}


def _request(exchange: Exchange) -> str:
    sent = _CLOCK_OR_NONCE.sub("", exchange.sent)
    detail = digest(f"{_stable_address(exchange.url)} {exchange.operation or ''} {sent}")
    return f"{exchange.method} {fold_ids(urlsplit(exchange.url).path)} {detail}"


def _stable_address(url: str) -> str:
    pairs = [(key, _CLOCK_OR_NONCE.sub("", value)) for key, value in query_of(url)]
    return f"{route_path(url)} {sorted(pairs)}"
