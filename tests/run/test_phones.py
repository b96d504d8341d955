"""`--device`: a phone's screen, name and touch."""

import pytest

from agent_test.model.errors import BadInput
from tests.codegen.generated import run_generated
from tests.site_kit import page

_NARROW = """<meta name=viewport content="width=device-width">
<style>
  #burger { display: none }
  @media (max-width: 600px) {
    #burger { display: block }
    nav { position: fixed; top: 0; left: 0; width: 200px; height: 100%; background: white }
    nav:not(.open) { transform: translateX(-100%) }
  }
</style>
<button id=burger aria-label=Menu>=</button>
<nav><a href=/tides>Tides</a> <button id=share>Share</button></nav>"""
_SCRIPT = """
burger.onclick = () => document.querySelector("nav").classList.toggle("open");
share.addEventListener("touchend", () => { throw new Error("no share sheet") });
share.onclick = () => share.after("Shared");
"""


@pytest.mark.slow
async def test_a_phone_taps_through_its_collapsed_menu(serve, sweep, tmp_path):
    wide = "<meta name=viewport content='width=device-width'><p style='width:900px'>High at noon"
    site = serve({"/": page(_NARROW, _SCRIPT), "/tides": page(wide)})

    run = await sweep(site, device="pixel-7")

    assert sorted(run.found) == [("js-error", "/"), ("layout", "/tides")]
    error = next(each for each in run.findings if each["kind"] == "js-error")
    assert [step["target"] for step in error["steps"][1:]] == ['button "Menu"', 'button "Share"']
    assert all("Android" in call.headers["user-agent"] for call in site.calls)
    assert "pixel-7" in run.report
    outcomes, output = run_generated(tmp_path / "out/monkey-test-reports/tests")
    assert set(outcomes.values()) == {"FAILED"} and "no share sheet" in output
    assert "The page is 908 pixels wide in a window of 412" in output

    with pytest.raises(BadInput, match=r"holds a run on pixel-7\. For iPad Mini"):
        await sweep(site, device="iPad Mini", yes=False)


async def test_an_unknown_device_gets_the_nearest_names(serve, sweep):
    with pytest.raises(BadInput, match='The nearest: "iPhone 15"'):
        await sweep(serve({}), device="ifone 15")
