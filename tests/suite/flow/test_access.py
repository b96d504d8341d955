"""Which hosts a suite may test, how it signs in, and what its verbs keep the browser from."""

import json
import sys
from dataclasses import replace

import pytest

from agent_test.config.config import Config
from agent_test.engine.sign_in import setup
from agent_test.engine.sign_in.files import save_sign_in
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.steps import Locator, Step, navigate
from agent_test.policy import Policy
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite import access as suite_access
from agent_test.suite.targets.model import Auth, Target
from tests.site_kit import PATIENT, page
from tests.suite.flow.library import ACCOUNT, PASSWORD, library


@pytest.fixture
def sign_in(tmp_path, monkeypatch):
    for name, value in ACCOUNT.items():
        monkeypatch.setenv(name, value)

    async def sign_in(url="http://localhost:3000/", config=None, **auth):
        config = config or Config()
        usual = Auth(store_state=tmp_path / ".auth" / "app.json", credentials_env=tuple(ACCOUNT))
        target = Target(
            name="app",
            root=tmp_path,
            output_dir=tmp_path / "out",
            auth=usual.model_copy(update=auth),
        )
        settings = suite_access.settings_for(target, url, config, allow_host=False)
        identity = suite_access.identity_of(target, config, url, by_hand=False)
        return replace(settings, identity=await setup.run_setup(identity, settings, print))

    return sign_in


async def test_a_host_that_may_be_production_is_refused_though_it_ends_in_dev(sign_in):
    with pytest.raises(BadInput, match="--allow-host"):
        await sign_in("https://shop.example.dev/")
    anywhere = await sign_in("https://shop.example.dev/", Config(env="any"))
    with pytest.raises(BadInput, match="--allow-host"):
        anywhere.check_write_host("https://shop.example.dev/orders")


async def test_credentials_come_from_the_named_variables_alone(sign_in, monkeypatch):
    identity = (await sign_in(strategy="form")).identity
    assert (identity.password, identity.variables.password) == (PASSWORD, "LIBRARY_PASS")
    assert (await sign_in(strategy="none")).identity.credentials is None
    monkeypatch.setenv("LIBRARY_PASS", "")
    monkeypatch.setenv("AGENT_TEST_PASSWORD", "another")
    with pytest.raises(BadInput, match="signs in with LIBRARY_PASS"):
        await sign_in(strategy="form")


async def test_a_state_to_reuse_has_to_be_there(sign_in):
    with pytest.raises(BadInput, match="--refresh-auth"):
        await sign_in(strategy="reuse-state")


async def test_a_command_leaves_a_private_state_that_git_ignores(sign_in):
    code = "import os; open(os.environ['AGENT_TEST_STORAGE_STATE'], 'w').write('{\"cookies\": []}')"
    state = (
        await sign_in(strategy="external", command=(sys.executable, "-c", code))
    ).identity.storage_state
    assert json.loads(state.read_bytes()) == {"cookies": []}
    assert (state.parent / ".gitignore").read_text() == "*\n"
    assert sys.platform == "win32" or state.stat().st_mode & 0o077 == 0


async def test_a_command_that_fails_is_quoted_without_the_password(sign_in):
    code = "import os; print('refused', os.environ['LIBRARY_PASS']); raise SystemExit(4)"
    with pytest.raises(Blocked, match=r"exit code 4\.\n  refused \*\*\*$"):
        await sign_in(strategy="external", command=(sys.executable, "-c", code))


async def test_a_command_that_hangs_is_ended(sign_in, monkeypatch):
    monkeypatch.setattr("agent_test.engine.user_commands.COMMAND_SECONDS", 0.1)
    with pytest.raises(Blocked, match="was not done after"):
        await sign_in(strategy="external", command=(sys.executable, "-c", "input()"))


async def test_an_api_sign_in_keeps_the_cookie_and_follows_no_redirect(sign_in, serve):
    site = serve(library())
    settings = await sign_in(site.url, Config(login_url="/login"), strategy="api")
    assert json.loads(settings.identity.storage_state.read_bytes())["cookies"][0]["name"] == "sid"
    assert [f"{call.method} {call.path}" for call in site.calls] == ["POST /login"]


@pytest.mark.parametrize("bars", [False, True])
async def test_a_verb_keeps_even_a_plain_get_from_the_app(launcher, serve, bars):
    buttons = (f"<button onclick=\"fetch('/api/{e}')\">{e}</button>" for e in ("Lend", "Lenders"))
    site = serve({"/": page("".join(buttons)), "/api/*": "{}"})
    policy = Policy(frozenset({site.url}), guardrail_verbs=GuardrailVerbs(("lend",), bars))
    async with launcher.browser(policy, limits=PATIENT) as browser, browser.tab() as tab:
        await tab.perform(navigate(site.url))
        for name in ("Lenders", "Lend"):
            seen = await tab.perform(
                Step(action="click", locator=Locator(role="button", name=name))
            )
    assert [call.path for call in site.got("/api/*")] == ["/api/Lenders"]
    assert (bool(seen.refused), bool(seen.stopped)) == (bars, not bars)


def test_a_sign_in_that_cannot_be_saved_says_so_and_leaves_no_copy(tmp_path):
    (in_the_way := tmp_path / "state.json").mkdir()
    with pytest.raises(Blocked, match=r"Cannot write .*state\.json"):
        save_sign_in("{}", in_the_way, print)
    assert not [each for each in tmp_path.rglob("*") if each.is_file()]
