"""A run that the original agent-test began."""

import json

import pytest

from agent_test.run.status import read_status
from tests.fake_engine import FakeEngine
from tests.run_folder import RunFolder

ROUTE_MAP = """\
# Route Map

> Found in the router. Total: 4 testable routes.
> Generated: 2025-03-01T09:00:00Z
> Source: Strategy A

## Route Registry

| # | Route | Page Type | Parent | Known Actions | Status |
|---|-------|-----------|--------|---------------|--------|
| 1 | /shop/list | list | /shop | create,edit | pending |
| 2 | /orders | list | — | — | pending |
| 3 | /orders/:id | detail | /orders | edit | pending |
| 4 | /settings | settings | — | — | pending |

## Route Categories

### Category 1: Sales (3)
- /shop/list
- /orders
- /orders/:id
"""
BUGS = """\
# Bug Report: /shop/list

### Major

#### BUG-shop_list-M1: Create does nothing
- **Severity:** major
- **Source:** tester-reported

### Minor

#### BUG-shop_list-m1: The header is cut off
- **Severity:** Minor
- **Location:** Header
- **Screenshot:** `01-table-page.png`
- **Source:** reviewer-found
"""


def completed(route, slug, review):
    return {
        "route": route,
        "tested_at": "2025-03-01T10:00:00Z",
        "status": "partial",
        "bugs_count": 1,
        "operations_count": {"total": 2, "passed": 1, "failed": 1, "disabled": 0},
        "screenshots_dir": f"monkey-test-screenshots/{slug}/",
        "report_file": f"monkey-test-reports/{slug}.json",
        "summary": "One bug.",
        "review_status": review,
        "bug_report_file": None,
        "ticket": "QA-7",
    }


@pytest.fixture
def out(tmp_path):
    out = RunFolder(tmp_path)
    out.reports.mkdir()
    out.map_file.write_text(ROUTE_MAP, encoding="utf-8")
    (out.reports / "shop_list-bugs.md").write_text(BUGS)
    reviewed = completed("/shop/list", "shop_list", "review_complete")
    reviewed["bug_report_file"] = "monkey-test-reports/shop_list-bugs.md"
    for route, slug, severity in (("/shop/list", "shop_list", "major"), ("/orders", "orders", 1)):
        report = {
            "route": route,
            "status": "partial",
            "page_info": {"title": "Shop", "row_count": "many"},
            "action_tree": {"toolbar": [{"label": "More", "children": [{"label": "Create"}]}]},
            "bugs": [{"severity": severity, "description": "Create does nothing"}],
        }
        (out.reports / f"{slug}.json").write_text(json.dumps(report))
    failure = {"failed_at": "2025-03-01T10:05:00Z", "error": "timeout", "last_error": "timeout"}
    state = {
        "meta": {"project": "shop", "base_url": "http://localhost:3000", "team": "web"},
        "completed": [reviewed, completed("/orders", "orders", "review_pending")],
        "failed": [{"route": "/settings", "retry_count": 2, **failure}],
        "pending": ["/orders/:id"],
        "notes": ["keep me"],
    }
    out.state_file.write_text(json.dumps(state))
    return out


@pytest.mark.parametrize("flags", [{}, {"yes": True}])
def test_it_resumes_and_its_bugs_are_counted(out, flags):
    summary = out.run(engine := FakeEngine(), url=None, **flags)
    assert [(r.path, r.category, r.examples) for r in engine.swept] == [
        ("/orders/:id", "Sales", ["/orders/7"])
    ]
    assert summary.by_severity == {"critical": 0, "major": 2, "minor": 1}
    assert read_status(out.root)["findings"]["total"] == 3
    assert "| Exercised | 5 |" in out.report


def test_its_files_and_unknown_keys_are_kept(out):
    out.run(FakeEngine())
    state = out.state
    assert (state["notes"], state["meta"]["team"]) == (["keep me"], "web")
    assert state["completed"][0]["ticket"] == "QA-7"
    assert state["failed"][0]["retry_count"] == 2
    assert out.route_map == ROUTE_MAP
    assert (out.reports / "shop_list-bugs.md").read_text() == BUGS


def test_status_reads_it_as_it_is(out):
    status = read_status(out.root)
    assert (status["phase"], status["tested"], status["findings"]["total"]) == ("testing", 2, 2)


def test_a_damaged_state_is_rebuilt_from_its_map_and_reports(out):
    out.state_file.write_text("{")
    summary = out.run(engine := FakeEngine())
    assert (engine.paths, len(summary.findings)) == (["/orders/:id", "/settings"], 3)


def test_its_routes_lie_under_its_base_url_and_may_hold_a_query(out):
    state = out.state
    state["meta"]["base_url"] += "/admin"
    state["pending"] = ["/users?tab=2"]
    out.state_file.write_text(json.dumps(state))
    out.run(FakeEngine(cap=0), url=None)
    out.run(engine := FakeEngine(), url=None)
    assert [(r.path, r.examples) for r in engine.swept] == [
        ("/users?tab=2", ["/admin/users?tab=2"])
    ]
