"""All that a check of your own needs. `docs/api.md` describes it.

from agent_test.api import Scene, symptom

def check_no_filler(scene: Scene):
    if "Lorem ipsum" in scene.seen.after.text:
        yield symptom(scene, "Filler text is on show", shows="Lorem ipsum")
"""

from agent_test.checks.symptom import Check, Scene, Symptom
from agent_test.model.findings import CITED_TEXT, Expectation, Kind, Severity
from agent_test.model.observation import Complaint, Exchange, Observation
from agent_test.model.page import Control, Snapshot

__all__ = [
    "Check",
    "Complaint",
    "Control",
    "Exchange",
    "Observation",
    "Scene",
    "Snapshot",
    "Symptom",
    "symptom",
]


def symptom(
    scene: Scene,
    title: str,
    *,
    detail: str = "",
    expected: str = "",
    kind: Kind = "wrong-behavior",
    severity: Severity = "major",
    cause: str | None = None,
    culprit: str | None = None,
    shows: str | None = None,
    lacks: str | None = None,
) -> Symptom:
    """A symptom on the scene's page. Those with one `cause` are one finding.

    The generated test asserts that the text `shows` has gone, or that the text `lacks` is there.
    """
    given = {key: text for key, text in (("shows", shows), ("lacks", lacks)) if text}
    return Symptom(
        kind,
        severity,
        cause=cause or f"{scene.pattern(scene.url)} {scene.gist(title)}",
        title=title,
        detail=detail or title,
        expected=expected,
        url=scene.url,
        culprit=culprit,
        expectation=Expectation(rule=CITED_TEXT, given={**given}) if given else None,
    )
