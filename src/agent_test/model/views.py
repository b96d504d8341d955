"""All that a page shows, piece by piece, so that two ways to one view can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Zone = Literal[
    "main",
    "layer",  # a dialog or a menu
    "frame",  # the navigation around the page
    "notice",  # a toast or a tooltip, which comes and goes
]
Box = tuple[int, int, int, int]  # left, top, width and height, whatever is scrolled or transformed


class Piece(NamedTuple):
    """The text of one element, a picture, or the box of a control."""

    kind: Literal["text", "picture", "control", "title"]
    text: str  # for a picture a digest of what it shows, and for a control its name
    css: str
    zone: Zone
    row: str  # the selector of the row or card that it is in
    in_control: bool
    box: Box


@dataclass(slots=True)
class View:
    """One reading of `js/view.js`."""

    pieces: list[Piece] = field(default_factory=list)
    looks: dict[str, str] = field(default_factory=dict)  # each control's classes, by its selector
    # The lists of records in the replies to the last step, with their plain values.
    replies: list[list[dict[str, str]]] = field(default_factory=list)
    pointed_at: list[str] = field(default_factory=list)  # the last step's element, and its parts
    lost_the_press: bool = False  # that element went away before a slow click was over
    is_dev_build: bool = False  # of React, which runs each effect twice
    is_cut: bool = False


@dataclass(frozen=True)
class Target:
    """What `js/targets.js` offers a journey: something to point at, focus, draw on or drag."""

    action: Literal["hover", "focus", "click", "drag"]
    css: str
    component: str  # alike for it on any route
    ref: int  # of the control that it is, or 0
    size: Sequence[int] = ()  # of a canvas
    to: str = ""  # the selector of where it can be dropped


def read_view_json(data: dict[str, Any]) -> View:
    pieces = [Piece._make((*each[:-1], tuple(each[-1]))) for each in data["pieces"]]
    return replace(View(**data), pieces=pieces)
