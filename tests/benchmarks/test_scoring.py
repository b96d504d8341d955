"""How the side-by-side benchmark counts. A wrong count would flatter one contender."""

import json

import pytest

from benchmarks.contenders.scoring import Outcome, Sighting, digest_of, used_controls, write_in

SORTING, CHART = ("http-5xx", "sort=total"), ("console-error", "Unsupported chart")


def scored(*sightings):
    outcome = Outcome(seconds=10, peak_bytes=0, controls=0)
    outcome.score(sightings, [SORTING, CHART])
    return outcome


def node(label, type="button", outcome="exercised", children=()):
    fields = {"label": label, "type": type, "outcome": outcome, "children": list(children)}
    return fields | {"action_result": "state_changed"}


def test_our_finding_must_name_the_kind_of_bug_and_a_peers_need_not():
    ours = scored(Sighting("It is empty", "/orders?sort=total", "blank-page"))
    peers = scored(Sighting("It is empty", "/orders?sort=total"))
    assert (ours.found, len(ours.false)) == ([], 1)
    assert (peers.found, peers.missed, peers.false) == (["sort=total"], ["Unsupported chart"], [])


def test_a_bug_and_a_peers_false_message_each_count_once():
    outcome = scored(
        *(Sighting("Unsupported chart", f"/products/{number}") for number in (1, 2)),
        *(Sighting(f"404 /orders/{number}", f"/orders/{number}") for number in (1, 2)),
        Sighting("Something else", "/orders/1"),
    )
    assert (len(outcome.found), len(outcome.false)) == (1, 2)


def test_only_distinct_controls_that_were_used_count():
    tree = [
        node("Status: Paid", "filter"),
        node("Status: Open", "filter"),
        node("Status and City", "filter_pair"),
        node("Hidden", outcome="unreachable"),
        node("Close"),
        node("More", children=[node("Close"), node("Close")]),
    ]
    distinct = {("", "Status"), ("", "Close"), ("", "More"), ("More", "Close")}
    assert set(used_controls(tree)) == distinct


@pytest.mark.parametrize(
    ("method", "path", "body", "write"),
    [
        ("GET", "/orders", "", None),
        ("POST", "/admin/login/", "username=a", None),
        ("POST", "/admin/shop/tag/add/", "name=a", "POST /admin/shop/tag/add/"),
        ("DELETE", "/api/messages/7", "[1]", "DELETE /api/messages/#"),
        ("POST", "/graphql", json.dumps({"query": "query Runs { mutationCount }"}), None),
        (
            "POST",
            "/graphql",
            json.dumps({"query": "fragment F on A { b }\nmutation C { c }"}),
            "mutation C",
        ),
    ],
)
def test_what_is_a_write(method, path, body, write):
    assert write_in(method, path, body.encode()) == write


def test_the_digest_changes_with_the_app_and_not_with_the_checkout(tmp_path):
    (tmp_path / "app.py").write_bytes(b"a\nb\n")
    frozen = digest_of(tmp_path)
    (tmp_path / "app.py").write_bytes(b"a\r\nb\r\n")
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__" / "app.pyc").touch()
    assert digest_of(tmp_path) == frozen
    (tmp_path / "app.py").write_bytes(b"a\nc\n")
    assert digest_of(tmp_path) != frozen
