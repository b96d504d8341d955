"""Writes that look like something else, and reads that look like writes."""

import pytest

from agent_test.config.config import Config
from agent_test.model.errors import BadInput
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
