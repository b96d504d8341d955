"""Pages with widgets, and a bench on which steps are judged as the sweep judges them."""

import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from agent_test.browser.tab import Tab
from agent_test.checks.contracts import widgets_keep_their_contracts
from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.findings import Expectation
from agent_test.model.observation import Observation
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step, navigate
from agent_test.sweep.widgets.trials import trials_for
from tests.planted import bare
from tests.site_kit import PATIENT

_STYLE = """.line { display: grid; grid-template-columns: repeat(6, 1fr) }
.cards { display: grid; grid-template-columns: repeat(5, 1fr) } article > * { margin: 0 }"""


def boats(markup: str, *faults: str, paged: bool = False) -> str:
    setup = {"markup": markup, "faults": faults, "paged": paged, "german": markup == "divs"}
    source = (Path(__file__).parent / "boats.js").read_text(encoding="utf-8")
    return bare("", f"const SETUP = {json.dumps(setup)};\n{source}", _STYLE)


class Bench:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.seen: list[Observation] = []
        self.symptoms: list[Symptom] = []
        self.complaint: str | None = None

    async def load(self, url: str) -> None:
        self.seen, self.symptoms = [], []
        await self.do(navigate(url))

    async def do(self, step: Step) -> None:
        seen = await self.tab.perform(step)
        assert not seen.missed, f"{step.describe()}: {seen.missed}"
        scene = Scene(seen, route_path, PATIENT, list(self.seen))
        self.symptoms += widgets_keep_their_contracts(scene)
        self.seen.append(seen)

    def step(self, said: str) -> Step:
        """ "Name" clicks, "Name=text" fills or selects, "Name!" presses Enter, "<" goes back."""
        if said == "<":
            return Step(action="back")
        name, sets, value = said.rstrip("!").partition("=")
        controls = self.tab.snapshot.controls
        named = [each for each in controls if each.name.startswith(name)]
        assert named, f"no {name!r} among {[each.name for each in controls]}"
        control = min(named, key=lambda each: each.name != name)
        if said.endswith("!"):
            return Step(action="press", locator=control.locator(), value="Enter")
        action = control.gesture if sets else "click"
        return Step(action=action, locator=control.locator(), value=value if sets else None)

    async def follow(self, url: str, said: Iterable[str], test: Expectation | None = None) -> None:
        """With `test`, its rule is run around the last step, as a generated test would run it."""
        await self.load(url)
        steps, before = list(said), None
        for count, each in enumerate(steps, 1):
            if test and count == len(steps):
                before = await self._run(test, "before?.(given)")
            await self.do(self.step(each))
        if test:
            self.complaint = await self._run(test, "check(given, before, download)", before)

    async def _run(self, test: Expectation, call: str, before: object = None) -> str | None:
        source = (files("agent_test.checks") / "rules" / f"{test.rule}.js").read_text("utf-8")
        return await self.tab._window.page.evaluate(
            f"([given, before, download]) => {source.strip()}.{call}",
            [test.given, before, self.seen[-1].download],
        )

    async def try_all(self, url: str) -> list[Symptom]:
        """What the trials of the page turn up."""
        await self.load(url)
        found = self.symptoms
        for trial in trials_for(self.tab.snapshot, []):
            await self.load(url)
            for step in trial(lambda: self.tab.snapshot):
                if isinstance(step, Step):
                    await self.do(step)
            found += self.symptoms
        return found

    @property
    def findings(self) -> list[Symptom]:
        return [each for each in self.symptoms if not each.lead]
