"""What a mistake in the config or in a target is answered with, word for word."""

import os

import pytest

from agent_test.config.config import load_config
from agent_test.model.errors import BadInput
from agent_test.suite.targets.project import load_project

CONFIG = [
    "- a",
    "url: [a",
    "url: localhost:1\nurl: localhost:2",
    "limits:\n\troutes: 1",
    "workers: 1\nloginUrl: /a",
    "version: 2",
    "url: ftp://localhost",
    "url: 3",
    "login_url: [/a]",
    "start: {a: b}",
    "insecure: perhaps",
    "proxy: ftp://localhost",
    "rate: 0",
    "headers: [a]",
    "headers:\n  a b: c",
    "headers:\n  Cookie: a=b",
    "headers:\n  X-Key: [a]",
    "roles: [a/b]",
    "roles:\n  admin:\n  Admin:",
    "roles:\n  admin:\n    envfile: .env",
    "origins: [ftp://localhost]",
    "allow:\n  -",
    "allow:\n  - method: POST",
    "allow:\n  - pth: /a",
    "allow:\n  - {method: PSOT, path: /a}",
    "allow:\n  - path: /a?b=1",
    "allow:\n  - action_id: 123",
    "allow_hosts: ['*']",
    "env: production",
    "workers: 0",
    "workers: true",
    "fail_on: majr",
    "limits:\n  rutes: 1",
    "limits:\n  routes: 1.5",
    "limits:\n  hang_seconds: .inf",
    "testers: some",
    "batch_size: many",
    "max_usd: -1",
    "models:\n  page-testr: opus",
    "ignore:\n  - reason: Known",
    "ignore:\n  - route: /a",
    "ignore:\n  - {route: /a, text: , reason: Known}",
    "ignore:\n  - {id: http-5xx, reason: Known}",
    "ignore:\n  - {kind: http-5x, reason: Known}",
    "ignore:\n  - {route: a, reason: Known}",
    "checks: [missing.py]",
    "parameters: [id]",
    "parameters:\n  id: {a: {b: c}}",
]
SUITE_CONFIG = [
    "llm:\n  provder: ollama",
    "llm: {provider: olama}",
    "llm: {provider: custom}",
    "llm: {provider: custom, command: think --hard}",
    "llm: {timeout_ms: soon}",
    "defaults:\n  approval: never",
    "defaults:\n  max_budget_usd: -1",
    "defaults:\n  stability: {runs: 0}",
    "targets:\n  - inclde: x",
    "targets:\n  - {}",
]
WEB = "name: shop\nurl: http://localhost:1\n"
TARGET = [
    "url: localhost:1",
    "name: ../up\nurl: localhost:1",
    "name: shop",
    "name: shop\nadapter: rest-api\nspec: x",
    "name: shop\nexecutable: app\nargs: main.js --quiet",
    WEB + "adapter: playwright-wep",
    WEB + "args: [x]",
    WEB + "sucess: {}",
    WEB + "success:\n  min_scenario: 1",
    WEB + "success:\n  min_scenarios: -1",
    WEB + "success:\n  must_pass: some",
    WEB + "context: {}\ngrounding: {}",
    WEB + "auth: {strategy: from}",
    WEB + "auth: {strategy: external}",
    WEB + "auth: {credentials_env: [A, B]}",
    WEB + "auth:\n  password: made-up!",
    WEB + "auth:\n  credentials_env: ann, made-up!",
    WEB + "explore: {idle_timeout_ms: soon}",
    WEB + "guardrails: {on_destructive: ask}",
    WEB + "auto_approve: perhaps",
]


@pytest.mark.parametrize(
    ("name", "load", "texts"),
    [
        pytest.param("testagent.config.yaml", load_config, CONFIG, id="config"),
        pytest.param("testagent.config.yaml", load_project, SUITE_CONFIG, id="suite-config"),
        pytest.param("shop.target.yaml", load_project, TARGET, id="target"),
    ],
)
def test_messages(name, load, texts, tmp_path, snapshot):
    folder, entries = tmp_path.resolve(), []
    for text in texts:
        (folder / name).write_text(text, encoding="utf-8")
        with pytest.raises(BadInput) as caught:
            load(folder)
        message = str(caught.value).replace(f"{folder}{os.sep}", "").replace(str(folder), "FOLDER")
        entries.append(f"{text}\n=> {message}\n")
    assert "\n".join(entries) == snapshot
