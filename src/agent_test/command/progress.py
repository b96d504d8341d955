"""Progress as it happens: a live bar in a terminal, plain lines anywhere else."""

from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from agent_test.model.events import (
    ActionPerformed,
    Event,
    FindingConfirmed,
    Notice,
    RouteFinished,
    RoutePaused,
    RoutesFound,
    RouteStarted,
    SweepProgress,
)
from agent_test.model.text import counted, printable
from agent_test.report.route_json import summary_of

_COLOURS = {"critical": "bold red", "major": "red", "minor": "yellow"}
_ROUTES_PER_LINE = 25
_WORKERS_SHOWN = 8


class PlainProgress:
    """A listener that prints a line for each event worth one."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._found = 0

    def __call__(self, event: Event) -> None:
        if isinstance(event, RoutesFound) and event.count >= self._found + _ROUTES_PER_LINE:
            self._found = event.count
            print(f"{event.count} routes so far.", file=self._stream, flush=True)
        elif line := _line_for(event):
            print(line, file=self._stream, flush=True)

    def pause(self) -> None:
        """Leaves the screen to a question or to the summary, until the next event."""
        self._stream.flush()


class LiveProgress(PlainProgress):
    """The same lines, with a progress bar and what each worker is doing below them."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self._console = Console(file=stream)
        self._live: Live | None = None
        self._done = self._total = self._actions = 0
        self._working_on: dict[str, str] = {}
        self._left = ""

    def __call__(self, event: Event) -> None:
        match event:
            case RoutesFound(count):
                self._found = count
            case RouteStarted(route, done, total):
                self._done, self._total = done, total
                self._working_on[route] = "loading"
            case ActionPerformed(route, label):
                self._actions += 1
                if route in self._working_on:
                    self._working_on[route] = label
            case RoutePaused(route):
                self._working_on.pop(route, None)
            case SweepProgress(left):
                self._left = left.sentence()
            case RouteFinished(result, done, total):
                self._done, self._total = done, total
                self._working_on.pop(result.route, None)
        if line := _line_for(event):
            style = _COLOURS[event.finding.severity] if isinstance(event, FindingConfirmed) else ""
            self._console.print(Text(line, style=style), soft_wrap=True)
        if self._live is None and isinstance(event, RoutesFound | RouteStarted):
            self._live = Live(
                console=self._console,
                get_renderable=self._render,
                transient=True,
                redirect_stdout=False,
            )
            self._live.start()

    def pause(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _render(self) -> Group:
        if not self._total:
            return Group(Text(f"Looking for routes: {self._found} so far"))
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            ProgressBar(total=self._total, completed=self._done, width=30),
            Text(f"{self._done} of {self._total} routes, {counted(self._actions, 'action')}"),
        )
        # Rich draws from a thread of its own, so it gets a copy.
        latest = list(self._working_on.items())[-_WORKERS_SHOWN:]
        lines = (f"  {printable(route)}  {printable(label)}" for route, label in latest)
        left = [Text(self._left)] if self._left and self._done < self._total else []
        return Group(
            bar, *left, *(Text(t, "dim", no_wrap=True, overflow="ellipsis") for t in lines)
        )


def progress_on(stream: TextIO) -> PlainProgress:
    live = stream.isatty() and not Console(file=stream).is_dumb_terminal
    return LiveProgress(stream) if live else PlainProgress(stream)


def _line_for(event: Event) -> str:
    match event:
        case Notice(text):
            return printable(text)
        case FindingConfirmed(finding) if finding.counts:
            return printable(f"{finding.severity.upper()} {finding.route}: {finding.title}")
        case RouteFinished(result, done, total):
            return printable(f"[{done}/{total}] {result.route}: {summary_of(result)}")
        case SweepProgress(left, report) if report:
            return printable(f"{left.sentence()} The report so far: {report}")
    return ""
