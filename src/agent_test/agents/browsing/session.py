"""One agent's tab: it performs steps, records them, and resolves the agent's targets."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from agent_test.agents.browsing.outline import Spelled, Speller
from agent_test.agents.browsing.record import RecordedStep, SeenSymptom, SessionRecord
from agent_test.agents.browsing.refs import Refs
from agent_test.agents.browsing.replies import Refusal
from agent_test.browser import reading
from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.screens import is_starved
from agent_test.checks.symptom import Scene
from agent_test.engine.site import Site
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import Step
from agent_test.model.traffic import Judged
from agent_test.sweep.evidence import RouteScreenshots

_PHASE = "09-agent"  # after the phases of the sweep's screenshots
_REF = re.compile(r"@?e(\d{1,9})")
# With these, a selector could spell out a hidden value letter by letter.
_PRYING = re.compile(r"\\|/\*|\[[^\]=]*value", re.IGNORECASE)

# Is given each step on a control before it is done, and gives the one to do, or raises Refusal.
Prepare = Callable[["Session", Step], Awaitable[Step]]
Witness = Callable[["Session", Observation, RecordedStep], None]


class Session:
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
        self.readings: dict[tuple[str, ...], list[Spelled]] = {}
        self.open_tab: Tab | None = None
        self.prepare: Prepare | None = None
        self.on_step: Witness | None = None
        self._new_tab = new_tab
        self._screenshots = screenshots
        self._password_page: tuple[str, str] | None = None

    @property
    def tab(self) -> Tab:
        if self.open_tab is None or self.open_tab.snapshot.url == "about:blank":
            raise Refusal("No page is open. Use `open URL`.")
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

    def speller(self) -> Speller:
        self.refs.update(self.tab.snapshot)
        return Speller(self.refs, self.site.masker, hide_values=self.holds_password)

    async def look(self) -> None:
        self.refs.update(await self.tab.look())

    async def open(self) -> None:
        self.open_tab = self.open_tab or await self._new_tab()

    async def close(self) -> None:
        tab, self.open_tab = self.open_tab, None
        if tab:
            await tab.close()

    def find(self, word: str) -> reading.Target | None:
        """A ref's control, None if that has gone, or else the word as a selector."""
        if ref := _REF.fullmatch(word):
            if not self.refs.was_issued(int(ref[1])):
                raise Refusal(f"There is no @e{ref[1]}. Refs come from `snapshot`.")
            return self.refs.find(int(ref[1]))
        if _PRYING.search(word):
            raise Refusal("A selector cannot test a value or hold an escape. Use a ref.")
        return word

    async def probe(self, word: str, attribute: str = "") -> reading.Probe:
        target = self.find(word)
        found = await reading.probe(self.tab, target, attribute) if target else reading.Probe()
        if not found.valid:
            raise Refusal("That target is neither a ref, such as @e3, nor a CSS selector.")
        return found

    async def visible(self, word: str, attribute: str = "") -> reading.Probe:
        found = await self.probe(word, attribute)
        if not found.count:
            raise Refusal("That target is not on the page now, or is hidden. Take a `snapshot`.")
        return found

    async def control(self, word: str) -> Control:
        await self.look()
        found, target = await self.visible(word), self.find(word)
        if isinstance(target, Control):
            return target
        if found.count > 1:
            raise Refusal(f"That selector matches {found.count} elements. Use a ref.")
        if control := reading.innermost(self.tab, found.refs):
            return control
        raise Refusal("That element is no control that can be used now. Take a `snapshot`.")

    def keep(self, seen: Observation, step: Step) -> RecordedStep:
        """Records `step` as what was done: it holds the password's reference, not the password."""
        site, record = self.site, self.record
        scene = Scene(replace(seen, step=step), site.patterns.pattern, site.limits)
        symptoms = [
            SeenSymptom(**{name: getattr(symptom, name) for name in SeenSymptom.model_fields})
            for symptom in examine(scene, site.checks)
            if not symptom.lead
        ]
        recorded = RecordedStep(
            number=len(record.steps) + 1,
            step=step,
            url=scene.url,
            symptoms=symptoms,
            stopped=[stop.request for stop in seen.stopped],
            unsent=[stop.request for stop in seen.stops if stop.matters],
            declined="confirm" in seen.native,
            starved=seen.arrived and is_starved(seen),
        )
        record.steps.append(site.masker.record(recorded))
        for stop in seen.stops:
            _tally(record.stopped, site.masker.record(stop.request))
        for post in seen.posts_allowed:
            _tally(record.posts_allowed, site.masker.record(post))
        if self.on_step:
            self.on_step(self, seen, record.steps[-1])
        return record.steps[-1]

    async def photograph(self, label: str) -> Path:
        fields = [control.entry for control in self.tab.snapshot.controls if control.entry]
        if self.holds_password and not any(f.type == "password" and f.value for f in fields):
            raise Refusal("The password may be on show. `open` the page again first.")
        picture = await self.tab.picture()
        self._screenshots.mkdir(parents=True, exist_ok=True)
        route_screenshots = RouteScreenshots(self._screenshots, self._screenshots)
        name = route_screenshots.save(_PHASE, self.site.masker.text(label), picture)
        if name is None:
            raise Refusal("The screenshot failed. Try again.")
        path = self._screenshots / name
        self.record.screenshots.append(path)
        self.record.steps[-1].screenshots.append(path)
        return path


def _has_sign_in_fields(controls: list[Control]) -> bool:
    return any(each.entry and "pass" in f"{each.entry.type}{each.entry.key}" for each in controls)


def _tally(tally: list[Judged], request: Judged) -> None:
    def key(each: Judged) -> tuple[str, str, str | None]:
        return each.method, fold_ids(route_path(each.url)), each.operation

    if known := next((each for each in tally if key(each) == key(request)), None):
        known.count += 1
    else:
        tally.append(request)
