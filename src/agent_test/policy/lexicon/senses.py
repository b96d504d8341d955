"""Works out what a label or an identifier tells the app to do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from agent_test.model.text import split_words
from agent_test.policy.lexicon import vocabulary
from agent_test.policy.lexicon.grammar import NOUNS, is_unspaced, joined, language_of
from agent_test.policy.lexicon.labels import (
    is_destructive,
    label_words,
    only_changes_view,
    signs_in,
    signs_out,
    unaccented,
)
from agent_test.policy.lexicon.table import Grade, entries
from agent_test.policy.lexicon.verbs import Verb, Words, is_known, listed, verb_in

Sense = Literal["signs-out", "destroys", "commands", "opens-form", "views"]

_ALSO_NOUNS = ("wissen", "remover")  # in German and in English
_SIGN_OUT_VERBS = ("log out", "sign out", "log off")


@dataclass(frozen=True)
class Meaning:
    """What a text tells the app to do, with the verb that says so."""

    sense: Sense
    grade: Grade  # how surely its word is a verb
    verb: str  # in English; empty if that is not known
    objects: Words  # the other words

    @property
    def acts(self) -> bool:
        return self.sense in ("signs-out", "destroys", "commands")

    @property
    def is_sure(self) -> bool:
        return self.grade in ("verb", "mostly")

    def has_verb_in(self, listing: str) -> bool:
        """Whether its verb is in one of `vocabulary`'s lists."""
        return self.verb in listed(listing)


def sense_of(text: str, language: str = "") -> Sense | None:
    """What a label, or a name such as `increaseLikeCount`, tells the app to do.

    None if it only names a thing, or is unknown. `language` is the page's, and only a hint.
    """
    meaning = meaning_of(text, language)
    return meaning.sense if meaning and not meaning.has_verb_in(vocabulary.NEUTRAL) else None


@lru_cache(maxsize=8192)
def meaning_of(text: str, language: str = "") -> Meaning | None:
    """Returns the meaning of a text, or None. Icon names count where there is no other word."""
    words = label_words(text)
    if signs_out(text):
        return Meaning("signs-out", "verb", "sign out", ())
    if signs_in(text):
        return Meaning("opens-form", "verb", "sign in", ())
    verb = verb_in(words, language_of(language))
    if verb is None or verb.grade == "noun":
        return _without_verb(text, words, verb)
    objects = tuple(word for word in words if word not in verb.text.split())
    if is_unspaced(verb.text):  # about four characters make a word
        objects = tuple(re.findall(".{1,4}", joined(words).replace(verb.text, "")))
    return Meaning(_sense(verb, text, objects), verb.grade, verb.english, objects)


def _sense(verb: Verb, text: str, objects: Words) -> Sense:
    if verb.english in _SIGN_OUT_VERBS and verb.grade == "verb" and not objects:
        return "signs-out"
    if verb.english in listed(f"{vocabulary.VIEW},{vocabulary.NEUTRAL}") or only_changes_view(text):
        return "views"
    if verb.english in ("return", "skip") and listed(vocabulary.TO).intersection(objects[:1]):
        return "views"
    if verb.english == "add" and listed(vocabulary.TO).intersection(objects):
        return "commands"  # "Add to cart" asks for nothing more
    # "Edit refund reason" opens a form, but `commentDelete` does not.
    opens_form = verb.english in listed(vocabulary.OPEN_FORM)
    if opens_form and (verb.grade != "either" or not is_destructive(text)):
        return "opens-form"
    is_short_delete = verb.english in listed(vocabulary.SHORT_DELETE)
    if is_short_delete or is_destructive(verb.english) or is_destructive(text):
        return "destroys"
    # `issueList` and `releaseSearch` begin with a noun.
    if verb.grade == "either" and objects[-1:] in (("list",), ("search",), ("query",)):
        return "views"
    return "commands"


def _without_verb(text: str, words: Words, noun: Verb | None) -> Meaning | None:
    if is_destructive(text):
        return Meaning("destroys", "either", "", words)
    if listed(vocabulary.NEW).intersection((*words[:1], "".join(words)[:2] * (not text.isascii()))):
        return Meaning("opens-form", "either", "new", words[1:])
    if any(len(words) > 1 and cart in words for cart in listed(vocabulary.CARTS)):
        return Meaning("commands", "either", "add", ())
    if noun and noun.english in listed(vocabulary.VIEW):
        return Meaning("views", "either", noun.english, words[1:])
    return None


def may_command(text: str, language: str) -> bool:
    """Whether it is one word of the page's language that is neither known nor ends like a noun.

    The table has nearly every English verb, but only the common ones of other languages.
    """
    nouns, words = NOUNS.get(language_of(language)), label_words(text)
    if nouns is None or len(words) != 1 or not words[0].isalpha() or text.isupper():
        return False
    return not is_known(words[0]) and not nouns.fullmatch(words[0])


def saves(text: str) -> bool:
    """Whether it stores what a form holds: "Save changes", "Hinzufügen"."""
    meaning = meaning_of(text)
    return meaning is not None and meaning.has_verb_in(vocabulary.SAVE)


def creates(text: str) -> bool:
    """Whether any of its words speaks of a new record: `/items/new`, "Kunde anlegen"."""
    readings = filter(None, map(meaning_of, split_words(text)))
    return any(each.verb == "new" or each.has_verb_in(vocabulary.CREATE) for each in readings)


def deletes(text: str) -> bool:
    """Whether any of its words, or an icon that it names, takes a record away."""
    words = split_words(text)
    verbs = (each.verb for each in map(meaning_of, (text, *words)) if each)
    meanings = f"{vocabulary.DELETE},{vocabulary.REMOVE},{vocabulary.DESTRUCTIVE_ICONS},trash"
    return not listed(meanings).isdisjoint((*words, *verbs))


def erases(word: str) -> bool:
    """Whether a word means that something is lost, wherever in a name it stands."""
    verbs, meaning = listed(f"{vocabulary.ERASE},remove"), meaning_of(word)
    if meaning is None or word in verbs:
        return word in verbs
    is_listed = word in listed(vocabulary.REMOVE) and bool(meaning.verb) and len(word) > 3
    return (meaning.is_sure and meaning.verb in verbs) or (is_listed and word not in _ALSO_NOUNS)


def has_sign_out(words: Sequence[str]) -> bool:
    """Whether a name's words, which may be run together, sign out: `sign_out`, `endsession`."""
    runs = ("".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
    is_whole = " ".join(words) in listed(vocabulary.SIGN_OUT_WHOLE_NAMES)
    return is_whole or not _sign_out_names().isdisjoint(runs)


@cache
def _sign_out_names() -> frozenset[str]:
    names = {"".join(split_words(entry)) for entry in listed(vocabulary.SIGN_OUT)}
    return frozenset(names | set(map(unaccented, names)))


def action_pattern() -> str:
    """Returns a regular expression for the commonest actions that a URL names.

    It is for generated tests, which run without the table, and is valid in Python and JavaScript.
    Match it without regard to case.
    """
    listing = f"{vocabulary.DESTROY},{vocabulary.REMOVE},{vocabulary.END}"
    english = entries()["en"]
    verbs = sorted({"approve", "toggle", *(word for word in listed(listing) if word in english)})
    # A short verb is also part of other words: "ban" of "banner".
    words = [re.sub(" ", "[-_]?", verb) for verb in (*verbs, *_SIGN_OUT_VERBS) if len(verb) > 4]
    short = "|".join(verb for verb in verbs if len(verb) <= 4)
    return f"{'|'.join(words)}|(?<![a-z])(?:{short})(?![a-z])|_method="
