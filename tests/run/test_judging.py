from pathlib import Path

import pytest

from agent_test.agents.browsing.record import RecordedStep, RecordedSymptom, SessionRecord
from agent_test.agents.jobs import ResultRejected
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.traffic import JudgedRequest
from agent_test.report.bug_report import render_bug_report
from agent_test.report.merging import merge_results
from agent_test.run.agents.judging import read_review, with_reviews, with_tester
from tests.fake_engine import URL, a_finding, a_result
from tests.plugin.scripted import finding

SHOTS = {name: f"monkey-test-screenshots/orders/{name}" for name in ("a.png", "09-agent.png")}
KNOWN = a_finding("/orders")


def click(name):
    return Step(action="click", locator=Locator(role="button", name=name))


@pytest.fixture
def record():
    steps = [navigate(URL), click("Stray"), navigate(URL), *map(click, ("Filter", "Sort", "Save"))]
    recorded = [RecordedStep(number=n, step=step, url=URL) for n, step in enumerate(steps, 1)]
    recorded[4].screenshots = [Path("09-agent.png")]
    recorded[5].stopped = [
        JudgedRequest(method="POST", url=f"{URL}save", category="write", reason="")
    ]
    return SessionRecord(steps=recorded, stopped=recorded[5].stopped, last_used=0)


def answer(*findings, **more):
    return {"summary": "Looked.", "checked": ["Sorting"], "findings": list(findings), **more}


@pytest.mark.parametrize("evidence", [{"steps": [5]}, {"screenshot": "/any/09-agent.png"}])
def test_a_finding_gets_every_recorded_step_since_its_page_was_opened(record, evidence):
    result = with_tester(
        a_result("/orders"), answer(finding("Unsorted", **evidence)), record, SHOTS
    )
    [found] = result.findings
    assert [step.target for step in found.steps] == [URL, 'button "Filter"', 'button "Sort"']
    assert (found.source, found.screenshot) == ("tester", SHOTS["09-agent.png"])
    assert (result.status, len(result.stopped)) == ("partial", 1)
    assert "Checked: Sorting" in render_bug_report(result, "orders")


@pytest.mark.parametrize(
    ("evidence", "problem"),
    [
        ({}, "no evidence"),
        ({"steps": []}, "no evidence"),
        ({"steps": [7]}, "numbered 1 to 6"),
        ({"steps": [5], "screenshot": "never.png"}, "no screenshot never.png"),
        ({"steps": [5, 6]}, "a request that we stopped"),
    ],
)
def test_a_finding_without_sound_evidence_is_refused(record, evidence, problem):
    with pytest.raises(ResultRejected, match=problem):
        with_tester(a_result("/orders"), answer(finding("Unsorted", **evidence)), record, SHOTS)


def test_a_tester_that_never_looked_is_refused():
    with pytest.raises(ResultRejected, match="not opened"):
        with_tester(a_result("/orders"), answer(), SessionRecord(last_used=0), SHOTS)


def test_an_error_that_the_sweep_knows_is_not_reported_twice(record):
    fields = KNOWN.model_dump(include=set(RecordedSymptom.model_fields))
    record.steps[4].symptoms = [RecordedSymptom(**fields, doubtful=False)]
    again = answer(finding("The server breaks", kind=KNOWN.kind, steps=[5]))
    assert with_tester(a_result("/", findings=[KNOWN]), again, record, SHOTS).findings == [KNOWN]
    confirmed = with_tester(a_result("/", unconfirmed=[KNOWN]), again, record, SHOTS)
    assert ([each.id for each in confirmed.findings], confirmed.unconfirmed) == ([KNOWN.id], [])


def test_slices_are_merged_without_duplicates_and_renumbered():
    def review(*claims):
        found = [finding(title, severity=how, screenshot="a.png") for title, how in claims]
        return read_review(result, answer(*found), SHOTS)

    result = a_result("/orders", findings=[KNOWN])
    slices = [
        review(("The Date column is cut off", "minor"), ("Logo overlaps menu", "minor")),
        review(("Date column cut off badly", "major"), ("The Total column is cut off", "minor")),
        review(("The page is unreadable", "critical")),
    ]
    report = render_bug_report(with_reviews(result, slices), "orders")
    assert [line[16:] for line in report.splitlines() if line.startswith("####")] == [
        "C1: The page is unreadable",
        "M1: Export fails",
        "M2: Date column cut off badly",
        "m1: Logo overlaps menu",
        "m2: The Total column is cut off",
    ]


def test_a_disputed_finding_stays_with_the_reason():
    result = a_result("/orders", findings=[KNOWN])
    disputes = [{"finding": KNOWN.id, "reason": "It downloads."}]
    result = with_reviews(result, [read_review(result, answer(disputes=disputes), SHOTS)])
    assert "**Disputed by a reviewer:** It downloads." in render_bug_report(result, "orders")
    [merged], _ = merge_results([a_result("/", findings=[a_finding("/")]), result])
    assert (merged.route, merged.dispute) == ("/", "It downloads.")


def test_a_reviewer_cites_only_its_own_pictures_and_real_findings():
    claim = answer(finding("X", screenshot="b.png"), disputes=[{"finding": "x", "reason": "y"}])
    with pytest.raises(ResultRejected) as refusal:
        read_review(a_result("/orders", findings=[KNOWN]), claim, SHOTS)
    assert "b.png is not one of your screenshots" in str(refusal.value)
    assert f"The ids are: {KNOWN.id}" in str(refusal.value)
