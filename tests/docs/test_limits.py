"""docs/limits.md gives the code's values. A comment names a line's module and constants."""

import dataclasses
import json
import re
from pathlib import Path

import pytest

from agent_test.config.settings import Limits

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
MARKED = re.findall(r"(?m)^(.*)<!-- (\w+) ([\w ]+) -->", PAGE)


def test_the_page_and_the_schema_have_each_key_of_the_config():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \| ([^|]+) \|", PAGE))
    defaults = dataclasses.asdict(Limits())
    assert rows == {k: f"{v:,g}" if v else "a share of the run" for k, v in defaults.items()}
    schema = json.loads((ROOT / "reference" / "config.schema.json").read_bytes())
    assert schema["properties"]["limits"]["properties"].keys() == defaults.keys()


@pytest.mark.parametrize(("text", "module", "names"), MARKED, ids=[each[2] for each in MARKED])
def test_a_fixed_limit_has_the_value_of_its_constant(text, module, names):
    source = "\n".join(f.read_text("utf-8") for f in (ROOT / "src").rglob(f"{module}.[pj][ys]"))
    for name in names.split():
        [value] = re.findall(rf"\b{name} = ([\d_]+)", source)
        assert f"{int(value):,}" in re.findall(r"\d+(?:,\d{3})*", text), name
