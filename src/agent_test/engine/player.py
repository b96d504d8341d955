"""Plays a list of steps in a tab, and answers with a trace.

    trace = await Player.on(site, tab).play(steps)
    if trace.obstacle: ...

The same steps are played at another origin by a player with that `origin`, and as another user by
a player whose tab has that user's sign-in.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from agent_test.browser.tab import Tab
from agent_test.config.files import write_json
from agent_test.config.textfiles import read_text
from agent_test.engine.site import Interrupted, SessionCheck, Site
from agent_test.model.errors import BadInput
from agent_test.model.observation import Observation
from agent_test.model.obstacles import INTERRUPTED, Obstacle
from agent_test.model.record import first_error
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, rebased
from agent_test.model.trace import Trace

# Says whether playing has to stop after a step, and why.
StopRule = Callable[[Observation], Obstacle | None]
AfterStep = Callable[[int, Observation], Awaitable[bool | None]]

_LOAD_ATTEMPTS = 3


def step_failed(observation: Observation) -> Obstacle | None:
    """The step could not or must not be performed, or the page did not survive it."""
    if observation.died:
        return Obstacle(observation.died, f"the page has {observation.died}")
    return observation.obstacle


def write_stopped(observation: Observation) -> Obstacle | None:
    """The firewall stopped a request that the step depended on."""
    if not observation.stopped:
        return None
    request = observation.stopped[0].request
    sent = f"{request.method} {request.url.partition('?')[0]}"
    return Obstacle("write-stopped", f"{sent} was stopped as a write")


def failed_or_write_stopped(observation: Observation) -> Obstacle | None:
    """Both rules in one, but a stopped write does not count if the step led to another page."""
    stopped = None if observation.died or observation.arrived else write_stopped(observation)
    return stopped or step_failed(observation)


def assertion_failed(observation: Observation) -> Obstacle | None:
    """An assertion does not hold, or could not be judged."""
    checked = observation.checked
    return Obstacle("assertion-failed", checked.evidence) if checked and not checked.holds else None


def unless_died(check: SessionCheck) -> SessionCheck:
    """For a caller that takes no step again: a crash is then reported, and not as a lost app."""

    async def check_living_page(tab: Tab, observation: Observation) -> None:
        if not observation.died:
            await check(tab, observation)

    return check_living_page


class Player:
    """Performs steps in one tab.

    With an `origin`, each `navigate` goes to the same address at that origin. With
    `check_session`, each step that was performed is followed by that check.
    """

    # Whether `play` raises Interrupted, for a caller that starts over, or stops at an obstacle.
    raises_interrupted = False

    def __init__(
        self, tab: Tab, *, origin: str | None = None, check_session: SessionCheck | None = None
    ) -> None:
        self.tab = tab
        self._origin = origin
        self._check_session = check_session

    @staticmethod
    def on(site: Site, tab: Tab) -> "Player":
        """A player that keeps to the site's origin, and checks its sign-in."""
        return Player(tab, origin=site.origin, check_session=site.check_session)

    async def perform(self, step: Step) -> Observation:
        """Performs one step. Raises Interrupted."""
        observation = await self.tab.perform(
            step if self._origin is None else rebased(step, self._origin)
        )
        await self._check(observation)
        return observation

    async def load(
        self, step: Step, perform: Callable[[Step], Awaitable[Observation]] | None = None
    ) -> Observation:
        """Performs a `navigate`, again if it is interrupted: it needs no step before it."""
        perform = perform or self.perform
        for _ in range(_LOAD_ATTEMPTS - 1):
            try:
                return await perform(step)
            except Interrupted:
                continue
        return await perform(step)

    async def play(
        self,
        steps: Iterable[Step],
        *,
        stop_at: Sequence[StopRule] = (step_failed,),
        perform: Callable[[int, Step], Awaitable[Observation]] | None = None,
        after: AfterStep | None = None,
    ) -> Trace:
        """Performs the steps in order, up to the first obstacle that a rule of `stop_at` finds.

        A step is taken from `steps` only when the one before it is over, so a generator can choose
        it by `tab.snapshot`. Both hooks are given the step's index. `perform` stands in for
        `self.perform`, to do something before or around it. `after` sees each observation before
        the rules do, and ends the play with no obstacle by returning True.
        """
        trace = Trace()
        for index, step in enumerate(steps):
            try:
                observation = await (perform(index, step) if perform else self.perform(step))
            except Interrupted:
                if self.raises_interrupted:
                    raise
                trace.obstacle = INTERRUPTED
            else:
                trace.observations.append(observation)
                if after and await after(index, observation):
                    break
                trace.obstacle = next(filter(None, (rule(observation) for rule in stop_at)), None)
            if trace.obstacle:
                trace.stopped_at = step
                break
        return trace

    async def _check(self, observation: Observation) -> None:
        if self._check_session and not observation.obstacle:
            await self._check_session(self.tab, observation)


def write_trace(path: Path, trace: Trace, masker: Masker) -> None:
    """Stores the trace as JSON, masked and without its pictures."""
    stored = trace.masked(masker).model_dump(mode="json", exclude_defaults=True)
    write_json(path, {"version": trace.version, **stored})


def read_trace(path: Path) -> Trace:
    try:
        return Trace.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a trace ({first_error(error)}). Record it again.") from None
