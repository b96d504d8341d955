"""docs/limits.md gives the code's values. A comment names the constants behind a line."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from agent_test.config.settings import Limits

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
MARKED = re.findall(r"(?m)^(.*)<!-- ([\w ]+) -->", PAGE)


def test_the_page_has_each_key_of_the_config():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \| ([^|]+) \|", PAGE))
    defaults = Limits().model_dump()
    assert rows == {k: f"{v:,g}" if v else "none" for k, v in defaults.items()}


@cache
def constants():
    """The values of the source's numeric constants by name, wherever they are defined."""
    values = defaultdict(set)
    for path in (ROOT / "src").rglob("*.[pj][ys]"):
        for name, value in re.findall(r"\b_?([A-Z][A-Z_]+) = (\d[\d_]*)", path.read_text("utf-8")):
            values[name].add(f"{int(value):,}")
    return values


@pytest.mark.parametrize(("text", "names"), MARKED, ids=[names for _, names in MARKED])
def test_a_fixed_limit_has_the_value_of_its_constant(text, names):
    documented = set(re.findall(r"\d+(?:,\d{3})*", text))
    for name in names.split():
        assert constants()[name] & documented, f"Correct {name} or its value in docs/limits.md"
