"""Replays what an agent reported. Code confirms the evidence, and never the judgment."""

from collections.abc import Sequence

from agent_test.browser.tab import Tab
from agent_test.checks.rule_scripts import read_rule
from agent_test.engine.site import Site
from agent_test.model.findings import Expectation, Finding, Kind
from agent_test.model.observation import Observation
from agent_test.model.steps import Steps
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.replay.confirm import as_replayed, save_screenshot
from agent_test.sweep.replay.minimize import minimize
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay, replay_steps, screenshot_after
from agent_test.sweep.replay.proof import needs_consent, proof_of


async def confirm_claim(
    finding: Finding, tab: Tab, site: Site, screenshots: RouteScreenshots
) -> Finding | None:
    """The finding with the strongest proof that its steps give, or None if it does not recur."""

    async def attempt(steps: Steps) -> Replay | None:
        replay = await replay_steps(steps, lambda symptom: symptom.id == finding.id, tab, site)
        replay.picture = await screenshot_after(
            replay, tab, replay.symptom.culprit if replay.symptom else None
        )
        replays.append(replay)
        return replay if replay.symptom else None

    replays: list[Replay] = []
    steps = tuple(finding.steps)
    if shown := await attempt(steps + SHORT_WAIT):
        return as_replayed(finding, await minimize(shown, attempt, site.masker), site, screenshots)
    [replay] = replays
    if not played_all_steps(replay, finding) or not _has_browser_signal(
        finding.kind, replay.observations
    ):
        return None
    if finding.expectation and not await violation_of(finding.expectation, tab):
        # A toast may have gone in the moment that was waited.
        replay = await replay_steps(steps, lambda _: False, tab, site)
        if replay.obstacle or not await violation_of(finding.expectation, tab):
            return None
    proof = proof_of(replay, "text" if finding.expectation else "steps")
    # The agent's own picture shows what it meant.
    screenshot = finding.screenshot or save_screenshot(finding, replay, screenshots)
    return finding.model_copy(
        update={
            "proof": proof,
            "screenshot": screenshot,
            "writes": finding.writes or needs_consent(replay),
        }
    )


def played_all_steps(replay: Replay, finding: Finding) -> bool:
    """The last step may fail where that is the claim."""
    at_the_last = len(replay.scenes) == len(finding.steps)
    return not replay.obstacle or (at_the_last and finding.kind in ("covered-control", "hang"))


async def violation_of(expectation: Expectation, tab: Tab) -> str | None:
    """What is wrong with the page, by a rule that needs nothing from before the last step."""
    script = f"(given) => (\n{read_rule(expectation.rule)}\n).check(given)"
    answer = await tab.evaluate(script, expectation.given)
    return str(answer) if answer else None


def _has_browser_signal(kind: Kind, observations: Sequence[Observation]) -> bool:
    """A claim of a kind that the browser itself signals needs such a signal."""
    exchanges = [each for observation in observations for each in observation.exchanges]
    if kind in ("js-error", "console-error"):
        return any(observation.complaints for observation in observations)
    if kind in ("http-4xx", "http-5xx"):
        return any((each.status or 0) // 100 == int(kind[5]) for each in exchanges)
    if kind == "request-failed":
        return any(e.failure or e.error or (e.status or 400) >= 400 for e in exchanges)
    return True
