"""Gives one id to an error whose message changes each time, by where it is thrown.

Only an error that a replay has shown in other words gets such an id. Any other keeps its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from agent_test.checks.changing_messages import BLANK, shared_wording
from agent_test.checks.symptom import Scene, Symptom


@dataclass(frozen=True)
class _Known:
    example: Symptom
    wording: str
    cause: str


class ChangingErrors:
    def __init__(self) -> None:
        self._known: list[_Known] = []

    def learn(self, symptom: Symptom, again: Iterable[Symptom], scene: Scene) -> bool:
        """Looks for the symptom among those that its steps showed `again`; True if it is there."""
        wordings = filter(None, (_wording_of(symptom, each) for each in again))
        wording = min(wordings, key=lambda each: (each.count(BLANK), -len(each)), default=None)
        if wording is None or symptom.place is None:
            return False
        cause = f"{scene.gist(wording)} {symptom.place.name}"
        self._known.append(_Known(symptom, wording, cause))
        return True

    def steadied(self, symptom: Symptom) -> Symptom:
        """With its lasting id and wording, if it is one of those that were learnt."""
        for known in self._known:
            wording = _wording_of(known.example, symptom)
            if wording == known.wording or (wording and symptom.message == known.example.message):
                return replace(symptom, cause=known.cause, message=known.wording, place=None)
        return symptom


def _wording_of(one: Symptom, other: Symptom) -> str | None:
    is_alike = one.place is not None and (one.kind, one.place) == (other.kind, other.place)
    return shared_wording(one.message, other.message) if is_alike else None
