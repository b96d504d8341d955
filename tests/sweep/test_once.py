"""What pages share is tried once, and what may differ by page or by record is tried each time."""

import pytest

from agent_test.model.functions import Function, FunctionShare, share_of, with_functions
from agent_test.model.results import walk_nodes
from tests.planted import bare, last_steps, links
from tests.site_kit import as_json, script

LISTS = ("boats", "crew", "piers", "tides")
APP = """
const name = location.pathname.slice(1);
const click = (id, act) => $(id)?.addEventListener('click', act);
click('format', () => show('styles'));
click('bold', () => hide('styles'));
click('reload', () => fetch('/api/' + name).then(() => name == 'tides' && boom('own request')));
click('order', () => {
  const rows = [...$('rows').children];
  if (name == 'tides') boom('own rows');
  $('rows').append(...rows.reverse());
});
click('first', () => { if (name == 'tides') boom('side bar'); $('rows').lastChild.remove() });
onkeydown = () => $('styles') && hide('styles');
function neverCalled() {}
"""


def listed(name: str) -> str:
    rows = "".join(f"<tr><td>{name} {each}<td>{each}" for each in ("north", "south", "west"))
    return bare(
        f"""<main><h1>{name}</h1><button id=format>Format</button>
        <div id=styles role=menu class=pop hidden><button id=bold>Bold</button></div>
        <button id=reload>Reload</button> <button id=order>Turn round</button>
        <table><thead><tr><th>Name<th>Side<tbody id=rows>{rows}</table></main>
        <aside><button id=first>Fewer</button></aside><script src=/app.js></script>"""
    )


def records(count: int) -> str:
    """Its rows show nothing of what sets a record apart."""
    return bare(
        "<main><p id=note>Pick one</p><table><tbody id=rows></table></main>",
        f"""fetch('/api/records/{count}').then((reply) => reply.json()).then(({{ data }}) => {{
          for (const each of data) {{
            const row = $('rows').insertRow();
            row.innerHTML = `<td>${{each.name}}<td><button>Peek</button>`;
            row.onclick = () => {{
              if (each.owner === null) boom('null owner');
              if (each.state == 'lost') boom('rare state');
              if (each.id == 4 && data.length < 9) boom('fourth row');
              $('note').textContent = each.name;
            }};
          }}
        }})""",
    )


def record(number: int) -> dict:
    owner = None if number == 23 else {"name": "Ada"}
    state = "lost" if number == 31 else "moored"
    return {"id": number, "name": f"Hull {number}", "owner": owner, "state": state}


def picker() -> str:
    """Each of its first tools has code of its own. The rest only repeat the last of those."""
    tools = "".join(
        f"<span class=hand><i data-icon=n{n}>{chr(0x2600 + n)}</i></span>" for n in range(40)
    )
    own = ", ".join(f"function tool{n}() {{}}" for n in range(5))
    return bare(
        f"<main><p id=note>None</p><div role=menu class=pop id=tools>{tools}</div></main>",
        f"""const own = [{own}, () => boom('sixth tool')];
        [...$('tools').children].forEach((each, n) => each.addEventListener('click', () => {{
          $('note').textContent = 'Tool ' + n; own[n]?.();
        }}))""",
    )


PANEL = bare(
    "<main><div id=b></div><p id=side>Side panel</p></main>",
    """const draw = () => {
      const id = Array.from({length: 6}, () => 'abcdefghik'[Math.random() * 10 | 0]).join('');
      $('b').innerHTML = `<button id=${id} style="padding: 9px">
        <i data-icon=panel_${$('side').hidden ? 'open' : 'close'}></i></button>`;
      $('b').firstChild.onclick = () => { $('side').hidden ^= 1; draw() };
    };
    draw()""",
)


@pytest.mark.slow
@pytest.mark.usefixtures(
    "without_axe", "without_pictures", "without_minimizing", "without_widget_trials"
)
async def test_each_thing_is_done_once_and_nothing_is_missed(serve, sweep):
    pages = {f"/{name}": listed(name) for name in LISTS}
    pages |= {"/few": records(5), "/many": records(40), "/picker": picker(), "/panel": PANEL}
    api = {f"/api/records/{n}": as_json({"data": [*map(record, range(n))]}) for n in (5, 40)}
    site = serve(
        {"/": bare(links(pages)), **pages, **api, "/api/*": as_json({}), "/app.js": script(APP)}
    )

    run = await sweep(site, workers=1)

    assert last_steps(run).keys() == {
        "own request",
        "own rows",
        "side bar",
        "null owner",
        "rare state",
        "fourth row",
        "sixth tool",
    }
    bold = [run.nodes(f"/{name}").get("Bold") for name in LISTS]
    assert sum(bool(node and node.outcome == "exercised") for node in bold) == 2
    assert run.routes["/few"].coverage.same == 0
    assert run.routes["/many"].coverage.exercised < 20
    assert run.routes["/picker"].coverage.exercised < 12
    panel = [node.label for node in walk_nodes(run.routes["/panel"].actions) if node.count]
    assert panel == ["panel close icon"]
    assert run.summary.coverage.left == 0
    functions = run.findings_json["functions"]
    assert 10 < functions["ran"] < functions["seen"]
    assert f"Ran {functions['ran']} of {functions['seen']} functions" in run.report


def test_functions_are_counted_once_over_routes_and_invocations():
    def own(number: int, *, has_run: bool) -> Function:
        return Function("/app.js", number, has_run, is_own=True)

    library = Function("cdn.example/lib.js", 5, has_run=True, is_own=False)
    first = with_functions({}, [own(10, has_run=True), own(70, has_run=False), library])
    second = with_functions({}, [own(10, has_run=True), own(90, has_run=False)])
    second = with_functions(second, [own(70, has_run=True)])

    assert share_of([first]) == FunctionShare(ran=1, seen=2)
    assert share_of([first, second]) == FunctionShare(ran=2, seen=3)
