"""Steps that a widget's contract needs, and that the walk does not take."""

import time

from agent_test.browser.tab import Tab
from agent_test.checks.contracts.lists import identities
from agent_test.engine.site import Interrupted
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step, navigate
from agent_test.sweep.gestures import Steps
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker
from agent_test.sweep.widgets.trial_runner import RealLoadsNeeded, TrialRunner
from agent_test.sweep.widgets.trials import ANEW, Trial, is_sampled, trials_for

_SHARE = 0.4  # of the route's time, on top of it
_SECONDS = (6, 40)
# Other checks count on the walk's choice of steps: a trial may well click what is chosen already.
_FILED = ("wrong-behavior", "js-error", "http-5xx")
_A_WHILE = Step(action="wait", value="3")
_MOST_WATCHED = 4
_LOST = "the sign-in or the app was lost while its widgets were tested"


async def probe(walk: Walk, tab: Tab) -> None:
    if walk.home is None or walk.route_screenshots is None:
        return
    if time.monotonic() < walk.deadline and (pairs := list(walk.pairing.further())):
        for pair in pairs:
            walk.move_queue.push(pair)
        await Walker(walk, tab).run()
    least, most = _SECONDS
    walk.deadline = time.monotonic() + min(max(least, walk.move_queue.seconds * _SHARE), most)
    walk.trials += trials_for(walk.home, walk.tree.nodes)
    if is_sampled(walk.home):
        walk.evidence.left_out.add("only some of its sorts, filters or tabs were put to the test")
    await make_trials(walk, tab)
    if walk.trials:
        walk.limits.append("the time ran out before all its widgets were put to the test")
        walk.trials.clear()
    await walk.until_trials_end()
    try:
        await _excuse_live_data(walk, Navigator(tab, walk.site))
    except Interrupted:
        walk.limits.append(_LOST)


async def make_trials(walk: Walk, tab: Tab) -> None:
    """Takes the route's trials in turn with any other tab that has nothing to do."""
    assert walk.home is not None
    prober = _Prober(walk, tab, walk.home.url)
    with walk.making_trials():
        try:
            while walk.trials and time.monotonic() < walk.deadline:
                trial = walk.trials.pop(0)
                try:
                    await prober.run(trial)
                except Interrupted:
                    prober = _Prober(walk, tab, walk.home.url)
                    await prober.run(trial)
        except Interrupted:
            walk.limits.append(_LOST)


class _Prober:
    def __init__(self, walk: Walk, tab: Tab, url: str) -> None:
        self._walk = walk
        self._navigator = Navigator(tab, walk.site, pages=walk.pages)
        self._tour = TrialRunner(self._navigator, None if walk.site.detours else walk.pages)
        self._way = walk.way_home if walk.by_way else (navigate(url),)
        self._filed = walk.filed_by_trials
        self._untouched = False

    async def run(self, trial: Trial) -> None:
        sparing = self._tour
        try:
            await self._run(trial)
        except RealLoadsNeeded:
            self._tour, self._untouched = TrialRunner(self._navigator, None), False
            await self._run(trial)
            self._tour, self._untouched = sparing, False

    async def _run(self, trial: Trial) -> None:
        if not self._untouched and not await self._tour.start(self._way):
            return
        self._untouched = True
        path: Steps = self._way
        trail, may_go_back = path, False
        for step in trial(lambda: self._tour.page):
            if step is ANEW:
                path = self._way
                continue
            if step.action == "back" and not may_go_back:
                return
            self._untouched = False
            scene = await self._tour.do(step)
            seen = scene.seen
            may_go_back = self._tour.may_go_back(seen)
            if seen.missed or seen.refused or seen.died or seen.stopped:
                return
            path, trail = (*path, step), (*trail, step)
            evidence, route_screenshots = self._walk.evidence, self._walk.route_screenshots
            assert route_screenshots is not None
            for symptom in evidence.examine(scene):
                known = symptom.id in (evidence.leads if symptom.lead else evidence.suspects)
                # The walk's own steps may lack an earlier page that a contract compares with.
                replaces = symptom.kind == "wrong-behavior" and not symptom.lead
                if symptom.kind not in _FILED or (
                    known and (symptom.id in self._filed or not replaces)
                ):
                    continue
                if replaces:
                    evidence.suspects.pop(symptom.id, None)
                    self._filed.add(symptom.id)
                label = self._walk.site.masker.text(step.locator.name if step.locator else "")
                shot = route_screenshots.save("08-sub", label, await self._tour.picture(), "-error")
                evidence.suspect(
                    symptom, path, trail, route_screenshots.path_of(shot), self._navigator.misled
                )
            if time.monotonic() > self._walk.deadline:
                return


async def _excuse_live_data(walk: Walk, navigator: Navigator) -> None:
    """Rows that change by themselves, or with each load, may break any contract by accident."""
    evidence = walk.evidence
    live: dict[str, bool] = {}
    for finding in [each.finding for each in evidence.suspects.values()]:
        if finding.kind != "wrong-behavior":
            continue
        is_file = finding.expectation is not None and finding.expectation.rule == "export-holds"
        start = finding.steps[0].target
        url = start if is_file or route_path(start) == route_path(finding.url) else finding.url
        if url not in live and len(live) < _MOST_WATCHED:
            steps = (navigate(url), _A_WHILE, navigate(url))
            looks = [_data((await navigator.do(step)).after) for step in steps]
            live[url] = any(look != looks[0] for look in looks)
        if live.get(url):
            del evidence.suspects[finding.id]
            evidence.leads.setdefault(finding.id, finding)


def _data(page: Snapshot) -> list[list[str]]:
    return [identities(each) for each in page.contents.lists if each.width > 1 and not each.aside]
