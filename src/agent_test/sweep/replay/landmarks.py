"""Recognises a page after its code has changed, by its headline, words and controls."""

import re

from agent_test.model.fingerprints import headline
from agent_test.model.page import Snapshot
from agent_test.model.proof import Landmarks

_MAX_CONTROLS = 20
_MAX_WORDS = 30


def landmarks_of(page: Snapshot) -> Landmarks:
    text = " ".join(page.text.split()[:_MAX_WORDS])
    return Landmarks(headline=headline(page), text=text, controls=_own_names(page)[:_MAX_CONTROLS])


def has_kept(page: Snapshot, landmarks: Landmarks) -> bool:
    """Whether it still has one of the controls, or most of the words."""
    words = _words(landmarks.text)
    has_words = 2 * len(words & _words(page.text)) > len(words)
    return has_words or not set(landmarks.controls).isdisjoint(_own_names(page))


def has_lost(page: Snapshot, landmarks: Landmarks) -> bool:
    """Whether more has changed than its data."""
    is_barer = 2 * len(_own_names(page)) < len(landmarks.controls)
    is_renamed = landmarks.headline not in ("", headline(page))
    return (is_barer or is_renamed) and not has_kept(page, landmarks)


def _own_names(page: Snapshot) -> list[str]:
    """The names of its controls, without navigation and links: an outage page may keep those."""
    own = (each for each in page.controls if not (each.shared or each.href))
    return list(dict.fromkeys(each.name for each in own if each.name))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", text))
