"""Checks what testers and reviewers hand in against the evidence, and adds it to a route's result.

These are pure functions of a result that fits its schema. `screenshots` maps the name of each
picture that may be cited to its path from the output folder.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from agent_test.agents.browsing.record import RecordedStep, SessionRecord
from agent_test.agents.jobs import ResultRejected
from agent_test.config.files import now
from agent_test.model.findings import CITED_TEXT, SEVERITIES, Expectation, Finding, Kind, finding_id
from agent_test.model.results import AgentSummary, RouteResult
from agent_test.model.traffic import JudgedRequest
from agent_test.run.agents.briefs import tester_caption

Claim = Mapping[str, Any]

_FILLERS = frozenset({"a", "an", "the", "is", "are", "of", "in", "on", "at", "to", "and", "its"})


@dataclass(frozen=True)
class Review:
    """What the reviewer of one slice found."""

    summary: str
    findings: list[Finding]
    disputes: dict[str, str]  # the reason, by the finding's id


def with_tester(
    result: RouteResult, answer: Claim, record: SessionRecord, screenshots: Mapping[str, str]
) -> RouteResult:
    """Adds a tester's result to the route's. Raises ResultRejected if evidence is lacking."""
    if not record.steps:
        raise ResultRejected("You have not opened the page. Test it first, with the browser.")
    claims = answer["findings"]
    _refuse_if(
        f"findings[{index}]: {problem}"
        for index, claim in enumerate(claims)
        if (problem := _problem_in(claim, record, screenshots))
    )
    summary = AgentSummary(
        at=now(),
        summary=answer["summary"],
        checked=answer["checked"],
        not_checked=answer.get("not_checked", []),
        screenshots={
            path.name: _caption(record, step) for step in record.steps for path in step.screenshots
        },
    )
    found = [_tester_finding(claim, result, record, screenshots) for claim in claims]
    changes = {
        "tester": summary,
        "stopped": _joined(result.stopped, record.stopped),
        "posts_allowed": _joined(result.posts_allowed, record.posts_allowed),
    }
    return _with_findings(result, found).model_copy(update=changes)


def with_replays(result: RouteResult, replayed: Mapping[str, Finding | None]) -> RouteResult:
    """Moves the findings that did not recur on replay to `unconfirmed`.

    `replayed` has, by id, each finding as it recurred, or None if it did not.
    """
    findings = [each for found in result.findings if (each := replayed.get(found.id, found))]
    lost = [found for found in result.findings if replayed.get(found.id, found) is None]
    is_clean = result.status == "partial" and not any(each.counts for each in findings)
    changes = {
        "findings": findings,
        "unconfirmed": [*result.unconfirmed, *lost],
        "status": "pass" if is_clean else result.status,
    }
    return result.model_copy(update=changes)


def awaits_replay(finding: Finding) -> bool:
    return (
        finding.source == "tester" and bool(finding.steps) and not (finding.proof or finding.writes)
    )


def read_review(result: RouteResult, answer: Claim, screenshots: Mapping[str, str]) -> Review:
    """Reads a reviewer's result. Raises ResultRejected if it cites something unknown."""
    disputes, known = answer.get("disputes", []), [finding.id for finding in result.findings]
    problems = [
        f"findings[{index}]: {claim['screenshot']} is not one of your screenshots."
        for index, claim in enumerate(answer["findings"])
        if _cited(claim) not in screenshots
    ]
    problems += [
        f"disputes[{index}]: no finding has that id. The ids are: {', '.join(known) or 'none'}."
        for index, dispute in enumerate(disputes)
        if dispute["finding"] not in known
    ]
    _refuse_if(problems)
    url = result.urls[0] if result.urls else result.route
    return Review(
        answer["summary"],
        [_finding(c, "reviewer", result, url, screenshots[_cited(c)]) for c in answer["findings"]],
        {dispute["finding"]: dispute["reason"] for dispute in disputes},
    )


def with_reviews(result: RouteResult, reviews: Sequence[Review]) -> RouteResult:
    """Adds the reviews to the route's result, in order. A disputed finding stays, marked."""
    disputes = {id_: why for review in reviews for id_, why in review.disputes.items()}
    kept = [
        finding.model_copy(update={"dispute": disputes.get(finding.id, finding.dispute)})
        for finding in result.findings
    ]
    summary = " ".join(dict.fromkeys(review.summary for review in reviews))
    changes = {"findings": kept, "review": AgentSummary(at=now(), summary=summary)}
    found = [finding for review in reviews for finding in review.findings]
    return _with_findings(result.model_copy(update=changes), found)


def _refuse_if(problems: Iterable[str]) -> None:
    if listed := list(problems):
        raise ResultRejected(*listed)


def _cited(claim: Claim) -> str:
    """Returns the file name of the screenshot that a claim cites, by name or by path."""
    return PureWindowsPath(claim.get("screenshot") or "").name


