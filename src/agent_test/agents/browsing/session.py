"""One agent's tab: it performs steps, records them, and resolves the agent's targets."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from agent_test.agents.browsing.outline import OutlineRenderer, RenderedLine
from agent_test.agents.browsing.record import RecordedStep, RecordedSymptom, SessionRecord
from agent_test.agents.browsing.refs import Refs
from agent_test.agents.browsing.replies import CommandRefused
from agent_test.browser import reading
from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.screens import lacks_stopped_data
from agent_test.checks.symptom import Scene
from agent_test.engine.site import Site
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import Locator, Step
from agent_test.model.traffic import JudgedRequest
from agent_test.sweep.evidence import RouteScreenshots

_PHASE = "09-agent"  # after the phases of the sweep's screenshots
_MAX_EARLIER = 20
_NO_ERRORS = ("bad-text", "layout", "wrong-behavior", "covered-control", "dialog-trap")
_REF = re.compile(r"@?e(\d{1,9})")
# With these, a selector could spell out a hidden value letter by letter.
_TESTS_A_VALUE = re.compile(r"\\|/\*|\[[^\]=]*value", re.IGNORECASE)

# Called before each step on a control. It returns the step to perform, or raises CommandRefused.
Prepare = Callable[["Session", Step], Awaitable[Step]]
StepListener = Callable[["Session", Observation, RecordedStep], None]


class Session:
    """One agent's browser tab, with its refs and the record of its steps."""

    def __init__(
        self,
        site: Site,
        screenshots: Path,
        password: str | None,
        new_tab: Callable[[], Awaitable[Tab]],
    ) -> None:
        self.site = site
        self.password = password
        self.record = SessionRecord(last_used=time.monotonic())
        self.refs = Refs()
        # The page as it was last read, under each set of open dialogs and menus.
        self.last_outlines: dict[tuple[str, ...], list[RenderedLine]] = {}
        self.observed: list[Observation] = []  # since the last `open`
        self.open_tab: Tab | None = None
        self.prepare: Prepare | None = None
        self.on_step: StepListener | None = None
        self._new_tab = new_tab
        self._screenshots = screenshots
        self._password_page: tuple[str, str] | None = None

    @property
    def tab(self) -> Tab:
        if self.open_tab is None or self.open_tab.snapshot.url == "about:blank":
            raise CommandRefused("No page is open. Use `open URL`.")
        return self.open_tab

    @property
    def holds_password(self) -> bool:
        """Whether the real password was typed into this page, which may offer to reveal it."""
        page = self.tab.snapshot
        return self._password_page is not None and (
            self._password_page == (page.document, page.url)
            or (self._password_page[0] == page.document and _has_sign_in_fields(page.controls))
        )

    def note_password(self) -> None:
        self._password_page = self.tab.snapshot.document, self.tab.snapshot.url

    def renderer(self) -> OutlineRenderer:
        self.refs.update(self.tab.snapshot)
        return OutlineRenderer(self.refs, self.site.masker, hide_values=self.holds_password)

    async def scan(self) -> None:
        self.refs.update(await self.tab.scan())

    async def open(self) -> None:
        self.open_tab = self.open_tab or await self._new_tab()

    async def close(self) -> None:
        tab, self.open_tab = self.open_tab, None
        if tab:
            await tab.close()

    def find(self, word: str) -> reading.Target | None:
        """Resolves a target: a ref gives its control, or None if that has gone; else a selector."""
        if ref := _REF.fullmatch(word):
            if not self.refs.was_issued(int(ref[1])):
                raise CommandRefused(f"There is no @e{ref[1]}. Refs come from `snapshot`.")
            return self.refs.find(int(ref[1]))
        if _TESTS_A_VALUE.search(word):
            raise CommandRefused("A selector cannot test a value or hold an escape. Use a ref.")
        return word

    async def probe(self, word: str, attribute: str = "") -> reading.ElementState:
        target = self.find(word)
        found = (
            await reading.probe(self.tab, target, attribute) if target else reading.ElementState()
        )
        if not found.valid:
            raise CommandRefused("That target is neither a ref, such as @e3, nor a CSS selector.")
        return found

    async def visible(self, word: str, attribute: str = "") -> reading.ElementState:
        found = await self.probe(word, attribute)
        if not found.count:
            raise CommandRefused(
                "That target is not on the page now, or is hidden. Take a `snapshot`."
            )
        return found

    async def control(self, word: str) -> Control:
        await self.scan()
        found, target = await self.visible(word), self.find(word)
        if isinstance(target, Control):
            return target
        if found.count > 1:
            raise CommandRefused(f"That selector matches {found.count} elements. Use a ref.")
        if control := reading.innermost(self.tab, found.refs):
            return control
        raise CommandRefused("That element is no control that can be used now. Take a `snapshot`.")

    async def element(self, word: str, kinds: str = "*") -> Control | Locator:
        """A ref's control, or the one element of a selector, which has to match `kinds`."""
        if _REF.fullmatch(word):
            return await self.control(word)
        await self.scan()
        if (count := (await self.visible(word)).count) > 1:
            raise CommandRefused(f"That selector matches {count} elements. Narrow it down.")
        if not (await self.probe(f":is({word}):is({kinds})")).count:
            raise CommandRefused(f"That takes a control's ref, or a selector of: {kinds}.")
        return Locator(selector=word)

    def record_step(self, observation: Observation, step: Step) -> RecordedStep:
        """Runs the checks and records the step. `step` must not hold the real password."""
        site, record = self.site, self.record
        earlier = [] if step.action == "navigate" else self.observed[-_MAX_EARLIER:]
        scene = Scene(replace(observation, step=step), site.patterns.pattern, site.limits, earlier)
        self.observed = [*earlier, scene.seen]
        found, own = examine(scene, site.checks), [each.__name__ for each in site.checks]
        # The sweep clicks again before it blames a control, which is not ours to do here.
        doubts = [each for each in found if each.lead or each.kind == "dead-control"]
        symptoms = [
            RecordedSymptom(
                **{
                    name: getattr(symptom, name)
                    for name in RecordedSymptom.model_fields.keys() - {"is_error"}
                },
                is_error=symptom.kind not in _NO_ERRORS or symptom.check in own,
            )
            for symptom in found
            if symptom not in doubts
        ]
        recorded = RecordedStep(
            number=len(record.steps) + 1,
            step=step,
            url=scene.url,
            symptoms=symptoms,
            leads=[each.title for each in doubts],
            stopped=[stop.request for stop in observation.stopped],
            unsent=[stop.request for stop in observation.stops if stop.matters],
            declined="confirm" in observation.native,
            lacks_content=observation.arrived and lacks_stopped_data(observation),
        )
        record.steps.append(site.masker.record(recorded))
        for stop in observation.stops:
            _tally(record.stopped, site.masker.record(stop.request))
        for post in observation.posts_allowed:
            _tally(record.posts_allowed, site.masker.record(post))
        if self.on_step:
            self.on_step(self, observation, record.steps[-1])
        return record.steps[-1]

    async def save_screenshot(self, label: str) -> Path:
        fields = [control.entry for control in self.tab.snapshot.controls if control.entry]
        if self.holds_password and not any(f.type == "password" and f.value for f in fields):
            raise CommandRefused("The password may be on show. `open` the page again first.")
        picture = await self.tab.picture()
        self._screenshots.mkdir(parents=True, exist_ok=True)
        route_screenshots = RouteScreenshots(self._screenshots, self._screenshots)
        name = route_screenshots.save(_PHASE, self.site.masker.text(label), picture)
        if name is None:
            raise CommandRefused("The screenshot failed. Try again.")
        path = self._screenshots / name
        self.record.screenshots.append(path)
        self.record.steps[-1].screenshots.append(path)
        return path


def _has_sign_in_fields(controls: list[Control]) -> bool:
    return any(each.entry and "pass" in f"{each.entry.type}{each.entry.key}" for each in controls)


def _tally(tally: list[JudgedRequest], request: JudgedRequest) -> None:
    def key(each: JudgedRequest) -> tuple[str, str, str | None]:
        return each.method, fold_ids(route_path(each.url)), each.operation

    if known := next((each for each in tally if key(each) == key(request)), None):
        known.count += 1
    else:
        tally.append(request)
