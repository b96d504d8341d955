"""After a write, the app's pages agree with a reload, and a double click makes one record."""

import asyncio
import time

import pytest

from agent_test.config.config import Config
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import as_json, page

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("without_axe", "without_minimizing", "without_widget_trials"),
]

APP = """const $ = (css) => document.querySelector(css); let crew;
const load = async () => crew = await (await fetch("/api/crew")).json();
const rows = () => crew.map((e) => `<tr><td>${e.name}<td>${e.post}`).join("");
const table = () => `<table><thead><tr><th>Name<th>Post</thead><tbody>${rows()}</table>`;
const form = `<form><label>Name <input name=name></label><label>Post <input name=post></label>
  <button>Add</button></form><p role=status></p>`;
async function show() {
  if (!crew) await load();
  const list = `<a href=/crew/new>New hand</a>${table()}`;
  const inline = `<div role=tablist><button role=tab aria-selected=true>Hands</button>
    <button role=tab aria-selected=false>Total</button></div><section>${form}<div id=list>${table()}
    </div></section><section hidden><p id=total>${crew.length} hands</section>`;
  $("#app").innerHTML = {"/crew": list, "/crew/new": `<a href=/crew>Crew</a>${form}`}[
    location.pathname] ?? inline;
}
onpopstate = show;
onclick = (event) => { const {target} = event;
  if (target.href) { event.preventDefault(); history.pushState(0, "", target.href); show(); }
  if (target.role === "tab") document.querySelectorAll("[role=tab]").forEach((tab, index) => {
    tab.ariaSelected = tab === target;
    document.querySelectorAll("section")[index].hidden = tab !== target; });
};
onsubmit = async (event) => { event.preventDefault();
  const button = $("form button");
  const body = JSON.stringify(Object.fromEntries(new FormData($("form"))));
  button.disabled = FAULT !== "double";
  await fetch("/api/crew", {method: "POST", body});
  if (FAULT !== "back") await load();
  if ($("#list") && FAULT !== "live") $("#list").innerHTML = table();
  if ($("#total") && FAULT !== "tab") $("#total").textContent = `${crew.length} hands`;
  $("form").reset(); button.disabled = false; $("[role=status]").textContent = "Added";
};
show();"""


class Crew:
    def __init__(self, serve, fault):
        self.fault = fault
        self.hands = [{"name": "Ida", "post": "Mate"}, {"name": "Bo", "post": "Cook"}]
        self.site = serve(
            dict.fromkeys(("/", "/crew", "/crew/new"), self._shell)
            | {"GET /api/crew": lambda _: as_json(self.hands), "POST /api/crew": self._add}
        )

    def _shell(self, _):
        return page(
            f"<div id=app></div><footer><b>{len(self.hands)}ms</b></footer>",
            f"const FAULT = {self.fault!r}; {APP}",
        )

    def _add(self, call):
        self.hands.append(call.data)
        time.sleep(1.5 * (self.fault in ("double", "")))
        return as_json(call.data, 201)


@pytest.mark.parametrize(
    ("fault", "routes", "title"),
    [
        ("tab", ["/"], 'leaves the tab "Total" stale until a reload'),
        ("back", ["/crew", "/crew/new"], "leaves the page before stale until a reload"),
        ("double", ["/"], "creates a record for each click of a double click"),
        ("", ["/", "/crew", "/crew/new"], None),
    ],
)
@pytest.mark.usefixtures("without_pictures")
async def test_each_fault_is_found_and_the_sound_app_gives_none(serve, sweep, fault, routes, title):
    run = await sweep(Crew(serve, fault).site, route=routes, safe_to_mutate=True, workers=1)

    assert [each["title"] for each in run.findings] == ([f'"Add" {title}'] if title else [])


async def test_a_stale_list_is_proved_by_replay_and_by_its_test(serve, sweep):
    crew = Crew(serve, "live")
    run = await sweep(crew.site, route=["/"], safe_to_mutate=True, workers=1)
    [finding] = run.findings
    assert finding["title"] == '"Add" leaves the page stale until a reload'

    async def verdicts():
        tests = run.out / "monkey-test-reports/tests"
        outcomes, _ = await asyncio.to_thread(run_generated, tests, AGENT_TEST_SAFE_TO_MUTATE="1")
        replayed = await replay_flow(finding["id"], run.out, Config(), safe_to_mutate=True)
        return [replayed.state, *outcomes.values()]

    assert await verdicts() == ["present", "FAILED"]
    crew.fault = "none"
    assert await verdicts() == ["fixed", "PASSED"]
