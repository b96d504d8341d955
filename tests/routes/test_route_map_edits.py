import pytest

from agent_test.model.errors import BadInput
from agent_test.model.routes import Discovery, Route
from agent_test.model.scope import Scope
from tests.fake_engine import ALL, FakeEngine
from tests.run_folder import RunFolder

LOGOUT = "| /logout | signs out |\n"


@pytest.fixture
def out(tmp_path):
    """A run whose routes are all still pending."""
    folder = RunFolder(tmp_path)
    folder.run(FakeEngine(cap=0), yes=True)
    return folder


def swept_now_and_anew(out):
    """What a resume tests, after making sure that a re-test and a new run agree."""
    runs = [{}, {"retest": ("all",)}, {"yes": True}]
    engines = [FakeEngine() for _ in runs]
    for engine, flags in zip(engines, runs, strict=True):
        out.run(engine, **flags)
    assert {frozenset(engine.paths) for engine in engines} == {frozenset(engines[0].paths)}
    return engines[0].paths


def test_a_damaged_map_is_an_error_and_its_exclusions_are_not_passed_over(out, tmp_path):
    (tmp_path / "ROUTE_MAP.md").write_text(out.route_map + "\0", encoding="utf-8")
    with pytest.raises(BadInput, match="not a text file"):
        out.run(FakeEngine())


def test_the_map_has_the_layout_of_the_original(out):
    for text in (
        "# Route Map\n",
        "Total: 4 testable routes.\n> Generated: 20",
        "| # | Route | Page Type | Parent | Known Actions | Status |\n",
        "| 2 | /orders | list | - | export | pending |\n",
        "## Excluded Routes (not testable)\n\n| Route | Reason |\n",
        "### Category 2: Orders (2)\n\n- /orders\n- /orders/:id\n",
    ):
        assert text in out.route_map


@pytest.mark.parametrize("replacement", ["", "<!-- {} -->\n", "| 4 | ~~/settings~~ | tool |\n"])
def test_a_removed_row_stays_out(out, replacement):
    row = out.row("/settings")
    out.edit_map(row, replacement.format(row.strip()))
    assert swept_now_and_anew(out) == ALL[:3]
    assert "| /settings | excluded: removed from the route map |" in out.report


def test_a_removed_row_comes_back_when_it_is_named(out):
    out.edit_map(out.row("/settings"), "")
    out.run(engine := FakeEngine(), scope=Scope(routes=("/settings",)))
    assert engine.paths == ["/settings"]


@pytest.mark.parametrize(
    "added",
    [
        "| 5 | /help | tool | - | - | pending |",
        "| /help |",
        "|  | `/help` |",
        "\n| 9 | help | | | | |",
        "5 | http://localhost:3000/help | tool",
        "- /help",
    ],
)
def test_an_added_row_is_tested_until_it_is_removed(out, added):
    out.edit_map(out.row("/settings"), f"{out.row('/settings')}{added}\n")
    assert swept_now_and_anew(out) == [*ALL, "/help"]
    rows = out.route_map.splitlines(keepends=True)
    out.edit_map(next(row for row in rows if row.startswith("| 5 |")), "")
    out.run(engine := FakeEngine(), retest=("all",))
    assert sorted(engine.paths) == ALL


@pytest.mark.parametrize(
    ("exclusion", "expected"),
    [
        ("| /orders | too slow |", ["/", "/orders/:id", "/settings"]),
        ("| 2 | /orders | list | - | export | pending |", ["/", "/orders/:id", "/settings"]),
        ("| /orders* | too slow |", ["/", "/settings"]),
        ("- /orders/* too slow", ["/", "/orders", "/settings"]),
    ],
)
def test_an_excluded_route_is_not_tested(out, exclusion, expected):
    out.edit_map(LOGOUT, f"{LOGOUT}{exclusion}\n")
    assert swept_now_and_anew(out) == expected
    with pytest.raises(BadInput, match="excluded"):
        out.run(FakeEngine(), scope=Scope(routes=tuple(set(ALL) - set(expected))))


def test_the_status_skip_keeps_a_route_out(out):
    out.edit_map("export | pending", "export | skip")
    assert "/orders" not in swept_now_and_anew(out)


def test_a_new_category_holds(out):
    out.edit_map("- /settings\n", "")
    out.edit_map("### Category 1", "### Smoke\n- /settings\n- /help (new)\n\n### Category 1")
    out.run(engine := FakeEngine(), scope=Scope(categories=("smoke",)))
    assert engine.paths == ["/settings", "/help"]
    assert "### Category 1: Smoke (2)\n\n- /settings\n- /help (new)\n" in out.route_map


def test_notes_and_extra_columns_survive(out):
    notes = {
        "## Route Registry\n": "Ask Kim first.\n\n## Route Registry\n\nSorted by risk.\n",
        "## Excluded": "| Team | Chat |\n|---|---|\n| Web | /web |\n\n## Excluded",
        "- /orders\n": "- /orders — flaky on Mondays\n",
        "- /settings\n": "- /settings\n\n## Mine\n\n```\n## Route Registry\n| /no |\n```\n",
        "Status |\n": "Status | Owner |\n",
    }
    for old, new in notes.items():
        out.edit_map(old, new)
    out.edit_map("export | pending |", "export | pending | Kim |")
    assert swept_now_and_anew(out) == ALL
    assert all(new in out.route_map for new in notes.values())
    assert out.row("/orders").endswith("| pass | Kim |\n")


def test_edits_made_during_the_sweep_hold(out):
    def edit(route, run_store):
        if route == "/":
            out.edit_map(out.row("/settings"), "\nBack soon.\n")
            run_store.join(Discovery(routes=[Route(path="/help")]))

    assert out.run(engine := FakeEngine(on_route=edit)).ending == "done"
    assert engine.paths == [*ALL[:3], "/help"]
    assert "Back soon." in out.route_map


def test_a_route_that_left_the_app_is_not_tested_by_a_new_run(out):
    out.run(FakeEngine())
    engine = FakeEngine()
    engine.app.routes.pop()
    out.run(engine, yes=True)
    assert engine.paths == ALL[:3]
    assert "not found" in out.row("/settings")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_saved_on_windows_is_still_ours(out, encoding):
    text = out.route_map.replace(out.row("/settings"), "").replace("\n", "\r\n")
    out.map_file.write_bytes(text.encode(encoding))
    assert swept_now_and_anew(out) == ALL[:3]


def test_a_row_without_a_route_is_named_by_its_line(out):
    out.edit_map("| /settings |", "| the settings page |")
    with pytest.raises(BadInput, match=r"line 14 names no route"):
        out.run(FakeEngine())


def test_odd_paths_round_trip(tmp_path):
    paths = ["/a|b", "/files/my report", "/#/x_y_", "/[id]/<b>", "/订单", "/a*b", "/x\\y", "/a~~b"]
    site = Discovery(routes=[Route(path=path, category="A | *B* (2)") for path in paths])
    out = RunFolder(tmp_path)
    out.run(FakeEngine(app=site, cap=0), yes=True)
    out.run(engine := FakeEngine())
    assert engine.swept == site.routes


def test_a_foreign_map_is_left_alone(tmp_path):
    out = RunFolder(tmp_path)
    out.map_file.write_text("# Route Map\n\nOur bus lines.\n")
    for _ in range(2):
        out.run(FakeEngine(), yes=True)
        assert out.said("ROUTE_MAP.agent-test.md")
    assert out.route_map == "# Route Map\n\nOur bus lines.\n"
    assert "/orders/:id" in (tmp_path / "ROUTE_MAP.agent-test.md").read_text(encoding="utf-8")
