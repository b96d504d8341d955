"""Whether a stored finding is still there."""

from dataclasses import dataclass
from typing import Literal

from agent_test.browser.tab import Tab
from agent_test.checks.changing_errors import fits
from agent_test.checks.screens import lacks_stopped_data
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import Site
from agent_test.model.findings import Finding
from agent_test.model.patterns import route_path
from agent_test.policy.login_form import is_sign_in_page
from agent_test.sweep.replay.claims import played_all_steps, violation_of
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay, replay_steps
from agent_test.sweep.replay.proof import signal_of

BREAKS_THE_PAGE = ("blank-page", "error-screen", "redirect-loop", "hang")


# Why a replay can say neither that a finding is there nor that it is fixed.
UnknownCode = Literal[
    "no-steps",
    "masked-address",
    "check-missing",
    "check-failed",
    "agent-judgment",
    "not-reached",
    "only-a-lead",
    "write-not-tried",
]


@dataclass(frozen=True)
class ReplayVerdict:
    """What `agent-test replay` says of a finding: a code, and the reason in words."""

    code: Literal["present", "fixed"] | UnknownCode
    why: str

    @property
    def state(self) -> Literal["present", "fixed", "unknown"]:
        match self.code:
            case "present" | "fixed":
                return self.code
        return "unknown"


async def judge(finding: Finding, tab: Tab, site: Site) -> tuple[ReplayVerdict, Replay]:
    """Replays the finding, and a second time if it seems to be fixed."""
    verdict, replay = await _judge_once(finding, tab, site)
    return await _judge_once(finding, tab, site) if verdict.state == "fixed" else (verdict, replay)


async def _judge_once(finding: Finding, tab: Tab, site: Site) -> tuple[ReplayVerdict, Replay]:
    proof = finding.proof
    by = proof.by if proof else "steps" if finding.source in ("tester", "reviewer") else "check"
    ids = {finding.id, (proof and proof.symptom) or finding.id}
    steps = (*finding.steps, *(() if by == "text" else SHORT_WAIT))
    audits = finding.kind == "accessibility"
    replay = await replay_steps(
        steps, lambda each: bool({each.id, each.former_id} & ids), tab, site, audits=audits
    )
    if symptom := replay.symptom or _same_fault_with_new_id(finding, replay):
        return ReplayVerdict("present", symptom.title), replay
    if lead := next((each for each in replay.leads if each.at or each.doubt), None):
        why = f"it still shows, but may be no bug. {lead.detail.splitlines()[-1]}"
        return ReplayVerdict("only-a-lead", why), replay
    if by == "text" and finding.expectation and not replay.obstacle:
        wrong = await violation_of(finding.expectation, tab)
        if not wrong:
            await tab.perform(*SHORT_WAIT)
        if wrong := wrong or await violation_of(finding.expectation, tab):
            return ReplayVerdict("present", wrong), replay
    if by == "steps" and played_all_steps(replay, finding):
        why = (
            "its steps can be taken, but it is an agent's judgment, which code cannot check. "
            f"Look with --headed. Expected: {finding.expected}"
        )
        return ReplayVerdict("agent-judgment", why), replay
    if doubt := why_not_reached(finding, replay):
        return ReplayVerdict("not-reached", f"{doubt}."), replay
    others = dict.fromkeys(each.title for each in replay.others if each.kind != "accessibility")
    also = f" They do show: {'; '.join(list(others)[:3])}." if others else ""
    return ReplayVerdict("fixed", f"its steps no longer show it.{also}"), replay


def _same_fault_with_new_id(finding: Finding, replay: Replay) -> Symptom | None:
    """The same request still fails, or the same error is thrown, though the id has changed."""
    known = finding.proof and finding.proof.signal
    if not known or known.type not in ("request", "reply", "slow", "script"):
        return None
    for symptom in replay.others:
        for scene in replay.scenes:
            now = signal_of(symptom, scene)
            if now is None:
                continue
            if known.type == "script":
                is_worded_so = scene.without_ids(now.text) == scene.without_ids(known.text)
                if now.type == "script" and (is_worded_so or fits(known.text, symptom.message)):
                    return symptom
            elif (now.method, now.path, now.operation) == (
                known.method,
                known.path,
                known.operation,
            ) and (now.type == "slow") == (known.type == "slow"):
                return symptom
    return None


def why_not_reached(finding: Finding, replay: Replay) -> str | None:
    """Why it may be that the steps show nothing only because they did not get that far."""
    proof = finding.proof
    last = replay.observations[-1] if replay.scenes else None
    # A control that did nothing, or could not be reached, may rightly write once it is mended.
    now_writes = finding.kind in ("dead-control", "covered-control") and last and last.stopped
    if replay.obstacle and not (now_writes and len(replay.scenes) == len(finding.steps)):
        return replay.obstacle.message
    for observation in replay.observations:
        if not observation.arrived:
            continue
        if is_sign_in_page(observation.after) and not (proof and proof.asks_password):
            return f"{route_path(observation.after.url)} asks for a sign-in"
        if failed := next((e for e in observation.documents if (e.status or 0) >= 400), None):
            return f"{route_path(failed.url)} answers {failed.status}"
        if lacks_stopped_data(observation):
            return f"{route_path(observation.after.url)} needs a request that was stopped"
    broken = (each for each in replay.others if each.kind in BREAKS_THE_PAGE)
    return next((f"another fault is in the way: {each.title}" for each in broken), None)
