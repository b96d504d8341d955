"""Right clicks, drags, points, samples, the history and the window, wherever steps are played."""

import asyncio
from pathlib import Path

import pytest

from agent_test.codegen.finding_test import render_test
from agent_test.model.errors import BadInput
from agent_test.model.findings import CITED_TEXT, Expectation, Finding
from agent_test.model.proof import Proof
from agent_test.model.steps import Locator, Step, navigate
from tests.codegen.generated import run_generated
from tests.scenarios.test_running import play  # noqa: F401
from tests.site_kit import page

MOORINGS = (Path(__file__).parents[1] / "stages/testdata/moorings.html.workflow.test").read_text()
ROUTES = {"/": MOORINGS.replace('<link rel="stylesheet" href="/style.css">', "")}


async def test_a_scenario_takes_each_of_them(serve, play):  # noqa: F811
    text = """
    steps:
    - {action: navigate, url: /}
    - {action: rightclick, role: button, name: Petrel}
    - {action: assert, text: 9 m long}
    - {action: drag, role: button, name: Petrel, to: "#quay"}
    - {action: assert, text: at the quay}
    - {action: click, selector: canvas, at: "250,50"}
    - {action: assert, text: Buoy 3}
    - {action: upload, label: Papers, sample: any}
    - {action: assert, text: application/pdf}
    - {action: resize, size: 390x800}
    - {action: assert, text: Turn the phone}
    - {action: click, role: link, name: East basin}
    - {action: back}
    - {action: forward}
    - {action: assert, text: 4 free buoys}
    - {action: reload}
    - {action: assert, text: The quay is empty}
    """
    results = await play(serve(ROUTES), all=text.replace("\n    ", "\n"))

    assert [each for each in results["all"]["steps"] if each["status"] != "passed"] == []


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("{action: drag, selector: a}", "either to"),
        ("{action: click, selector: a, at: middle}", "such as 120,40"),
        ("{action: resize, size: 20x20}", "from 200 to 4000"),
        ("{action: upload, selector: a, sample: exe}", "png"),
    ],
)
async def test_a_wrong_one_is_refused_with_what_would_be_right(serve, play, step, said):  # noqa: F811
    with pytest.raises(BadInput, match=said):
        await play(serve(ROUTES), wrong=f"steps:\n- {step}\n")


@pytest.mark.slow
async def test_a_findings_test_takes_each_of_them(serve, tmp_path):
    site, boat = serve(ROUTES), Locator(role="button", name="Petrel")
    shown = {
        "9 m long": Step(action="rightclick", locator=boat),
        "at the quay": Step(action="drag", locator=boat, to=Locator(selector="#quay")),
        "Buoy 3": Step(action="click", locator=Locator(selector="canvas"), at=(250, 50)),
        "image/png": Step(action="upload", locator=Locator(selector="input"), value="sample.png"),
        "Turn the phone": Step(action="resize", value="390x800"),
    }
    for number, (text, step) in enumerate(shown.items()):
        finding = Finding(
            id=f"visual-{number}",
            kind="visual",
            severity="minor",
            title=text,
            detail="",
            route="/",
            url=site.url,
            proof=Proof(by="text"),
            steps=[navigate(f"{site.url}/"), step],
            expectation=Expectation(rule=CITED_TEXT, given={"lacks": text}),
        )
        (tmp_path / f"test_{number}.py").write_text(render_test(finding, site.url))

    outcomes, said = await asyncio.to_thread(run_generated, tmp_path)

    assert list(outcomes.values()) == ["PASSED"] * len(shown), said


@pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing")
async def test_the_sweep_tries_a_context_menu_and_an_upload(serve, sweep):
    body = """<div id=row>Petrel</div><div role=menu hidden><button role=menuitem
        onclick="rename()">Rename</button></div><label>Papers <input type=file></label>"""
    source = """row.oncontextmenu = () => (document.querySelector("[role=menu]").hidden = false);
        document.querySelector("input").onchange = ({target}) => target.files[0].name.scan()"""

    run = await sweep(serve({"/": page(body, source)}), workers=1)

    assert sorted([step["action"] for step in each["steps"]] for each in run.findings) == [
        ["navigate", "rightclick", "click"],
        ["navigate", "upload"],
    ]
