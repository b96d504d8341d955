"""What counts as a difference between two sights, with no browser."""

import pytest

from agent_test.compare.differences import differences, is_stopped_on_one_side
from agent_test.config.accepted import ACCEPTED_NAME, read_accepted
from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.sights import Call, Part, Sight
from agent_test.run.base import folders_of


def text(words, css="body > p", row=""):
    return Part("text", words, {}, css, "main p", "", "main", row, "", (0, 0, 10, 10))


def table(*rows):
    parts = [
        text(cell, f"table > tr({at}) > td({column})", f"table > tr({at})")
        for at, row in enumerate(rows)
        for column, cell in enumerate(row.split())
    ]
    return Sight("2026-03-09", parts=parts)


def aspects(before, after):
    return [each.aspect for each in differences(before, after, "/")]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Signed in at 09:41", "Signed in at 10:02", []),
        ("Due at 09:41", "Due at 10:41", ["number"]),  # another time zone
        ("Edited 3 minutes ago", "Edited 2 hours ago", []),
        ("4 items, edited 3 minutes ago", "5 items, edited 3 minutes ago", ["number"]),
        ("Took 3.2ms", "Took 11ms", []),
        ("Wait 30 s", "Wait 60 s", ["number"]),
        ("Node 7f3a9c21", "Node b04e11d7", []),
        ("/file?tok=2bab3f", "/file?tok=51accc", []),
        ("Order INV1001", "Order INV1002", ["number"]),
        ("Total 1234567", "Total 1234568", ["number"]),
        ("Monday, March 9, 2026", "Thursday, April 2, 2026", []),  # the days of the two plays
        ("Due March 20, 2026", "Due March 21, 2026", ["number"]),
        ("9 left", "2 left", ["number"]),
        ("Save", "Store", ["text"]),
    ],
)
def test_what_time_and_chance_explain_is_no_difference(before, after, expected):
    sights = Sight("2026-03-09", parts=[text(before)]), Sight("2026-04-02", parts=[text(after)])
    assert aspects(*sights) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (["Anchor 40 open", "Buoy 16 paid", "Cleat 7 open"], ["number"]),
        (["Anchor 40 open", "Cleat 7 open"], ["rows"]),
        (["Cleat 7 open", "Buoy 15 paid", "Anchor 40 open"], ["order"]),
        (["Anchor 40 open", "Fender 3 paid", "Cleat 7 open"], ["rows"]),
        (["Anchor 40", "Buoy 15", "Cleat 7"], ["text"] * 3),
    ],
)
def test_rows_are_told_by_their_records(after, expected):
    before = table("Anchor 40 open", "Buoy 15 paid", "Cleat 7 open")
    found = differences(before, table(*after), "/")
    assert [each.aspect for each in found] == expected
    assert len({each.causes[0] for each in found}) == 1


def test_a_null_or_an_empty_list_has_no_shape():
    def reply(**shape):
        paths = {"": "object"} | {f".{key.replace('_', '[].')}": e for key, e in shape.items()}
        return Sight("2026-03-09", calls=[Call("GET /api", "200", paths)])

    full = reply(owner="string", tags="list", tags_name="string")
    assert aspects(full, reply(owner="empty", tags="empty")) == []
    assert aspects(full, reply(owner="number", tags="empty")) == ["request-shape"]


def test_what_the_firewall_stops_on_one_side_is_not_compared():
    def sight(*statuses):
        return Sight("2026-03-09", calls=[Call("POST /find", each, {}) for each in statuses])

    assert is_stopped_on_one_side(sight("stopped"), sight("200"))
    assert is_stopped_on_one_side(Sight("2026-03-09", loaded=["POST /find"]), sight("stopped"))
    assert not is_stopped_on_one_side(sight("stopped"), sight())


def test_two_versions_may_lie_under_two_paths():
    assert folders_of("http://a/main/admin/", "http://a/pr-7/admin/") == ("/main/", "/pr-7/")
    assert folders_of("http://a/admin/", "http://b/admin") == ("/", "/")


def test_the_accepted_file_takes_bare_ids_and_names_a_wrong_one(tmp_path):
    config, file = Config(path=tmp_path / "config.yaml"), tmp_path / ACCEPTED_NAME
    file.write_text("accepted:\n- Change-3FA9C2D1\n- {id: change-00000000, title: 7}\n")
    assert read_accepted(config) == {"change-3fa9c2d1", "change-00000000"}
    file.write_text("accepted:\n- change-3fa9c2d1\n- 3fa9\n")
    with pytest.raises(BadInput, match=r"line 3.*change-3fa9c2d1"):
        read_accepted(config)
