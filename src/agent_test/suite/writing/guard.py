"""What a generated suite's guard goes by: the traffic of its tests as they were recorded."""

import json
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from agent_test.codegen import guard
from agent_test.codegen.dialects import Language
from agent_test.engine.engine import Engine
from agent_test.engine.player import Player
from agent_test.model.errors import BadInput
from agent_test.model.observation import Observation
from agent_test.model.patterns import fold_ids
from agent_test.model.proof import PLAIN_FILE, VARYING
from agent_test.model.urls import host_of
from agent_test.policy.lexicon import action_pattern, saves, sense_of
from agent_test.policy.lexicon.table import entries
from agent_test.policy.switches import blocking_switches
from agent_test.suite.records import RecordedTraffic, Recording, SuitePlan
from agent_test.suite.writing.manifest import languages_in, text_of
from agent_test.suite.writing.project import root_of
from agent_test.sweep.replay.proof import harmless_in, passed_in

RECORDED = "support/recorded.json"

_SHORT_VERB = 4  # letters; most longer ones of that grade are rare
_FIXTURES = {"ts": "support/fixtures.ts", "python": "conftest.py"}
_ADVICE = (
    "This test was recorded as only reading, and did not send that then. If the app should, and it "
    'only reads, take "sent" out of this scenario in plan.json and run `agent-test suite run`.'
)
# An address, or a field of a body, that belongs to signing in.
_SIGNS_IN = (
    r"^.*(auth|log.?[io]n|sign.?[io]n|session|token|sso|saml|callback|[tm]fa|2fa|otp|verif)"
    r'|(pass(word|wd|code)?|pwd?|otp|code|user(name)?|e?mail|identifier|id_?token|jwt)("|%5D)?\s*[:=\r]'
)


def traffic_in(
    observations: Sequence[Observation], origin: str, *, keep_stopped: bool = True
) -> RecordedTraffic:
    """What these steps sent.

    Without `keep_stopped`, a write that was stopped is no part of it: the app may have changed.
    """
    exchanges = [each for observation in observations for each in observation.exchanges]
    stops = (
        stop
        for observation in observations
        for stop in observation.stops
        if keep_stopped or not stop.matters
    )
    stopped = (f"{e.request.method} {fold_ids(urlsplit(e.request.url).path)}" for e in stops)
    return RecordedTraffic(
        passed=passed_in(observations),
        addresses=harmless_in(observations, _action_addresses()),
        stopped=sorted(set(stopped)),
        hosts=sorted({host_of(each.url) for each in exchanges if each.own} - {host_of(origin)}),
    )


async def record_missing_traffic(engine: Engine, plan: SuitePlan, ids: Collection[str]) -> bool:
    """Replays the read-only recordings that do not say what they sent. True if there was one."""
    recordings = (each.recording for each in plan.scenarios if each.id in ids)
    due = [each for each in recordings if each and not (each.sent or each.writes)]
    for recording in due:
        actions = (each for each in recording.steps if not each.assertion)
        async with engine.tab() as tab:
            trace = await Player(tab, origin=engine.site.origin).play(actions)
        recording.sent = engine.masker.record(
            traffic_in(trace.observations, engine.url, keep_stopped=False)
        )
    return bool(due)


def unguarded(folder: Path) -> list[Language]:
    """The suites that were generated before tests had a guard."""
    return [e for e in languages_in(folder) if not (root_of(folder, e) / RECORDED).is_file()]


def require_guard(root: Path, language: Language) -> None:
    """The user's version of the fixtures is kept, and may be one that starts no guard."""
    fixtures = root / _FIXTURES[language]
    if "guard" not in (text_of(fixtures) or "guard"):
        raise BadInput(
            f"{fixtures} does not start the guard, so tests that should only read could write. "
            "Move it aside, run `agent-test suite run`, and make your changes in the new one."
        )


def render_recorded(tests: Iterable[str], recordings: Iterable[Recording]) -> str:
    """One list for the whole suite: a poll or a refresh may fall into any of its tests."""
    everything = [each.sent for each in recordings if each.sent and not each.writes]
    shapes: dict[tuple[str, str], set[str]] = {}
    for passed in (each for sent in everything for each in sent.passed):
        shapes.setdefault((passed.method, passed.path), set()).update(passed.shapes)
    lists = {
        name: sorted({each for sent in everything for each in getattr(sent, name)})
        for name in ("addresses", "stopped", "hosts")
    }
    recorded = {
        "tests": sorted(PurePosixPath(each).name for each in tests),
        "passed": [
            {"method": method, "path": path, "shapes": sorted(digests)}
            for (method, path), digests in sorted(shapes.items())
        ],
        **lists,
        "acts": _action_addresses(),
    }
    return json.dumps(recorded, indent=2) + "\n"


def template_facts() -> dict[str, object]:
    return {
        "python": guard.python_guard(),
        "advice": _ADVICE,
        "signs_in": _SIGNS_IN,
        "varying": VARYING.removeprefix("(?i)"),
        "plain_file": PLAIN_FILE,
        "heartbeat": guard.HEARTBEAT,
        "in_workers": guard.IN_WORKERS,
        "in_pages": guard.IN_PAGES,
        "switches": blocking_switches(),
    }


@cache
def _action_addresses() -> str:
    """A pattern for addresses that act when fetched. It adds English verbs, as apps change.

    Those count where they begin the last segment of a path, or the value of `action=` and the like.
    """
    verbs = (
        word
        for word, entry in entries()["en"].items()
        if entry.grade == "verb" or (entry.grade == "mostly" and len(word) <= _SHORT_VERB)
    )
    commands = "|".join(sorted(w for w in verbs if sense_of(w) == "commands" or saves(w)))
    place = r"/(?=[^/?]*/?\?)|[?&](?:action|cmd|do|op|task)="
    return f"{action_pattern()}|(?:{place})(?:{commands})(?![a-z])"
