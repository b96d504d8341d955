"""What two sightings of one error have in common, when its message holds a new id each time."""

import glob
import re
from difflib import SequenceMatcher
from fnmatch import fnmatchcase

BLANK = "***"  # generated tests take it for any text, as they do where a secret was masked

_OF_AN_ID = re.compile(r"[A-Za-z0-9_+=.*/-]*")
_PARTS = re.compile(r"[A-Za-z0-9_+=.-]+|\s+|.")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+\.?")
_JOINED_BLANKS = re.compile(r"\*\*\*(?:[/:]?\*\*\*)+")
_MOST_PARTS = 120
_MOST_CHARACTERS = 190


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
    if len(wording) > _MOST_CHARACTERS or len(ours) == _MOST_PARTS:
        return wording[:_MOST_CHARACTERS].rstrip("*") + BLANK
    return wording


def fits(wording: str, message: str) -> bool:
    """Whether the first line of the message is that wording, with its blanks filled in."""
    pattern = "*".join(map(glob.escape, wording.split(BLANK)))
    return fnmatchcase(message.strip().partition("\n")[0].strip(), pattern)


def _parts_of(message: str) -> list[str]:
    """Two numbers may be equal by chance, so whatever has a digit is a blank from the start."""
    parts = _PARTS.findall(message.strip().partition("\n")[0].strip())[:_MOST_PARTS]
    return [BLANK if re.search("[0-9]", part) else part for part in parts]
