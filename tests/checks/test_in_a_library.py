"""The symptoms, planted in a page that is built with Material UI."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import pytest

from agent_test.checks.loading import WAIT_FOR_LOADING
from tests.site_kit import run_on, script
from tests.stacks.kit import APPS, npm_app

SHELL = (
    "<!doctype html><html lang=en><meta charset=utf-8><title>Harbour</title>"
    "<link rel=icon href=data:,><div id=app></div><script type=module src=/app.js></script>"
)
BUILD = """import { build } from "vite";
await build({ configFile: false, logLevel: "error", build: { rollupOptions: {
  input: "planted.jsx", output: { entryFileNames: "app.js" } } } });"""


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.usefixtures(
    "without_axe", "without_pictures", "without_minimizing", "without_widget_trials"
)
async def test_each_planted_fault_is_one_finding_and_the_sound_page_has_none(
    serve, tmp_path, monkeypatch
):
    monkeypatch.setattr(WAIT_FOR_LOADING, "value", "5")  # the sound spinner turns for 1.5 s
    with npm_app(APPS / "vite-react") as folder:
        shutil.copy(Path(__file__).with_name("planted.jsx"), folder)
        subprocess.run(["node", "--input-type=module", "-e", BUILD], cwd=folder, check=True)
        bundle = (folder / "dist" / "app.js").read_text(encoding="utf-8")

    async def kinds(*, faulty: bool) -> list[str]:
        flag = f"window.faulty = {str(faulty).lower()};"
        site = serve({"/": SHELL, "/app.js": script(flag + bundle)})
        run = await run_on(site.url, tmp_path / str(faulty), workers=1)
        return [kind for kind, _ in run.found]

    sound, faulty = await asyncio.gather(kinds(faulty=False), kinds(faulty=True))
    assert sound == []
    assert faulty == [
        "bad-text",
        "covered-control",
        "dead-control",
        "dialog-trap",
        "layout",
        "stuck-loading",
    ]
