import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.model.slugs import slug_for

AWKWARD = ["/", "_", "-", ".", "..", ":", "a", "A", "con", "findings", "FINAL-REPORT", "-bugs", "é"]
ROUTES = st.one_of(st.text(), st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join))


@pytest.mark.parametrize(
    ("route", "slug"),
    [
        ("/", "root"),
        ("/orders/:id", "orders_id"),
        ("/#/reports", "reports"),
        ("/user-groups/index.html", "user-groups_index-html"),
        ("/../../etc", "etc"),
    ],
)
def test_a_slug_reads_like_its_route(route, slug):
    assert slug_for(route) == slug


@pytest.mark.parametrize("route", ["/CON", "/lpt1", "/findings", "/x-bugs", "/订单", "/a" * 99])
def test_an_awkward_route_gets_a_digest(route):
    assert re.fullmatch(r"[\w-]{1,53}-[0-9a-f]{6}", slug_for(route), re.ASCII)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(ROUTES, unique=True, max_size=12))
def test_no_two_files_of_a_run_share_a_name(routes):
    taken, files = set(), ["findings.json", "final-report.md"]
    for route in routes:
        slug = slug_for(f"/{route}", taken).lower()
        assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", slug)
        taken.add(slug)
        files += [f"{slug}.json", f"{slug}-bugs.md"]
    assert len(set(files)) == len(files)
