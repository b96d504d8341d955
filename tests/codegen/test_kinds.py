"""The generated tests of the kinds that the demo does not have."""

import asyncio

import pytest

from agent_test.config.config import Config
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT, as_json, page, run_on

SCRIPT = """
const ask = () => fetch('/graphql', {method: 'POST', headers: {'content-type': 'application/json'},
  body: JSON.stringify({operationName: 'Tides', query: 'query Tides { tides }'})})
  .then((reply) => reply.json()).then(() => (said.textContent = 'Asked'));
const say = (text) => (said.textContent = text);
"""
NOTICE = """<div id=notice role=dialog aria-label=Cookies style="position: fixed; inset: auto 0 0;
    background: #fff">We use cookies. <button onclick="notice.remove()">Accept all</button></div>"""


def harbour(*, fixed):
    cover = "" if fixed else '<span style="position: absolute; inset: 0"></span>'
    owner, handler = ("Ines", "onclick=say('Windy')") if fixed else ("[object Object]", "")
    body = f"""<p>Owner: {owner}</p><p id=said>Calm</p>
        <p><button onclick=ask()>Tides</button></p>
        <p><button {handler}>Show forecast</button></p>
        <p style="position: relative"><button onclick="say('Deep')">Show depth</button>{cover}</p>
        <img width=20 height=20 {"alt=Flag" if fixed else ""}
            src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">{NOTICE}"""
    errors = {} if fixed else {"errors": [{"message": "The tide table for Brest is corrupt"}]}
    return {"/": page(body, SCRIPT), "POST /graphql": as_json({"data": {"tides": None}, **errors})}


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_they_fail_with_the_fault_and_pass_without(serve, tmp_path):
    site, mended, out = serve(harbour(fixed=False)), serve(harbour(fixed=True)), tmp_path / "out"
    run = await run_on(site.url, out, workers=1)
    kinds = ["accessibility", "bad-text", "covered-control", "dead-control", "request-failed"]
    assert sorted(each["kind"] for each in run.findings_json["findings"]) == kinds
    tests = out / "monkey-test-reports/tests"
    (failing, said), (passing, also) = await asyncio.gather(
        asyncio.to_thread(run_generated, tests),
        asyncio.to_thread(run_generated, tests, AGENT_TEST_URL=mended.url),
    )
    assert (list(failing.values()), "Cannot tell" in said) == (["FAILED"] * 5, False), said
    assert list(passing.values()) == ["PASSED"] * 5, also
    for kind in ("accessibility", "covered"):
        for app, state in ((site, "present"), (mended, "fixed")):
            verdict = await replay_flow(kind, out, Config(limits=PATIENT), url=app.url)
            assert verdict.state == state
