"""A sight: all that one step brought before a user, so that two versions can be compared."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agent_test.model.views import Box, Zone


class Part(NamedTuple):
    """One text, picture or control of a page, as `js/sight.js` reads it."""

    kind: Literal["text", "picture", "control", "title"]
    text: str
    settings: dict[str, str]  # of a control: where it leads, what it holds and accepts
    css: str
    component: str  # its tag and class, and those around it
    caption: str  # the heading of its column
    zone: Zone
    row: str  # the selector of the record that it is in
    look: str  # a CSS property on each line
    box: Box


class Call(NamedTuple):
    """A request for data, and its answer."""

    name: str  # the method, the path without its ids, and any operation
    status: str
    shape: dict[str, str]  # the type of each value in the reply, by its path


@dataclass(slots=True)
class Sight:
    """Its addresses are relative to the app, and its secrets are masked."""

    day: str  # on which it was read
    address: str = ""
    status: int = 0  # of the document, if the step loaded one
    parts: list[Part] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)  # the documents, named as calls are
    file: str = ""  # the start of a download, or of a document that is no page
    opened: list[str] = field(default_factory=list)  # popups, and the browser's own dialogs
    errors: list[str] = field(default_factory=list)
    obstacle: str = ""  # why the step could not be taken
    is_cut: bool = False
    scrolled: int = field(default=0, compare=False)  # pixels
    picture: str = ""  # its file's name, in a recording
