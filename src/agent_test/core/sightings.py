"""What is noted of a control as a step uses it, so that it can be known again after a change."""

import hashlib
import re
from urllib.parse import urlsplit

from pydantic import Field

from agent_test.core.locate import locate
from agent_test.core.observation import Exchange, Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import fold_ids, query_of, route_path
from agent_test.core.record import Record

_CLOCK_OR_NONCE = re.compile(r"[\d.]{10,}|[\w-]{20,}")


class Effect(Record):
    """What a step brought about. All that could hold a token or a person's data is a digest."""

    route: str = ""
    address: str = Field(default="", description="Of the route with its query.")
    requests: list[str] = Field(default_factory=list, description="Method, path and a digest.")
    overlays: list[str] = Field(default_factory=list, description="Roles of those left open.")
    shown: str = Field(default="", description="Of each heading and control that appeared.")
    native: list[str] = Field(default_factory=list)
    changed: bool = False


class Sighting(Record):
    link: str = Field(default="", description="A digest of where it leads.")
    field: str = Field(default="", description="A form field's name or id.")
    icon: str = ""
    classes: str = ""
    shape: str = ""
    submits: bool = False
    others: str = Field(default="", description="A digest for each other control on the page.")
    effect: Effect = Field(default_factory=Effect)


def sight(seen: Observation) -> Sighting | None:
    """None for a step that uses no control."""
    control = None if seen.step.action == "assert" else locate(seen.step, seen.before)
    if control is None:
        return None
    return marks_of(control).model_copy(
        update={"others": " ".join(sorted(others(control, seen.before))), "effect": effect_of(seen)}
    )


def marks_of(control: Control) -> Sighting:
    return Sighting(
        link=digest(_address(control.href)) if control.href else "",
        field=control.entry.key if control.entry else "",
        icon=digest(control.icon) if control.icon else "",
        classes=digest(control.hint) if control.hint else "",
        shape=digest(control.shape),
        submits=control.submits,
    )


def others(control: Control, page: Snapshot) -> set[str]:
    """Less the controls of other rows, which come and go with the data."""
    row = control.row and (control.row.list, control.row.index)
    return {
        identity(each)
        for each in page.controls
        if each is not control
        and not (each.row and each.row.tabular and (each.row.list, each.row.index) != row)
    }


def identity(control: Control) -> str:
    return digest(f"{control.role} {control.name or control.icon} {bool(control.shared)}")


def effect_of(seen: Observation) -> Effect:
    asked = [each for each in seen.exchanges if each.own and each.resource in ("document", "data")]
    return Effect(
        route=fold_ids(route_path(seen.after.url)),
        address=digest(_address(seen.after.url)),
        requests=sorted({_request(each) for each in asked}),
        overlays=sorted(each.partition(":")[0] for each in seen.after.overlays),
        shown=" ".join(sorted(_parts(seen.after) - _parts(seen.before))[:40]),
        native=sorted({*seen.native, *("popup" for _ in seen.popups)}),
        changed=seen.changed,
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def _parts(page: Snapshot) -> set[str]:
    return {*map(digest, page.headings), *(identity(each) for each in page.controls)}


def _request(exchange: Exchange) -> str:
    detail = digest(f"{_address(exchange.url)} {exchange.operation or ''}")
    return f"{exchange.method} {fold_ids(urlsplit(exchange.url).path)} {detail}"


def _address(url: str) -> str:
    pairs = [(key, _CLOCK_OR_NONCE.sub("", value)) for key, value in query_of(url)]
    return f"{route_path(url)} {sorted(pairs)}"
