import sys

import pytest

from agent_test.config.config import CONFIG_NAME, Config, load_config
from agent_test.config.settings import Limits
from agent_test.model.errors import BadInput
from agent_test.model.traffic import AllowRule
from agent_test.model.triage import names_any

EVERY_KEY = """\
url: localhost:3000
login_url: /login
origins:
  - http://localhost:8000/api
allow:
  - method: post
    path: /api/reports/:id
  - socket_event: rooms
allow_hosts: "*.example.com"
env: any
workers: 2
fail_on: minor
limits:
  routes: 50
  slow_seconds: 2.5
version: 1
llm: {provider: claude-cli}
defaults:
  stability: {runs: 5}
targets:
  - include: "*.target.yaml"
"""


def load(folder, text):
    (folder / CONFIG_NAME).write_text(text, encoding="utf-8")
    return load_config(folder)


def test_every_key_is_read(tmp_path):
    assert load(tmp_path, EVERY_KEY) == Config(
        path=tmp_path.resolve() / CONFIG_NAME,
        url="http://localhost:3000/",
        login_url="/login",
        origins=("http://localhost:8000",),
        allow=(AllowRule(method="POST", path="/api/reports/:id"), AllowRule(socket_event="rooms")),
        allow_hosts=("*.example.com",),
        env="any",
        workers=2,
        fail_on="minor",
        limits=Limits(routes=50, slow_seconds=2.5),
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guesses any user's folder")
@pytest.mark.parametrize("text", ["checks: ~no-one/a.py", "roles: {a: {env_file: ~no-one/.env}}"])
def test_a_path_in_the_home_of_no_user_is_refused(tmp_path, text):
    with pytest.raises(BadInput, match=r"line 1: .* Its ~ names no user"):
        load(tmp_path, text)


@pytest.mark.parametrize("text", ["llm: claude", "defaults: [fast]", "targets: [7]"])
def test_every_command_refuses_a_suite_key_of_the_wrong_shape(tmp_path, text):
    with pytest.raises(BadInput, match=rf"line 2: {text.partition(':')[0]} must be a set of"):
        load(tmp_path, f"workers: 2\n{text}")


def test_a_wrong_value_inside_a_suite_key_stops_no_other_command(tmp_path):
    assert load(tmp_path, "workers: 2\nllm: {provider: olama}\ndefaults:").workers == 2


def test_the_nearest_file_upward_is_used(tmp_path):
    inner = tmp_path / "a" / "b"
    inner.mkdir(parents=True)
    assert load_config(inner) == Config()
    load(tmp_path, "workers: 1")
    load(tmp_path / "a", "workers: 2")
    assert load_config(inner).workers == 2


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "allow:\nlimits:\n"])
def test_blanks_mean_the_defaults(tmp_path, text):
    assert load(tmp_path, text) == Config(path=tmp_path.resolve() / CONFIG_NAME)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("workers: 1\nloginUrl: /a", 'line 2: unknown key "loginUrl". Did you mean "login_url"?'),
        ("limits:\n  rutes: 1", 'line 2: unknown key "rutes". Did you mean "routes"?'),
        ("zzz: 1", "The keys here are url, login_url"),
        ("fail_on: majr", 'not "majr". Did you mean "major"?'),
        ("workers: 0", "workers must be a whole number of at least 1, not 0."),
        ("workers: true", "not true."),
        ("limits:\n  hang_seconds: .inf", "line 2: limits.hang_seconds must be a number"),
        ("allow:\n  - path: /a\n  - {}", "line 3: this allow rule needs a path"),
        ("allow:\n  - method: POST", "line 2: this allow rule needs a path"),
        ("allow:\n  -", "line 2: allow must be a set of"),
        ("allow:\n  - pth: /a", 'Did you mean "path"?'),
        ("allow:\n  - path: /a?b=1", "with no host or query"),
        ("allow:\n  - action_id: 123", "Put it in quotes."),
        ("allow_hosts: ['*']", "must be a host name"),
        ("origins: [ftp://a]", 'line 1: "ftp://a" is not an http or https URL'),
        ("version: 2", "version must be 1, not 2."),
        ("- a", "the file must be a set of"),
        ("priorities: /a,/b", "Write several as a list"),
        ("priorities: ['/orders/{id}']", "Write a parameter as :name."),
        ("patterns: {fold: ['/:owner/[repo]']}", "Write a parameter as :name."),
        ("patterns:\n  fold:\n    - /a/:id\n    - /b", "line 4: /b has no parameter"),
        ("patterns: {apart: /a/:id}", "end it with *."),
        ("patterns: {apart: /a=*}", "must be an address such as"),
        ("patterns: {fold: /a/:id, apart: /a/*}", "/a/* keeps apart what /a/:id folds."),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(BadInput, match=CONFIG_NAME) as caught:
        load(tmp_path, text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "route", "other"),
    [
        ("/index.php?route=/table/sql", "/index.php?route=/table/sql", "/index.php?route=/table"),
        ("/l.php?f[a]=(b)", "/l.php?f[a]=(b)", "/l.php?fa=b"),
        ("/über/*", "/%C3%BCber/uns", "/uber/uns"),
    ],
)
def test_a_route_is_named_as_a_report_or_the_address_bar_shows_it(tmp_path, name, route, other):
    config = load(tmp_path, f"priorities: '{name}'\nignore: {{route: '{name}', reason: Known}}")

    for wanted in (*config.priorities, config.ignore[0].route):
        assert (names_any(wanted, [route]), names_any(wanted, [other])) == (True, False)
