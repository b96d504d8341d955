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
_MAX_TRACES = 2


@dataclass(frozen=True)
class DocumentPassage:
    """A requirement or a section of a document, and the stems of its words."""

    trace: RequirementLink
    terms: frozenset[str]


def terms_of(text: str) -> frozenset[str]:
    """The stems of its words, without numbers and common words."""
    stems = frozenset(_stem(each) for each in split_words(text) if not each.isdigit())
    return stems - _COMMON_STEMS


def scenario_text(scenario: PlannedScenario) -> str:
    """Its title, and the name of the last control that it uses."""
    steps = scenario.recording.steps if scenario.recording else []
    used = [step.locator.name for step in steps if step.locator and not step.assertion]
    return " ".join([scenario.title, *used[-1:]])


def passages_in(kind: str, name: str, text: str, ids: Sequence[str]) -> Iterator[DocumentPassage]:
    """Splits a document at each of `ids` or, if it has none, at each heading."""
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
        yield DocumentPassage(trace, terms_of(body))


def link_requirements(
    scenarios: Sequence[PlannedScenario], passages: Sequence[DocumentPassage]
) -> None:
    """Links each scenario that has no requirement yet to the passages most like it.

    Rare words weigh most.
    """
    spread = Counter(term for passage in passages for term in passage.terms)
    used = Counter(term for each in scenarios for term in terms_of(scenario_text(each)))
    for scenario in scenarios:
        if any(each.kind != "exploration" for each in scenario.traces_to):
            continue
        terms, scores = terms_of(scenario_text(scenario)), []
        # The page's name alone would tie every test of a page to any passage about it.
        own = terms - terms_of(scenario.title.partition(": ")[0]) or terms
        for passage in passages:
            shared = terms & passage.terms
            if len(shared) >= _LEAST_SHARED and shared & own and 2 * len(shared) >= len(terms):
                weight = sum(1 / math.sqrt(spread[term] * used[term]) for term in shared)
                scores.append((weight, passage.trace))
        scores.sort(key=lambda each: -each[0])
        near = [each for weight, each in scores if weight >= _NEAR_THE_BEST * scores[0][0]]
        scenario.traces_to[:0] = near[:_MAX_TRACES]


def _stem(word: str) -> str:
    stem = re.sub(r"(ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word)
    return stem if len(stem) > 2 else word


_COMMON_STEMS = frozenset(map(_stem, _COMMON))
