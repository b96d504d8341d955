"""Whole runs on real dev servers, started cold, with the output inside the app's own folder.

Each app has its faults beside sound controls of the same kinds, so one run shows both.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.config.config import Config
from agent_test.model.patterns import route_path
from agent_test.model.scope import Scope
from agent_test.model.steps import Step, navigate
from tests.site_kit import PATIENT, Run, run_on
from tests.stacks.kit import APPS, Server, npm_app, started

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing"),
]

LIMITS = PATIENT.model_copy(update={"examples_per_route": 1})
VITE = "vite --host 127.0.0.1 --port {port} --strictPort"
COMMANDS = {"next": "next dev --hostname 127.0.0.1", "vite-react": VITE}


@contextlib.contextmanager
def dev_server(app: str) -> Iterator[Server]:
    env = {"NEXT_TELEMETRY_DISABLED": "1"}
    with npm_app(APPS / app) as folder, started(COMMANDS[app], folder, env) as server:
        yield server


def assert_finds(run: Run, *planted: tuple[str, str, str]) -> None:
    """Each fault is its kind, its severity, and words of its title or detail."""
    found = [(f["kind"], f["severity"], f"{f['title']}\n{f['detail']}") for f in run.findings]
    for kind, severity, words in planted:
        matches = [each for each in found if each[:2] == (kind, severity) and words in each[2]]
        assert len(matches) == 1, f"{words}\n{run.report}"
    assert (len(found), run.findings_json["unconfirmed"]) == (len(planted), []), found


def place(app: str, file: str, code: str) -> str:
    lines = Path(APPS, app, file).read_text(encoding="utf-8").splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if code in line)}:"


def stopped(run: Run, route: str) -> set[str]:
    return {name for name, node in run.nodes(route).items() if node.outcome == "stopped"}


async def assert_edits_wait_for_a_load(visit, server: Server, path: str, file: str) -> None:
    """An open page keeps its code. The next load shows the edit, here one that does not build."""
    tab = await visit(server, path)
    source = server.folder / file
    code = source.read_text(encoding="utf-8")

    source.write_text(re.sub(r"(<h1.*?>)", r"\1Edited ", code), encoding="utf-8")
    other = await visit(server, path)
    assert "Edited" in other.snapshot.headings[0]
    await other.close()  # Vite keeps an error for a page that is loading only if no other listens
    assert not (await tab.perform(Step(action="wait", value="1"))).changed

    source.write_text(code.replace("const ", "const const ", 1), encoding="utf-8")
    await tab.perform(Step(action="wait", value="2"))
    seen = await tab.perform(navigate(server.url + path))
    symptoms = examine(Scene(seen, route_path, PATIENT))
    (broken,) = [each for each in symptoms if not each.lead and each.severity != "minor"]
    assert re.search(rf"{file}:\d+", broken.detail), broken.detail


async def test_a_next_app(visit):
    with dev_server("next") as server:
        run = await run_on(server.url, server.folder, limits=LIMITS)

        key_warning = ("console-error", "minor", 'unique "key" prop')
        assert_finds(
            run,
            key_warning,
            ("js-error", "major", place("next", "app/order-table.js", "throw")),
            ("http-5xx", "major", place("next", "app/reports/page.js", "throw")),
        )
        assert set(run.statuses) == {"/", "/orders/:id", "/reports", "/stock"}
        assert [route for route, its in run.statuses.items() if its == "untested"] == ["/stock"]
        assert "Save" in stopped(run, "/")
        assert "Mark as paid" in stopped(run, "/orders/:id")

        rule = run.routes["/stock"].stopped[0].rule
        assert re.fullmatch("[0-9a-f]{40,}", rule.action_id)
        assert rule.action_id in run.report
        config = Config(limits=LIMITS, allow=[rule])
        scope = Scope(routes=("/stock",))
        allowed = await run_on(
            server.url, server.folder / "again", config=config, scope=scope, workers=1
        )

        behind_the_action = place("next", "app/stock/page.js", "counted.reduce")
        assert_finds(allowed, key_warning, ("js-error", "major", behind_the_action))
        assert server.get("/api/writes") == []

        await assert_edits_wait_for_a_load(visit, server, "/reports", "app/reports/page.js")


@pytest.mark.usefixtures("without_widget_trials")  # checks/widgets/test_runs.py has those
async def test_a_vite_app(visit):
    app, file = "vite-react", "src/pages/Parts.jsx"
    with dev_server(app) as server:
        # Each first load makes Vite bundle more packages. A sweep that meets that in mid-step can
        # see a crash which does not recur.
        for path, heading in (("/", "Orders"), ("/parts", "Parts")):
            tab = await visit(server, path)
            assert tab.snapshot.headings == [heading]
            await tab.close()

        run = await run_on(server.url, server.folder, limits=LIMITS)

        assert_finds(
            run,
            ("console-error", "minor", 'unique "key" prop'),
            ("http-5xx", "major", "The tax table is locked"),
            ("js-error", "major", place(app, file, ".imperial")),
        )
        assert run.statuses == {"/": "partial", "/parts": "partial"}
        assert "Yes" in stopped(run, "/")
        assert run.nodes("/")["Paid"].outcome == run.nodes("/parts")["Kilos"].outcome == "exercised"
        assert server.get("/api/writes") == []

        await assert_edits_wait_for_a_load(visit, server, "/parts", file)
