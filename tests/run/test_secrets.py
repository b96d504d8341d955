"""Whatever the app does with a secret, no output of a run holds it, and the run stays usable."""

import asyncio
import json

import pytest

from agent_test.browser.network.storage import Storage
from agent_test.config.config import Config
from agent_test.model.scope import Scope
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import navigate
from tests.flows import replay_flow
from tests.site_kit import PATIENT, Reply, page

TOKEN = "MARK1path.9f8e7d6c5b4a3f2e"
KEEP = """const opening = indexedDB.open('app');
opening.onupgradeneeded = () => opening.result.createObjectStore('items')
  .put({accessToken: 'MARK2db7d6c5b4a', since: new Date()}, 'user');
opening.onsuccess = () => fetch('/kept');"""
BROKEN = page("<button onclick='order.total'>Show total</button>")


def leaks(run):
    files = [each for each in run.out.rglob("*") if each.is_file()]
    holding = [each for each in files if b"MARK" in bytes(each) + each.read_bytes()[:2_000_000]]
    holding = [each for each in holding if each.suffix != ".png" or "MARK" in str(each)]
    return [str(each) for each in holding] + [each for each in run.notices if "MARK" in each]


async def test_a_token_in_indexed_db_is_known(serve, visit, launcher):
    site = serve({"/": page("Hello", KEEP), "/kept": "", "/next": page("Again")})
    tab = await visit(site)
    await asyncio.to_thread(site.wait_for, "/kept")
    await tab.perform(navigate(f"{site.url}/next"))
    saved = Storage(json.loads((await tab.storage()).to_json()))
    for masker in (launcher.connection.masker, Masker(saved.secrets())):
        assert masker.text("Cannot use MARK2db7d6c5b4a") == "Cannot use ***"


@pytest.mark.slow
async def test_echoed_keys_and_a_token_in_a_path_reach_no_file(serve, sweep):
    key = {"x-zutritt": "MARK3head5b4a3f2e1d0c"}
    prices = f"fetch('/prices', {{headers: {key}}}).then((reply) => reply.text())"
    home = f'<a href=/share/{TOKEN}>Plans</a> <button onclick="{prices}">Prices</button>'
    site = serve(
        {
            "/": Reply(page(home), headers={"Set-Cookie": "sid=MARK4cookie3f2e; HttpOnly"}),
            f"/share/{TOKEN}": page(f"<a href=/share/{TOKEN}/history>History</a>"),
            f"/share/{TOKEN}/history": BROKEN,
            "/prices": lambda call: Reply(
                f"No {call.headers['x-zutritt']} for {call.cookies['sid']}", 500, "text/plain"
            ),
        }
    )
    run = await sweep(site)

    assert run.found == [("http-5xx", "/"), ("js-error", "/share/:id/history")]
    assert "No *** for ***" in str(run.findings)
    assert leaks(run) == []
    [behind] = [each["id"] for each in run.findings if each["kind"] == "js-error"]
    verdict = await replay_flow(behind, run.out, Config(limits=PATIENT))
    assert verdict.state == "present"


@pytest.mark.slow
async def test_a_named_route_with_a_token_is_tested_but_never_called_fixed(serve, sweep):
    site = serve({"/": page("Hello"), f"/share/{TOKEN}": BROKEN})
    run = await sweep(site, scope=Scope(routes=(f"/share/{TOKEN}",)))

    assert (run.found, leaks(run)) == ([("js-error", "/share/:id")], [])
    assert (
        await replay_flow(run.findings[0]["id"], run.out, Config(limits=PATIENT))
    ).state == "unknown"
