"""What a control's label, title or icon says that it does."""

import re
import unicodedata
from functools import lru_cache

from agent_test.model.text import split_words
from agent_test.policy.lexicon import vocabulary

_LONGEST_TEXT = 600
# Scripts that join words or their endings, so that an entry is looked for inside the text.
_JOINED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_GAP_IN_JOINED = re.compile(f"(?<=[{_JOINED}]) (?=[{_JOINED}])")
_ICON_HINT = re.compile(
    r"^#?(?:fa[srlbd]?|bi|mdi|lucide|feather|tabler|octicon|ti|ri|pi|ph|bxs?|la[sr]?|ion|btn|svg)"
    r"(?:$|[-_:])|(?i:icon)|^Mui[A-Z]|^[\U0001f300-\U0001f6ff]\ufe0f?$"
)


def _spaced(text: str) -> str:
    return _GAP_IN_JOINED.sub("", " ".join(split_words(text)))


def unaccented(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).replace("ł", "l")


class _Phrases:
    """A list of phrases, compiled for matching.

    Entries match with or without their accents. The text keeps its own: "archivé" is no verb.
    """

    def __init__(self, listing: str) -> None:
        entries = {_spaced(entry) for entry in listing.split(",")}
        self.entries = frozenset(entries | {unaccented(entry) for entry in entries})
        joined = {entry for entry in self.entries if re.match(f"[{_JOINED}]", entry)}
        letter = f"[^ {_JOINED}]"
        self.pattern = re.compile(
            f"(?<!{letter})(?:{_either(self.entries - joined)})(?!{letter})|{_either(joined)}"
        )

    def within(self, text: str) -> bool:
        return self.pattern.search(text) is not None


def _either(entries: frozenset[str] | set[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=len, reverse=True))) or "(?!)"


# Compiled on first use, so that commands which never read a label start quickly.
_phrases = lru_cache(maxsize=None)(_Phrases)


def _has(listing: str, text: str) -> bool:
    return _phrases(listing).within(text)


def _starts(listing: str, text: str) -> bool:
    return _phrases(listing).pattern.match(text) is not None


def _is(listing: str, text: str) -> bool:
    return text in _phrases(listing).entries


@lru_cache(maxsize=4096)
def _label_and_icons(text: str) -> tuple[str, str]:
    label: list[str] = []
    icons: list[str] = []
    for token in text[:_LONGEST_TEXT].split():
        (icons if _ICON_HINT.search(token) else label).append(token)
    return _spaced(" ".join(label)), _spaced(" ".join(icons))


def label_words(text: str) -> tuple[str, ...]:
    """The words of a label or, if it has none, of its icons' names; none of a question."""
    label, icons = _label_and_icons(text)
    if _starts(vocabulary.QUESTIONS, label):
        return ()
    return tuple(label.split() or (word for word in icons.split() if not _ICON_HINT.search(word)))


def is_icon(text: str) -> bool:
    return not _label_and_icons(text)[0] or is_command_icon(text)


def is_command_icon(text: str) -> bool:
    """Whether it is a tick, a heart or a thumb, as a character or by its name."""
    bare = text.strip(" \ufe0f0123456789()")
    label, icons = _label_and_icons(bare)
    is_sign = bare in vocabulary.COMMAND_SIGNS.split()
    return is_sign or _is(vocabulary.COMMAND_ICONS, label) or _has(vocabulary.COMMAND_ICONS, icons)


def only_changes_view(text: str) -> bool:
    """Whether it is said of a filter, a search or a selection: "Clear filters", "Apply sorting"."""
    label = _label_and_icons(text)[0]
    is_kept = _has(vocabulary.KEEP, label) or is_destructive(text)
    return len(label.split()) <= 3 and _has(vocabulary.VIEW_PARTS, label) and not is_kept


def _near(verbs: str, things: str, text: str) -> list[bool]:
    """For each verb in the text, whether a thing is in the two words before or three after it."""
    return [
        _has(things, " ".join(text[: verb.start()].split()[-2:] + text[verb.end() :].split()[:3]))
        for verb in _phrases(verbs).pattern.finditer(text)
    ]


