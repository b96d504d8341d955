"""Takes the steps of one sign-in, and notes each in a form that a generated suite can repeat."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from agent_test.browser.locators.probe import matcher
from agent_test.browser.tab import Tab
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Control
from agent_test.model.queries import LocatorCall, Query
from agent_test.model.sign_in_fields import SignInField, is_switch, name_of
from agent_test.model.sign_in_steps import Credential, SignInAction, SignInStep
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.text import quoted

BY_HAND = "sign in by hand with `agent-test login URL`"
_CLOSING_SECONDS = 5  # a popup may show a message before it closes

# Gives a step's Playwright locator. It is called before the step, while its page is open.
QueryOf = Callable[[Tab, Step], Awaitable[Query]]


@dataclass(frozen=True, repr=False)
class Input:
    """A value to enter in a control of the sign-in form, and where it came from."""

    control: Control
    value: str
    source: Credential | SignInField
    digit: int | None = None


class SignInRecorder:
    """Performs the steps of one sign-in in a tab, and keeps them in `steps`."""

    def __init__(self, tab: Tab, query_of: QueryOf, address: str) -> None:
        """`address` is the one that `tab` has just opened."""
        self.steps = [SignInStep("open", address=address)]
        self._tab = tab
        self._query_of = query_of
        self._window = tab.elements.window
        self._had_popup = False
        self._first_link: Query | None = None
        self._last_field: Query | None = None

    async def follow(self, control: Control) -> None:
        """Follows a link or a button towards the form."""
        tab = self._tab
        query = await self._query(_click(control))
        self._window.follows_popups = not control.href
        observation = await tab.perform(_click(control))
        self._window.follows_popups = False
        self._first_link = self._first_link or query
        # A banner may cover the link, and a link's new window is closed as soon as it has loaded.
        if control.href and (observation.missed or observation.popups):
            await tab.perform(navigate(control.href))
            self.steps.append(SignInStep("open", address=control.href))
        elif not observation.missed:
            opened = self._window.opener is not None and not self._had_popup
            self._had_popup |= opened
            self.steps.append(SignInStep("enter popup" if opened else "click", query))

    async def click(self, button: Control, action: SignInAction = "click") -> Observation:
        query = await self._query(_click(button))
        observation = await self._tab.perform(_click(button))
        if not observation.missed:
            self.steps.append(SignInStep(action, query))
        return observation

    async def press_enter(self, field: Control) -> Observation:
        step = Step(action="press", locator=field.locator(), value="Enter")
        self.steps.append(SignInStep("press", await self._query(step)))
        return await self._tab.perform(step)

    async def enter(self, given: Input) -> Observation:
        control, source = given.control, given.source
        if isinstance(source, SignInField) and is_switch(control):
            self.steps.append(SignInStep("check", await self._query(_click(control)), source))
            is_right = bool(control.on) == source.is_on()
            observation = await self._tab.perform(
                Step(action="wait") if is_right else _click(control)
            )
        elif control.gesture == "fill":
            observation = await self._fill(given)
        else:
            observation = await self._choose(given)
        if observation.missed and isinstance(source, SignInField):
            raise BadInput(
                f"sign_in.fields: {quoted(source.name)} cannot be set: {observation.missed}. Check "
                f"{source.variable or 'its value'}."
            )
        if observation.missed:
            raise Blocked(f"The sign-in form cannot be filled: {observation.missed}; {BY_HAND}.")
        return observation

    async def finish(self, notices: Sequence[Query]) -> list[SignInStep]:
        """Call once it has worked. Adds the elements that went away, for a test to check."""
        deadline = time.monotonic() + _CLOSING_SECONDS
        while self._window.opener and time.monotonic() < deadline:
            await self._tab.perform(Step(action="wait"))
        steps = [*(SignInStep("dismiss", each) for each in notices), *self.steps]
        signs = [self._last_field, self._first_link]
        if self._had_popup and not self._window.opener:
            steps.append(SignInStep("leave popup"))
            signs = [self._first_link]
        matches = matcher(self._tab, [], parts_too=False)
        for query in filter(None, signs):
            if not await matches([*query.hops, LocatorCall(by="visible")]):
                steps.append(SignInStep("gone", query))
        return steps

    async def _fill(self, given: Input) -> Observation:
        field = given.control
        step = Step(action="fill", locator=field.locator(), value=given.value)
        query = self._last_field = await self._query(step)
        observation = await self._tab.perform(step)
        now = next((c for c in observation.after.controls if c.ref == field.ref), None)
        stayed_empty = now and now.entry and not now.entry.value
        if stayed_empty and not (
            observation.missed or observation.arrived or given.source == "code"
        ):
            # Against autofill, a field may be readonly until it has been clicked.
            await self.click(field)
            observation = await self._tab.perform(step)
        self.steps.append(SignInStep("fill", query, given.source, given.digit))
        return observation

    async def _choose(self, given: Input) -> Observation:
        control = given.control
        if control.gesture == "select":
            step = Step(action="select", locator=control.locator(), value=given.value)
            self.steps.append(SignInStep("select", await self._query(step), given.source))
            return await self._tab.perform(step)
        frames = [hop for hop in (await self._query(_click(control))).hops if hop.by == "frame"]
        observation = await self.click(control)
        option = Locator(role="option", name=given.value, frame=control.frame)
        self.steps.append(SignInStep("choose", Query(hops=frames), given.source))
        if not observation.missed:
            observation = await self._tab.perform(Step(action="click", locator=option, timeout=2))
        lacks = Obstacle("no-such-option", f"{quoted(name_of(control))} has no such option")
        return replace(observation, obstacle=lacks) if observation.missed else observation

    async def _query(self, step: Step) -> Query:
        return await self._query_of(self._tab, step)


def _click(control: Control) -> Step:
    return Step(action="click", locator=control.locator())
