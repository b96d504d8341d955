"""All that a check of your own needs. `docs/api.md` describes it.

from agent_test.api import Scene, symptom

def check_no_filler(scene: Scene):
    if "Lorem ipsum" in scene.seen.after.text:
        yield symptom(scene, "Filler text is on show", shows="Lorem ipsum")
"""

from agent_test.checks.symptom import Check, Scene, Symptom, symptom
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
