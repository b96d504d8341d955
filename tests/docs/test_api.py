"""The public API is what docs/api.md says, and the page's example works."""

import inspect
import re
from pathlib import Path

from agent_test import api
from agent_test.checks.custom import load_checks
from agent_test.config.settings import Limits
from agent_test.model.steps import navigate

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
RELEASED = {
    "Check": "",
    "Scene": "url seen earlier",
    "Observation": "step before after exchanges complaints arrived",
    "Snapshot": "url text headings alerts controls",
    "Control": "role name disabled href css",
    "Exchange": "method url status seconds operation",
    "Complaint": "message stack uncaught",
    "Symptom": "",
    "symptom": "scene title detail expected kind severity cause culprit shows lacks",
}


def test_the_names_are_the_released_ones_in_the_code_and_on_the_page():
    rows = re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|", PAGE)
    assert {name: " ".join(re.findall(r"\w+", parts)) for name, parts in rows} == RELEASED
    assert set(api.__all__) == RELEASED.keys()
    for name, parts in RELEASED.items():
        public = getattr(api, name)
        if parts:
            assert set(parts.split()) <= {*inspect.signature(public).parameters, *dir(public)}


def test_the_example_finds_what_it_says(tmp_path):
    (tmp_path / "shop.py").write_text(re.search(r"(?s)```python\n(.*?)```", PAGE)[1])
    checks = load_checks([tmp_path / "shop.py"], print)

    def found(text, request):
        after = api.Snapshot(url="http://localhost/", text=text)
        seen = api.Observation(navigate(after.url), api.Snapshot(), after)
        seen.exchanges.append(api.Exchange("GET", f"http://localhost{request}", "fetch", 0))
        scene = api.Scene(seen, lambda _: "/", Limits())
        return [symptom.title for check in checks for symptom in check(scene)]

    assert found("Lorem ipsum", "/api/v1/a") == ["Filler text is on show", "The old API is called"]
    assert found("Orders", "/api/v2/a") == []