def _without_look_alikes(text: str) -> str:
    return _phrases(vocabulary.LOOK_ALIKES).pattern.sub("_", text)


@lru_cache(maxsize=4096)
def is_destructive(text: str) -> bool:
    """Whether a label, with any icon names after it, promises to destroy, end or pay."""
    label, icons = _label_and_icons(text)
    if _starts(vocabulary.QUESTIONS, label):
        return False
    cleaned = _without_look_alikes(label)
    of_the_view = _has(vocabulary.VIEW_PARTS, label) and "saved" not in label.split()
    if _has(vocabulary.DESTROY, cleaned):
        return True
    if _has(vocabulary.REMOVE, cleaned):
        return not (of_the_view and all(_near(vocabulary.REMOVE, vocabulary.VIEW_PARTS, cleaned)))
    if not of_the_view and any(_near(vocabulary.END, vocabulary.STORED_THINGS, cleaned)):
        return True
    if cleaned != label or of_the_view or _is(vocabulary.DISMISS, label):
        return False  # the label is plainly harmless, whatever its icon
    shown = _without_look_alikes(icons)
    return (
        _has(vocabulary.DESTROY, shown)
        or (_has(vocabulary.REMOVE, shown) and not _has(vocabulary.VIEW_PARTS, shown))
        or _has(vocabulary.DESTRUCTIVE_ICONS, shown)
        or _is(vocabulary.DESTRUCTIVE_ICONS, label)
        or "🗑" in label
    )


@lru_cache(maxsize=4096)
def signs_out(text: str) -> bool:
    label, icons = _label_and_icons(text)
    if _starts(vocabulary.QUESTIONS, label):
        return False
    if _has(vocabulary.SIGN_OUT, f"{label} _ {icons}") or _is(vocabulary.SIGN_OUT_ALONE, label):
        return True
    # These icons also stand for "export" and "open", so a label overrules them.
    if label:
        return _is(vocabulary.SIGN_OUT_ICONS, label)
    return _has(vocabulary.SIGN_OUT_ICONS, icons)


@lru_cache(maxsize=4096)
def changes_session(text: str) -> bool:
    """Whether it changes every page of the sign-in: language, theme or workspace."""
    label, icons = _label_and_icons(text)
    # A language may come with a flag or a region: "English (US)".
    bare = _label_and_icons(re.sub(r"\(.{0,40}?\)", " ", text[:_LONGEST_TEXT]))[0]
    return (
        (len(label.split()) <= 8 and _has(vocabulary.SESSION_WIDE, f"{label} _ {icons}"))
        or _is(vocabulary.SESSION_WIDE_ALONE, bare)
        or any(_near(vocabulary.SWITCH, vocabulary.SWITCHED_THINGS, label))
        or (not label and _has(vocabulary.SESSION_WIDE_ICONS, icons))
    )


def advances(text: str) -> bool:
    """Whether it takes a form or a wizard forward."""
    label = _label_and_icons(text)[0]
    words = label.split()
    if not 0 < len(words) <= 5:
        return False
    # German, Dutch, Turkish and Japanese put the verb last.
    ends = len(words) <= 3 and _has(vocabulary.ADVANCE, words[-1])
    return ends or _starts(vocabulary.ADVANCE, label)


def dismisses(text: str) -> bool:
    """Whether the whole label only closes or declines."""
    label, icons = _label_and_icons(text)
    if not label:
        return _has(vocabulary.DISMISS_ICONS, icons) and not is_destructive(text)
    # A close button often has both a cross and a hidden label.
    return _is(vocabulary.DISMISS, label) or all(
        _is(vocabulary.DISMISS, word) for word in label.split()
    )


def signs_in(text: str) -> bool:
    """Whether it signs in, by any means: "Sign in with Google" does, "Login history" does not."""
    label = re.sub("^(?:jetzt|please|continue to|go to) ", "", _label_and_icons(text)[0])
    found = _phrases(vocabulary.SIGN_IN).pattern.match(label)
    if found is None:
        return False
    rest = label[found.end() :].split()
    return not rest or _is(vocabulary.SIGN_IN_SEQUELS, rest[0]) or _is(vocabulary.SIGN_IN, rest[0])
