"""Chromium's sandbox: used where it starts, and missed aloud where it does not."""

import pytest
from playwright.async_api import Error

from agent_test.browser.launch import sandbox


@pytest.mark.parametrize(
    ("root", "allowed", "starts", "cause"),
    [
        (False, True, [True, True], None),
        (False, False, [True, False, False], "this system"),
        (True, True, [False, False], "root"),
    ],
)
async def test_two_launches(monkeypatch, root, allowed, starts, cause):
    monkeypatch.setattr(sandbox, "is_root", lambda: root)
    tried, said = [], []

    async def start(confined):
        tried.append(confined)
        if confined and not allowed:
            raise Error("No usable sandbox!")

    launcher = sandbox.Sandbox(said.append)
    await launcher.launch(start)
    await launcher.launch(start)
    assert tried == starts
    assert [cause in each for each in said] == [True] * bool(cause)
