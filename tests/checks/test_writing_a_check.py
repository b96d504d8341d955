"""The example of docs/writing-a-check.md works as the page says."""

import re
import sys
from pathlib import Path

import pytest

from agent_test import checks
from agent_test.checks import registry
from agent_test.codegen.finding_test import function_of
from agent_test.model.findings import Finding
from agent_test.model.proof import Proof
from tests.checks import fixture_pages

DOC = (Path(__file__).parents[2] / "docs/writing-a-check.md").read_text(encoding="utf-8")
FUNCTION, FURTHER = re.findall(r"(?s)```python\n(.*?)```", DOC)
[HTML] = re.findall(r"(?s)```html\n(.*?)```", DOC)
IMPORT, ARGUMENT = FURTHER.strip().split("\n\n")
WITH_ASSERTIONS = f"{IMPORT}\n" + FUNCTION.replace("culprit=", f"{ARGUMENT}, culprit=")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A module that is put here counts as one of `checks/`."""
    registry.builtin_checks()
    monkeypatch.setattr(registry, "_registered", list(registry._registered))
    monkeypatch.setattr(checks, "__path__", [*checks.__path__, str(tmp_path)])
    monkeypatch.setattr(fixture_pages, "TRACES", tmp_path / "traces")
    registry.builtin_checks.cache_clear()
    yield tmp_path
    registry.builtin_checks.cache_clear()
    sys.modules.pop("agent_test.checks.the_example", None)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (FUNCTION, "problem = replay(tmp_path)"),
        (WITH_ASSERTIONS, re.search(r"ends with `(.*?)`", DOC)[1]),
    ],
    ids=["alone", "with assertions"],
)
async def test_one_function_and_one_page_make_a_check_with_a_generated_test(folder, source, line):
    (folder / "the_example.py").write_text(source)
    (folder / "example.html").write_text(HTML)
    page = fixture_pages.read_page(folder / "example.html")
    await fixture_pages.assert_judged_rightly(page)

    trace = fixture_pages.read_traces(page)["faulty"]
    [found] = fixture_pages.findings_in(trace)
    copied = ("id", "kind", "severity", "title", "detail", "url", "expectation")
    finding = Finding(
        **{key: getattr(found, key) for key in copied},
        route="/",
        steps=trace.steps,
        proof=Proof(by="check", check=found.check),
    )
    assert found.check == "buttons_have_real_labels"
    assert f"    {line}" in function_of(finding).splitlines()
