"""The checks of controls, dialogs and loading, as a whole sweep runs them."""

import pytest

from agent_test.agents.rendering import render
from agent_test.checks.loading import WAIT_FOR_LOADING
from agent_test.run.agents.briefs import RouteFiles, has_gaps
from agent_test.run.agents.briefs import tester_job as job_for
from tests.site_kit import page

BODY = """<p id=out>Ready</p>
    <div style=position:relative><button onclick="out.textContent = 'Done'">Plan</button>
    <div style='position:absolute;inset:0'></div></div>
    <button onclick='box.hidden = false'>Details</button>
    <div id=box hidden style='position:fixed;inset:0;background:#0008'>
    <div role=dialog style='background:white;margin:20%'><h2>Berth</h2><button>Close</button></div>
    </div><p>NaN Labs<p><input>"""


@pytest.fixture(autouse=True)
def _short_wait(monkeypatch):
    monkeypatch.setattr(WAIT_FOR_LOADING, "value", "0.5")


@pytest.mark.usefixtures("without_minimizing")
async def test_a_sweep_reports_each_once_and_hands_its_leads_on(serve, sweep, tmp_path):
    header = "<nav><a href=/>Home</a> <a href=/fleet>Fleet</a> <button>Help</button></nav>"
    site = serve(
        {
            "/": page(BODY) + header,
            "/fleet": page("<p>Loading…</p><input>") + header,
        }
    )
    run = await sweep(site)
    assert [kind for kind, _ in run.found] == [
        "covered-control",
        "dead-control",
        "dialog-trap",
        "stuck-loading",
    ]
    audits = [each for each in run.routes["/fleet"].findings if each.kind == "accessibility"]
    label = next(each for each in audits if "rule label " in each.detail)
    assert label.id in [each.id for each in run.routes["/"].findings]
    home = run.routes["/"]
    job = job_for(home, RouteFiles("home", tmp_path, tmp_path, tmp_path), site.url)
    prompt = render(job, job_id="1", session="s", command=None)
    assert ("NaN Labs" in prompt, "axe-core" in prompt) == (True, False)
    assert has_gaps(home.model_copy(update={"actions": []}))
