"""Every JSON file that a person supplies is refused with the line and the cause."""

import json

import pytest

from agent_test.browser.network.storage import Storage
from agent_test.model.errors import BadInput
from agent_test.report.baseline import read_baseline
from agent_test.routes.lists.reading import read_route_list
from agent_test.scenarios.reader.tokens import read_tokens
from tests.site_kit import page


@pytest.mark.parametrize("read", [read_route_list, read_baseline, read_tokens, Storage.read])
def test_the_cause_is_named_and_the_text_is_not_shown(tmp_path, read):
    path = tmp_path / "a.json"
    for text, message in {
        " \n": "is empty",
        '```json\n{"hunter2": 1}\n```': "line 1: .*``` lines",
        '{"hunter2": 1\n// note\n}': "line 2: .*no comments",
        '{"a": ["hunter2",\n]}': "comma before the closing",
        "{\n“hunter2”: 1}": "line 2: .*straight double quotes",
        '{"hunter2": [': "ends too early",
        "[" * 100_000: "too deeply|too early",
    }.items():
        path.write_text(text, encoding="utf-8")
        with pytest.raises(BadInput, match=message) as refused:
            read(path)
        assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("number", ["null", "NaN", "Infinity"])
def test_a_token_with_no_number_is_refused(tmp_path, number):
    path = tmp_path / "tokens.json"
    path.write_text(f'{{"gap": {{"$value": {{"value": {number}, "unit": "rem"}}}}}}')
    with pytest.raises(BadInput, match="the value of gap"):
        read_tokens(path)


async def test_a_cookie_that_the_browser_refuses_is_named(tmp_path, serve, sweep):
    cookie = {"name": "sid", "value": "hunter2", "domain": "127.0.0.1", "path": "/"}
    path = tmp_path / "state.json"
    path.write_text(json.dumps({"cookies": [cookie | {"sameSite": "no_restriction"}]}))
    with pytest.raises(BadInput, match=r"cookies\[0\].sameSite: expected one of"):
        await sweep(serve({"/": page("")}), storage_state=path)
