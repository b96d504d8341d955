"""Whole runs on real dev servers, started cold, with the output inside the app's own folder."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.core.patterns import route_path
from agent_test.core.scope import Scope
from agent_test.core.steps import Step, navigate
from agent_test.store.config import Config
from tests.site_kit import PATIENT, Run, run_on
from tests.stacks.kit import APPS, Server, npm_app, started

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

VITE = "vite --host 127.0.0.1 --port {port} --strictPort"
COMMANDS = {"next": "next dev --hostname 127.0.0.1", "vite-react": VITE, "vite-vue": VITE}


@contextlib.contextmanager
def dev_server(app: str, *, faulty: bool) -> Iterator[Server]:
    flag = str(int(faulty))
    env = {"NEXT_PUBLIC_FAULTY": flag, "VITE_FAULTY": flag, "NEXT_TELEMETRY_DISABLED": "1"}
    with npm_app(APPS / app) as folder, started(COMMANDS[app], folder, env) as server:
        yield server


def bugs(run: Run) -> list[dict]:
    return [each for each in run.findings if each["kind"] != "accessibility"]


def assert_finds(run: Run, *planted: tuple[str, str, str]) -> None:
    """Each fault is its kind, its severity, and words of its title or detail."""
    found = [(f["kind"], f["severity"], f"{f['title']}\n{f['detail']}") for f in bugs(run)]
    for kind, severity, words in planted:
        matches = [each for each in found if each[:2] == (kind, severity) and words in each[2]]
        assert len(matches) == 1, f"{words}\n{run.report}"
    assert len(found) == len(planted), found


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
    assert "Edited" in (await visit(server, path)).snapshot.headings[0]
    assert not (await tab.perform(Step(action="wait", value="1"))).changed

    source.write_text(code.replace("const ", "const const ", 1), encoding="utf-8")
    await tab.perform(Step(action="wait", value="2"))
    seen = await tab.perform(navigate(server.url + path))
    (broken,) = [each for each in examine(Scene(seen, route_path, PATIENT)) if not each.lead]
    assert re.search(rf"{file}:\d+", broken.detail), broken.detail


async def test_a_sound_next_app(visit):
    with dev_server("next", faulty=False) as server:
        run = await run_on(server.url, server.folder)

        assert bugs(run) == run.findings_json["unconfirmed"] == []
        assert run.statuses == {
            **dict.fromkeys(("/", "/orders/:id", "/reports"), "pass"),
            "/stock": "untested",
        }
        assert "Save" in stopped(run, "/")
        assert "Mark as paid" in stopped(run, "/orders/:id")
        assert run.routes["/stock"].stopped[0].rule.action_id in run.report
        assert server.get("/api/writes") == []

        await assert_edits_wait_for_a_load(visit, server, "/reports", "app/reports/page.js")


async def test_a_faulty_next_app():
    with dev_server("next", faulty=True) as server:
        run = await run_on(server.url, server.folder)

        key_warning = ("console-error", "minor", 'unique "key" prop')
        assert_finds(
            run,
            key_warning,
            ("js-error", "major", place("next", "app/order-table.js", "throw")),
            ("http-5xx", "major", place("next", "app/reports/page.js", "throw")),
        )

        rule = run.routes["/stock"].stopped[0].rule
        assert re.fullmatch("[0-9a-f]{40,}", rule.action_id)
        config = Config(limits=PATIENT, allow=[rule])
        scope = Scope(routes=("/stock",))
        allowed = await run_on(server.url, server.folder / "again", config=config, scope=scope)

        behind_the_action = place("next", "app/stock/page.js", "counted.reduce")
        assert_finds(allowed, key_warning, ("js-error", "major", behind_the_action))
        assert server.get("/api/writes") == []


@pytest.mark.parametrize(
    ("app", "write", "deep", "file"),
    [
        ("vite-react", "Yes", "Ounces", "src/pages/Parts.jsx"),
        ("vite-vue", "OK", "Shackle 3", "src/Parts.vue"),
    ],
)
async def test_a_sound_vite_app(visit, app, write, deep, file):
    with dev_server(app, faulty=False) as server:
        run = await run_on(server.url, server.folder)

        assert bugs(run) == run.findings_json["unconfirmed"] == []
        assert run.statuses == {"/": "pass", "/parts": "pass"}
        assert write in stopped(run, "/")
        assert run.nodes("/")["Paid"].outcome == run.nodes("/parts")[deep].outcome == "exercised"
        assert server.get("/api/writes") == []

        await assert_edits_wait_for_a_load(visit, server, "/parts", file)


@pytest.mark.parametrize(
    ("app", "warning", "file", "code"),
    [
        ("vite-react", 'unique "key" prop', "src/pages/Parts.jsx", "units.imperial"),
        ("vite-vue", 'type check failed for prop "days"', "src/Parts.vue", "throw"),
    ],
)
async def test_a_faulty_vite_app(app, warning, file, code):
    with dev_server(app, faulty=True) as server:
        assert_finds(
            await run_on(server.url, server.folder),
            ("console-error", "minor", warning),
            ("http-5xx", "major", "The totals table is locked"),
            ("js-error", "major", place(app, file, code)),
        )
        assert server.get("/api/writes") == []
