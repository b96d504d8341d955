"""Gives one id to an error whose message changes each time, by where it is thrown.

Only an error that a replay has shown in other words gets such an id. Any other keeps its own.
"""

import glob
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from fnmatch import fnmatchcase

from agent_test.checks.symptom import Scene, Symptom

BLANK = "***"  # generated tests take it for any text, as they do where a secret was masked

_OF_AN_ID = re.compile(r"[A-Za-z0-9_+=.*/-]*")
_PARTS = re.compile(r"[A-Za-z0-9_+=.-]+|\s+|.")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+\.?")
_JOINED_BLANKS = re.compile(r"\*\*\*(?:[/:]?\*\*\*)+")
_MAX_PARTS = 120
_MAX_CHARACTERS = 190


@dataclass(frozen=True)
class _Known:
    example: Symptom
    wording: str
    cause: str


class ChangingErrors:
    """The errors of a run whose message is known to hold a new id each time."""

    def __init__(self) -> None:
        self._known: list[_Known] = []

    def learn(self, symptom: Symptom, again: Iterable[Symptom], scene: Scene) -> bool:
        """Looks for the symptom among those that its steps showed `again`; True if it is there."""
        wordings = filter(None, (_wording_of(symptom, each) for each in again))
        wording = min(wordings, key=lambda each: (each.count(BLANK), -len(each)), default=None)
        if wording is None or symptom.place is None:
            return False
        cause = f"{scene.without_ids(wording)} {symptom.place.name}"
        self._known.append(_Known(symptom, wording, cause))
        return True

    def with_stable_id(self, symptom: Symptom) -> Symptom:
        """With its lasting id and wording, if it is one of those that were learnt."""
        for known in self._known:
            wording = _wording_of(known.example, symptom)
            if wording == known.wording or (wording and symptom.message == known.example.message):
                return replace(symptom, cause=known.cause, message=known.wording, place=None)
        return symptom


def _wording_of(one: Symptom, other: Symptom) -> str | None:
    is_alike = one.place is not None and (one.kind, one.place) == (other.kind, other.place)
    return shared_wording(one.message, other.message) if is_alike else None


def shared_wording(one: str, other: str) -> str | None:
    """Their first line with a blank for each id or number; None if they say different things."""
    ours, theirs = _parts_of(one), _parts_of(other)
    wording, reworded = "", 0
    for tag, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        a, b = "".join(ours[i:j]), "".join(theirs[k:m])
        if tag != "equal" and not _OF_AN_ID.fullmatch(a + b):
            return None
        reworded += tag != "equal" and all(map(_PLAIN_WORD.fullmatch, (a, b)))
        wording += a if tag == "equal" else BLANK
    # An id may be all letters, and then looks like a word.
    if reworded > 1 or (reworded and len(re.findall(r"[^\W\d]+", wording)) < 2):
        return None
    wording = _JOINED_BLANKS.sub(BLANK, wording)
    if len(wording) > _MAX_CHARACTERS or len(ours) == _MAX_PARTS:
        return wording[:_MAX_CHARACTERS].rstrip("*") + BLANK
    return wording


def fits(wording: str, message: str) -> bool:
    """Whether the first line of the message is that wording, with its blanks filled in."""
    pattern = "*".join(map(glob.escape, wording.split(BLANK)))
    return fnmatchcase(message.strip().partition("\n")[0].strip(), pattern)


def _parts_of(message: str) -> list[str]:
    """Two numbers may be equal by chance, so whatever has a digit is a blank from the start."""
    parts = _PARTS.findall(message.strip().partition("\n")[0].strip())[:_MAX_PARTS]
    return [BLANK if re.search("[0-9]", part) else part for part in parts]
