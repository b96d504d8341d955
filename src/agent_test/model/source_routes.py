"""The routes that an app's source declares, as a reader of its language finds them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["page", "api", "redirect"]


@dataclass(frozen=True)
class SourceRoute:
    """A route that the source declares. Files are named as in `SourceTree.files`."""

    path: str  # from the origin's root: `/orders/:id`, `/#/reports`, `/docs/:slug*` for the rest
    kind: Kind
    framework: str
    app: str  # the folder of the app that serves it, `.` for the tree's own
    files: tuple[str, ...] = ()  # what renders it: the page or view first, then layouts and guards
    # Route tables and entry points. They import every page, so not all they import counts.
    declared_in: tuple[str, ...] = ()
    target: str | None = None  # where a redirect leads
    excluded: str | None = None  # a reason that only the source shows, such as "error page"


@dataclass
class SourceReading:
    """What was read from a folder of source code: its routes, and what imports what."""

    routes: list[SourceRoute] = field(default_factory=list)
    # What could not be followed, one sentence each, starting with the file.
    gaps: list[str] = field(default_factory=list)
    # The files of the tree that a file uses directly. It is asked about files of any language.
    imports: Callable[[str], Iterable[str]] = lambda _file: ()
    # Why a file may use more than `imports` says, so that any change can affect what reaches it.
    untraced: Callable[[str], str | None] = lambda _file: None