def _problem_in(claim: Claim, record: SessionRecord, screenshots: Mapping[str, str]) -> str | None:
    if claim.get("screenshot") and _cited(claim) not in screenshots:
        return f"there is no screenshot {claim['screenshot']}. Cite one that a reply named."
    if max(claim.get("steps") or [0]) > len(record.steps):
        return f"your steps are numbered 1 to {len(record.steps)}. Cite the numbers in the replies."
    if not (claim.get("steps") or claim.get("screenshot")):
        return "it cites no evidence. Give `steps`, a `screenshot`, or both."
    if (shown := _showing_step(claim, record)) and shown.stopped:
        return (
            f"step {shown.number} sent a request that we stopped, so what followed is no bug of "
            "the app's. If the fault showed before that, cite the earlier step; otherwise move "
            "it to `not_checked`."
        )
    return None


def _showing_step(claim: Claim, record: SessionRecord) -> RecordedStep | None:
    if numbers := claim.get("steps"):
        return record.steps[int(max(numbers)) - 1]
    name = _cited(claim)
    return next((s for s in record.steps if name in (p.name for p in s.screenshots)), None)


def _tester_finding(
    claim: Claim, result: RouteResult, record: SessionRecord, screenshots: Mapping[str, str]
) -> Finding:
    picture = screenshots.get(_cited(claim))
    shown = _showing_step(claim, record)
    if shown is None:
        url = result.urls[0] if result.urls else record.steps[0].url
        return _finding(claim, "tester", result, url, picture)
    if picture is None and shown.screenshots:
        picture = screenshots.get(shown.screenshots[-1].name)
    finding = _finding(claim, "tester", result, shown.url, picture)
    # Steps between the cited ones may have mattered too, so none is left out.
    first = int(min(claim.get("steps") or [shown.number]))
    finding.steps = record.steps_to(first) + [s.step for s in record.steps[first : shown.number]]
    since_loading = record.steps[shown.number - len(finding.steps) : shown.number]
    finding.writes = any(each.wrote for each in since_loading)
    # What our own checks saw too has their id, which is the same on every route and run.
    if ours := next((s.id for s in shown.symptoms if s.kind == finding.kind), None):
        finding.id = ours
    elif cited := {k: text for k in ("shows", "lacks") if (text := (claim.get(k) or "").strip())}:
        finding.expectation = Expectation(rule=CITED_TEXT, given={**cited})
    return finding


def _finding(
    claim: Claim, source: str, result: RouteResult, url: str, screenshot: str | None
) -> Finding:
    return Finding.model_validate(
        {
            "id": _id_of(claim["kind"], result.route, claim["title"], claim["location"]),
            **{key: claim[key] for key in ("kind", "severity", "title", "expected", "location")},
            "source": source,
            "detail": claim["actual"],
            "route": result.route,
            "routes": [result.route],
            "url": url,
            "screenshot": screenshot,
        }
    )


def _id_of(kind: Kind, route: str, title: str, location: str) -> str:
    return finding_id(kind, f"{route} {' '.join(sorted(_words(title) | _words(location)))}")


def _with_findings(result: RouteResult, new: Sequence[Finding]) -> RouteResult:
    findings = list(result.findings)
    # Of duplicates, the most severe stays.
    for finding in sorted(new, key=lambda each: SEVERITIES.index(each.severity)):
        if not any(_is_same(finding, known) for known in findings):
            findings.append(finding)
    ids = {finding.id for finding in findings}
    has_bugs = any(finding.counts for finding in findings)
    changes = {
        "findings": findings,
        "unconfirmed": [each for each in result.unconfirmed if each.id not in ids],
        "status": "partial" if has_bugs and result.status == "pass" else result.status,
    }
    return result.model_copy(update=changes)


def _is_same(one: Finding, other: Finding) -> bool:
    """Whether two findings are the same bug.

    It is strict, as a duplicate costs a reader a moment, whereas a wrong merge hides a bug.
    """
    places = [_words((each.model_extra or {}).get("location", "")) for each in (one, other)]
    titles = [_words(each.title) for each in (one, other)]
    return one.id == other.id or (_nested(*titles) and (_nested(*places) or not all(places)))


def _nested(one: set[str], other: set[str]) -> bool:
    """Whether one wording only adds a little to the other."""
    less, more = sorted((one, other), key=len)
    return less <= more and 2 * len(less) >= len(more)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - _FILLERS


def _caption(record: SessionRecord, step: RecordedStep) -> str:
    steps = record.steps_to(step.number)
    stopped = any(each.stopped for each in record.steps[step.number - len(steps) : step.number])
    return tester_caption([each.describe() for each in steps], stopped=stopped)


def _joined(known: Sequence[JudgedRequest], more: Sequence[JudgedRequest]) -> list[JudgedRequest]:
    requests = {(each.method, each.url, each.operation): each.model_copy() for each in known}
    for each in more:
        key = (each.method, each.url, each.operation)
        count = each.count + (requests[key].count if key in requests else 0)
        requests[key] = each.model_copy(update={"count": count})
    return list(requests.values())
