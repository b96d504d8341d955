"""The docs quote messages that exist, and messages name pages that exist."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def strings_in(path):
    """The string literals of a Python file, with … for each field of an f-string."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.JoinedStr | ast.Constant):
            parts = getattr(node, "values", [node])
            yield "".join(str(p.value) if isinstance(p, ast.Constant) else "…" for p in parts)


def test_troubleshooting_quotes_messages_that_exist():
    sources = [ROOT / "scripts/environment.py", *(ROOT / "src").rglob("*.py")]
    messages = "\n".join(text for path in sources for text in strings_in(path))
    page = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")
    quoted = re.findall(r"(?m)^### `(.*)`$", page)
    assert not [text for text in quoted if text not in messages]
    assert len(quoted) > 20


def test_the_pages_that_the_code_names_exist():
    files = [*(ROOT / "src").rglob("*.py"), *ROOT.glob("benchmarks/*.py"), *ROOT.glob("examples/*")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    named = set(re.findall(r"\b(?:docs|reference)/[a-z-]+\.md", text))
    assert named
    assert not [name for name in named if not (ROOT / name).is_file()]
