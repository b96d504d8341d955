"""Judges single pages as a replay does, and asks the rules of the generated tests about them."""

from dataclasses import dataclass, field
from importlib.resources import files

from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import Site as Walked
from agent_test.model.findings import Expectation
from agent_test.model.patterns import RoutePatterns
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.sweep.navigator import Navigator
from tests.site_kit import PATIENT, Site

HEAD = (
    "<!doctype html><html lang=en><meta charset=utf-8><link rel=icon href=data:,><title>H</title>"
)


@dataclass
class Case:
    """A page in which `@@` is `faulty` or `correct`. A step may be the name of a control."""

    kind: str
    html: str
    faulty: str
    correct: str
    steps: tuple[str | Step, ...] = ()


@dataclass
class Bench:
    site: Site
    tab: Tab
    leads: list[Symptom] = field(default_factory=list)
    said: str | None = None  # by the rule

    async def judge(
        self, html: str, *steps: str | Step, rule: Expectation | None = None, path: str = "/page"
    ) -> list[Symptom]:
        """The findings of the page and all the steps."""
        self.site.routes[path] = HEAD + html
        navigator = Navigator(self.tab, self._walked())
        symptoms: list[Symptom] = []
        before = None
        for count, step in enumerate((navigate(self.site.url + path), *steps)):
            if rule and count == len(steps):
                before = await self._ask(rule, "before?.", None)
            seen = await navigator.perform(self._step(step))
            symptoms += examine(navigator.scene(seen))
        self.said = rule and await self._ask(rule, "check", before)
        self.leads = [each for each in symptoms if each.lead]
        return list({each.id: each for each in symptoms if not each.lead}.values())

    async def try_all(self, cases: dict[str, Case]) -> list[str]:
        """What went wrong. Each fault is to be one finding, whose rule tells the pages apart."""
        wrong = []
        for name, case in cases.items():
            faulty, correct = (case.html.replace("@@", v) for v in (case.faulty, case.correct))
            found = await self.judge(faulty, *case.steps)
            if [each.kind for each in found] != [case.kind]:
                wrong.append(f"{name}: {titles(found)}, leads {titles(self.leads)}")
                continue
            if rule := found[0].expectation:
                if case.kind == "dead-control":
                    await self.judge(faulty, *case.steps, rule=rule)
                if not await self._ask(rule, "check", None):
                    wrong.append(f"{name}: its rule passes the faulty page")
            if false := await self.judge(correct, *case.steps, rule=rule):
                wrong.append(f"{name}, when correct: {titles(false)}")
            if self.said:
                wrong.append(f"{name}: its rule fails the correct page: {self.said}")
        return wrong

    def _step(self, step: str | Step) -> Step:
        if isinstance(step, Step):
            return step
        named = [each for each in self.tab.snapshot.controls if each.name == step]
        assert named, f"no {step!r} among {[each.name for each in self.tab.snapshot.controls]}"
        return Step(action="click", locator=named[-1].locator())

    async def _ask(self, rule: Expectation, part: str, before: object) -> str | None:
        source = (files("agent_test.checks") / "rules" / f"{rule.rule}.js").read_text("utf-8")
        script = f"([given, before]) => ({source}).{part}(given, before)"
        return await self.tab._window.page.evaluate(script, [rule.given, before])

    def _walked(self) -> Walked:
        async def nothing(*_: object) -> None:
            return None

        return Walked(
            self.site.url, "/", RoutePatterns(), PATIENT, Masker(), print, nothing, nothing
        )


def titles(symptoms: list[Symptom]) -> list[str]:
    return [f"{each.kind}: {each.title}" for each in symptoms]
