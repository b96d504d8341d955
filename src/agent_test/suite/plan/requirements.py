"""Matches scenarios to the passages of grounding documents, by the words that they share."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent_test.model.text import split_words
from agent_test.suite.records import PlannedScenario, RequirementLink

_COMMON = frozenset(
    split_words(
        "a an and any are as at be by can each for from has have in into is it its may must no "
        "not of on one only or shall should so than that the their them then they this to what "
        "when which will with user page show open app see expect click lead update agent test home"
    )
)
_HEADING = re.compile(r"#{1,6}\s+(.+?)[\s#]*$")
_LEAST_SHARED = 2
_NEAR_THE_BEST = 0.8
_MOST_TRACES = 2


@dataclass(frozen=True)
class Passage:
    trace: RequirementLink
    terms: frozenset[str]


def terms_of(text: str) -> frozenset[str]:
    stems = frozenset(_stem(each) for each in split_words(text) if not each.isdigit())
    return stems - _COMMON_STEMS


def wording_of(scenario: PlannedScenario) -> str:
    """Its title, and what it does after any steps that only lead there."""
    steps = scenario.recording.steps if scenario.recording else []
    used = [step.locator.name for step in steps if step.locator and not step.assertion]
    return " ".join([scenario.title, *used[-1:]])


def passages_in(kind: str, name: str, text: str, ids: Sequence[str]) -> Iterator[Passage]:
    """One for each of `ids`; in a document with none, one for each heading."""
    bodies: dict[str, str] = {}
    anchor = None
    for line in text.splitlines():
        heading = _HEADING.match(line)
        first = re.search(r"[A-Z][\w.-]*\w", line)
        if first and first[0] in ids:
            anchor, line = first[0], line[first.end() :]
        elif heading:
            anchor = None if ids else heading[1]
        if anchor:
            bodies[anchor] = f"{bodies.get(anchor, '')} {line}"
    for anchor, body in bodies.items():
        trace = RequirementLink.model_validate({"kind": kind, "ref": f"{name}#{anchor}"})
        yield Passage(trace, terms_of(body))


def trace(scenarios: Sequence[PlannedScenario], passages: Sequence[Passage]) -> None:
    """Adds traces to scenarios that have only their exploration's. Rare words weigh most."""
    spread = Counter(term for passage in passages for term in passage.terms)
    used = Counter(term for each in scenarios for term in terms_of(wording_of(each)))
    for scenario in scenarios:
        if any(each.kind != "exploration" for each in scenario.traces_to):
            continue
        terms, scores = terms_of(wording_of(scenario)), []
        # The page's name alone would tie every test of a page to any passage about it.
        own = terms - terms_of(scenario.title.partition(": ")[0]) or terms
        for passage in passages:
            shared = terms & passage.terms
            if len(shared) >= _LEAST_SHARED and shared & own and 2 * len(shared) >= len(terms):
                weight = sum(1 / math.sqrt(spread[term] * used[term]) for term in shared)
                scores.append((weight, passage.trace))
        scores.sort(key=lambda each: -each[0])
        near = [each for weight, each in scores if weight >= _NEAR_THE_BEST * scores[0][0]]
        scenario.traces_to[:0] = near[:_MOST_TRACES]


def _stem(word: str) -> str:
    stem = re.sub(r"(ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word)
    return stem if len(stem) > 2 else word


_COMMON_STEMS = frozenset(map(_stem, _COMMON))
