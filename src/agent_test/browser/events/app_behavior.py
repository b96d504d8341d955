"""What an app does by itself, learned once for all tabs, so that no action waits for it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from agent_test.browser.turns import Turns
from agent_test.model.made_up import CarriedValues
from agent_test.model.observation import Complaint
from agent_test.model.stack_traces import StackFrame

_IDLE_FIRINGS = 2


@dataclass
class AppBehavior:
    """The app's polls, timers and dev-server habits, shared by all tabs of a browser."""

    background_requests: set[str] = field(default_factory=set)  # polls and long polls
    writes_on_load: set[tuple[str, str, str | None]] = field(default_factory=set)
    compiles_on_demand: bool = False  # it is a dev server
    built: set[str] = field(default_factory=set)  # requests that have had their time to compile
    sources: dict[StackFrame, StackFrame | None] = field(default_factory=dict)  # by source maps
    errors: dict[tuple[str, str], Complaint] = field(default_factory=dict)  # with their details
    carried: CarriedValues = field(default_factory=CarriedValues)  # our input, in its addresses
    turns: Turns = field(default_factory=Turns)
    _recurring_timers: set[str] = field(default_factory=set)
    _idle_firings: Counter[str] = field(default_factory=Counter)
    _active_timers: set[str] = field(default_factory=set)

    def ignored_timers(self) -> list[str]:
        idle = {timer for timer, count in self._idle_firings.items() if count >= _IDLE_FIRINGS}
        return list(self._recurring_timers | (idle - self._active_timers))

    def learn_timers(
        self, *, recurring: Iterable[str] = (), idle: Iterable[str] = (), active: Iterable[str] = ()
    ) -> None:
        """Records which timers are worth waiting for.

        An idle timer fired and nothing came of it; an active one is always waited for.
        """
        self._recurring_timers.update(recurring)
        self._idle_firings.update(set(idle))
        self._active_timers.update(active)
