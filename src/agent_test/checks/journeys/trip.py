"""What the checks of a journey are given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from agent_test.checks.symptom import Symptom
from agent_test.model.findings import Kind, Severity
from agent_test.model.fingerprints import digest
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Step, last_action
from agent_test.model.text import quoted, shortened

Played = Sequence[Observation]  # from a page load on, each with the view that it led to


@dataclass(frozen=True)
class Trip:
    """A journey as it was played, and each play of the direct way that it is held against."""

    seen: Played
    direct: Sequence[Played]
    pattern: Callable[[str], str]  # of a page's URL

    @property
    def page(self) -> Snapshot:
        return self.seen[-1].after

    @property
    def last(self) -> Observation:
        """The last step that is no wait."""
        return self.seen[last_action([each.step for each in self.seen])]

    @property
    def references(self) -> list[Snapshot]:
        return [each[-1].after for each in self.direct]

    def symptom(
        self,
        rule: str,
        title: str,
        detail: str,
        expected: str,
        *,
        culprit: str | None = None,
        kind: Kind = "wrong-behavior",
        severity: Severity = "major",
        place: str | None = None,
        doubt: str | None = None,
    ) -> Symptom:
        """There is one for each rule and `place`, which is the route unless it is given.

        With a `doubt`, which says what else may explain it, it is a lead.
        """
        where = self.pattern(self.page.url) if place is None else place
        symptom = Symptom(
            kind, severity, f"journey {rule} {where}", title, detail, expected, self.page.url
        )
        control = next(filter(None, map(control_of, reversed(self.seen))), None)
        if control and place is None:  # one control's fault, by any rule and on any route
            cause = (
                f"{control.part} {control.wiring or where} {'' if control.row else control.name}"
            )
            symptom = replace(symptom, same_cause=digest(cause + where * bool(control.row)))
        symptom = replace(symptom, culprit=culprit)
        return symptom.as_lead(doubt) if doubt else symptom


TripCheck = Callable[[Trip], Iterable[Symptom]]


def control_of(observation: Observation) -> Control | None:
    return locate(observation.step, observation.before)


def name_of(step: Step) -> str:
    """A step in a word or two, for a title."""
    if step.action in ("fill", "select") and step.value:
        return quoted(shortened(step.value, 30))
    if step.locator:
        names = [quoted(shortened(e, 30)) for e in (step.locator.name, step.locator.row) if e]
        return " on ".join(names) or f"a {step.locator.role or 'part'}"
    window = "a narrow window" if step.value else "a wide one"
    words = {"reload": "a reload", "resize": window, "press": step.value or "Escape"}
    return words.get(step.action, step.action.title())


def way_of(played: Played) -> str:
    """The last few steps in words, such as `"Recent", "Design", "Recent"`."""
    steps = [each.step for each in played[1:] if each.step.action not in ("wait", "release")]
    steps = [each for each in steps if not (each.action == "press" and each.locator)]
    return ", ".join(map(name_of, steps[-4:])) or "loading the page"
