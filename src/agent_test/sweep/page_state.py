"""A state of a page that a walk has been in, and may have to come back to."""

from dataclasses import dataclass, field

from agent_test.model.locate import locate
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.steps import Step, Steps
from agent_test.sweep.gestures import stage_of

MAX_STEPS_TAKEN = 40


@dataclass
class _Detour:
    """What has come of repeating the steps that were really taken to a state."""

    needed: Steps = ()  # as many of them as it took to show one of its controls
    breaks: int = 0  # how often they did not get through


@dataclass(frozen=True, eq=False)
class PageState:
    """A page as it was after some steps, with two lists of steps that lead there."""

    page: Snapshot
    path: Steps  # the direct steps to it, from a `navigate`
    steps_taken: Steps  # all that was really done since that load
    parent: "PageState | None" = None  # the state before the last control, in the same document
    strict: bool = False
    detour: _Detour = field(default_factory=_Detour)

    @property
    def loads(self) -> set[str]:
        """The addresses at which its document may have been loaded: its steps may load several."""
        return {steps[0].target for steps in (self.path, self.steps_taken) if steps}

    @property
    def way_by_detour(self) -> Steps:
        """The steps really taken, if they are worth a try after the direct ones."""
        _, *others = paths_to_try(self.path, self.steps_taken)
        return others[0] if others else ()

    def fits(self, page: Snapshot, step: Step) -> bool:
        """Whether `page` is near enough to it for `step` to do there what it would."""
        if not same_page(page.url, self.page.url) or page.overlays != self.page.overlays:
            return False
        if step.locator is None:
            return True
        now, then = locate(step, page), locate(step, self.page)
        if now is None or then is None:
            return now is not None
        if _is_a_look_alike(now, then):
            return False
        return (
            (now.disabled, now.on, now.href, now.panel)
            == (then.disabled, then.on, then.href, then.panel)
        ) and (not now.form or stage_of(now, page) == stage_of(then, self.page))

    def covered_in(self, page: Snapshot) -> tuple[object, ...]:
        """The dialogs and menus that are open on `page`, and were not in this state."""
        known = {control.css for control in self.page.controls if control.floating}
        strays = [c.css for c in page.controls if c.floating and c.css not in known]
        return (*(name for name in page.overlays if name not in self.page.overlays), *strays[:1])


def paths_to_try(path: Steps, steps_taken: Steps) -> list[Steps]:
    """The direct steps first; then those really taken, in case one of the others mattered."""
    if steps_taken == path or len(steps_taken) > MAX_STEPS_TAKEN:
        return [path]
    return [path, steps_taken]


def _is_a_look_alike(now: Control, then: Control) -> bool:
    """Whether it is the like-named control of another accordion section, which is open now."""
    told_by_row = then.row is not None and bool(then.row.label)
    elsewhere = now.css != then.css and now.ref != then.ref
    return elsewhere and not (then.floating or then.href or then.shared or told_by_row)
