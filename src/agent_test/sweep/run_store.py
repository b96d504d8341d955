"""What the sweep needs from the files of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route


class RunStore(Protocol):
    """A result is on disk when the call that stores it returns."""

    @property
    def out(self) -> Path:
        """The output folder."""

    def known(self) -> Discovery:
        """Every route of the route map, in scope or not, and the excluded ones."""

    def pending(self) -> Sequence[Route]:
        """The routes in scope whose sweep is due, in order."""

    def progress(self) -> tuple[int, int]:
        """How many routes in scope are finished, and how many there are."""

    def results(self) -> Sequence[RouteResult]:
        """The result of each route in scope that is finished, or has been begun."""

    def begun(self, route: str) -> RouteResult | None:
        """The result so far of a pending route. It has a bookmark."""

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        """The route's folder, made if need be. `fresh` removes an earlier attempt's pictures."""

    def join(self, met: Discovery) -> None:
        """Adds routes met during the sweep, and new examples of known ones, to the route map.

        New routes become pending if the scope is all routes.
        """

    def finish(self, result: RouteResult) -> None:
        """Stores a route's result, in place of any other. With a bookmark it stays pending."""

    def fail(self, route: str, error: str) -> None:
        """Records that the sweep of a route broke down."""
