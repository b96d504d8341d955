"""Finds the verb of a label or a name, in any of the table's languages."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from agent_test.policy.lexicon import vocabulary
from agent_test.policy.lexicon.grammar import (
    INFINITIVES,
    PLAIN_FORM,
    SIDES,
    edges,
    is_unspaced,
    joined,
)
from agent_test.policy.lexicon.table import Grade, entries

Words = tuple[str, ...]

_DERIVED = re.compile(r"(un|re|de|dis|not)(\w{3,})")
_DELETES_SOMETHING = re.compile("(delete|remove)(?![drs])..")
_SHORTEST_RUN_TOGETHER = 7


@dataclass(frozen=True)
class Verb:
    """The verb that was found in a text. `text` is how it is spelled there."""

    english: str  # empty if only its ending shows that the word is a verb
    grade: Grade
    text: str


@cache
def listed(listing: str) -> frozenset[str]:
    return frozenset(entry.strip() for entry in listing.split(","))


@lru_cache(maxsize=8192)
def verb_in(words: Words, language: str) -> Verb | None:
    """Finds the verb, trying the page's language first, then English, then every other."""
    if not words:
        return None
    if words[0] in listed(vocabulary.RENEW):
        return Verb("renew", "verb", words[0])
    own = _translated(words, language) if language not in ("", "en") else None
    english = _english(words)
    if found := max(filter(None, (own, english)), key=lambda v: v.grade == "verb", default=None):
        return found if found.grade != "noun" else _last_in_english(words) or found
    return _last_in_english(words) or _foreign(words, language) or _by_ending(words, language)


def is_known(word: str) -> bool:
    """Whether any language has the word, or its singular."""
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return len(word) > 2 and any(form in each for each in entries().values() for form in forms)


def _english(words: Words) -> Verb | None:
    table, first = entries()["en"], words[0]
    pair = " ".join(words[:2])
    if pair != first and (pair in table or pair in listed(vocabulary.ALSO_COMMANDS)):
        return Verb(pair, table[pair].grade if pair in table else "mostly", pair)
    verb = _english_word(first)
    if verb and words[1:] and words[1] in listed(vocabulary.AFTER_A_VERB):
        return replace(verb, grade="verb")
    return verb


def _english_word(word: str) -> Verb | None:
    table = entries()["en"]
    grade = table[word].grade if word in table else None
    if word in listed(vocabulary.ALSO_COMMANDS) and grade != "verb":
        return Verb(word, "either" if grade or len(word) < 4 else "verb", word)
    if grade in (None, "thing") and word in listed(f"{vocabulary.VIEW},{vocabulary.OPEN_FORM}"):
        return Verb(word, "either", word)
    if grade:
        return None if grade == "thing" else Verb(word, grade, word)
    if is_known(word) or not word.isascii():
        return None
    if (derived := _DERIVED.fullmatch(word)) and (root := _english_word(derived[2])):
        is_sure = derived[1] == "un" or root.grade == "verb"
        return Verb(word, "verb" if is_sure else "either", word)
    return _run_together(word)


def _run_together(word: str) -> Verb | None:
    """Finds a verb at the start of `deleteuser` or `markread`, but not of `deleteditems`."""
    table = entries()["en"]
    if found := _DELETES_SOMETHING.match(word):
        return Verb(found[1], "verb", found[1])
    for size in range(min(len(word) - 2, 12), 2, -1):
        head, rest = word[:size], word[size:]
        is_verb = head in table and table[head].grade != "thing"
        if (is_verb or head == "del") and (rest in table or rest.removesuffix("s") in table):
            verb = _english_word(head)
            is_clear = rest == "up" or (len(rest) > 2 and len(word) >= _SHORTEST_RUN_TOGETHER)
            if verb and is_clear and (head in _in_labels() or head == "del"):
                return verb
    return None


@cache
def _in_labels() -> frozenset[str]:
    """The English verbs that apps were seen to use."""
    sure = (each for table in entries().values() for each in table.values() if each.grade == "verb")
    return frozenset(entry.english for entry in sure)


def _last_in_english(words: Words) -> Verb | None:
    """Finds a verb at the end, as in "Bulk approve". It is never sure: "Password reset"."""
    verb = _english_word(words[-1]) if len(words) in (2, 3) else None
    return replace(verb, grade="either") if verb and verb.grade in ("verb", "mostly") else None


def _translated(words: Words, language: str) -> Verb | None:
    table, text = entries()[language], joined(words)
    for side in SIDES[language]:
        for edge in edges(text, side):
            if entry := table.get(edge):
                if entry.english:
                    return Verb(entry.english, entry.grade, edge)
                break
    return None


def _foreign(words: Words, hinted: str) -> Verb | None:
    """Finds a verb of a language that the page does not declare, unless a likelier one has the
    word.
    """
    table = entries()
    found = [
        verb
        for language in SIDES
        if language != "en" and (verb := _translated(words, language))
        if verb.text not in table["en"] and verb.text not in table.get(hinted, ())
    ]
    votes = Counter(each.english for each in found)
    verb = max(
        found,
        key=lambda each: (len(each.text), votes[each.english], each.grade == "verb"),
        default=None,
    )
    if verb is None or is_unspaced(verb.text):
        return verb
    as_thing = sum(verb.text in each and not each[verb.text].english for each in table.values())
    is_doubtful = as_thing >= len(found) or len(verb.text) < 4
    return replace(verb, grade="either") if is_doubtful else verb


def _by_ending(words: Words, hinted: str) -> Verb | None:
    if PLAIN_FORM.fullmatch(words[-1]) and not is_known(words[-1]):
        return Verb("", "mostly", words[-1])
    # Where the language is not known, any word of another one may happen to fit an ending.
    for language in (hinted, *INFINITIVES) if hinted in INFINITIVES else INFINITIVES:
        word = words[0 if SIDES[language][0] == "first" else -1]
        if INFINITIVES[language].fullmatch(word) and not is_known(word):
            if language == hinted or language in ("ru", "uk"):
                return Verb("", "mostly", word)
            if hinted in ("", "en") and len(word) > 5:
                return Verb("", "either", word)
    return None
