"""Writes that look like something else, and reads that look like writes."""

import pytest

from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.results import walk_nodes
from tests.flows import replay_flow
from tests.site_kit import PATIENT, as_json, page, redirect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing"),
]


async def test_on_a_copy_a_page_that_loads_by_post_is_read_and_its_finding_needs_consent(
    serve, sweep
):
    load = """fetch('/', {method: 'POST', headers: {'Next-Action': 'ab'.repeat(20)}, body: '[]'})
      .then(() => shelf.innerHTML = '<button onclick="null.count">Count</button>', () => {})"""
    site = serve({"GET /": page("<div id=shelf></div>", load), "POST /": as_json({})})
    config = Config(limits=PATIENT, copied_origins=(site.url,))

    run = await sweep(site, config=config, safe_to_mutate=True)

    [finding] = run.findings
    assert (finding["kind"], finding["writes"]) == ("js-error", True)
    with pytest.raises(BadInput, match="--sandbox"):
        await replay_flow(finding["id"], run.out, Config())
    verdict = await replay_flow(finding["id"], run.out, Config(), safe_to_mutate=True)
    assert verdict.state == "present"


@pytest.mark.usefixtures("without_widget_trials")
async def test_a_list_s_save_is_not_held_to_the_action_that_was_chosen_for_go(serve, sweep):
    maps = ["Baltic", "Irish Sea", "Skagerrak"]

    def the_list(_):
        rows = (f"<tr><td><input type=checkbox name=map value='{e}'><td>{e}<td>Sea" for e in maps)
        return page(f"""<form method=post action=/maps><select name=action aria-label=Action>
          <option value="">None<option>Delete selected</select><button name=go value=1>Go</button>
          <table><thead><tr><th><th>Map<th>Kind</thead><tbody>{"".join(rows)}</table>
          <button>Save</button></form>""")

    run = await sweep(
        serve({"/": the_list, "POST /maps": redirect("/")}), safe_to_mutate=True, workers=1
    )

    notes = [each.note or "" for each in walk_nodes(run.routes["/"].actions)]
    assert (run.findings, any("belongs to another button" in each for each in notes)) == ([], True)


async def test_a_fork_a_refused_delete_and_a_missing_file_are_no_failed_writes(serve, sweep):
    rows = "".join(f"<tr><td><a href=/maps/{n}>Map {'ABC'[n]}</a><td>Sea" for n in range(3))
    fork = """<form method=post action=/forks><label>Name <input name=name value=Baltic></label>
      <button>Save</button></form><a href=/maps/0/delete>Delete</a>"""
    site = serve(
        {
            "/": page(f"<table><thead><tr><th>Map<th>Kind</thead><tbody>{rows}</table>"),
            "/maps/*": page(fork),
            "/maps/*/delete": page("<p>Voyages use this map, so it stays. <a href=/>Back</a>"),
            "POST /forks": lambda call: redirect(f"/forked/{call.data['name']}"),
            "/forked/*": page("<link rel=stylesheet href=/gone.css><a href=/>Maps</a>"),
        }
    )

    run = await sweep(site, safe_to_mutate=True, workers=1)

    assert [each["title"] for each in run.findings if each["kind"] == "failed-write"] == []
    notes = {label: node.note for label, node in run.nodes("/maps/:id").items()}
    assert (notes["Save"][:5], notes["Delete"][:11]) == ("wrote", "was refused")
