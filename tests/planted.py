"""Pages with planted faults: `boom('name')` throws an error that a finding can be traced to."""

import re
from collections.abc import Iterable

from tests.site_kit import Run

_HELPERS = """
const boom = (name) => { throw new Error('planted <' + name + '>') };
const $ = (id) => document.getElementById(id);
const show = (id) => { $(id).hidden = false }, hide = (id) => { $(id).hidden = true };
"""
_STYLE = """
[hidden] { display: none !important }
.veil { position: fixed; inset: 0; z-index: 9; background: #0006 }
.veil > div { margin: 90px auto; width: 420px; padding: 20px; background: #fff }
.pop { position: absolute; z-index: 20; background: #fff; border: 1px solid; padding: 4px }
.hand { cursor: pointer }
"""


def bare(body: str, script: str = "", style: str = "") -> str:
    """A page with no landmark and no heading, unless `body` has them."""
    return (
        "<!doctype html><html lang=en><meta charset=utf-8><title>Harbour</title>"
        f"<link rel=icon href=data:,><style>{_STYLE}{style}</style>"
        f"<script>{_HELPERS}</script><body>{body}<script>{script}</script>"
    )


def links(paths: Iterable[str]) -> str:
    return " ".join(f"<a href='{path}'>{path.strip('/#') or 'home'}</a>" for path in paths)


def planted(run: Run) -> dict[str, list[str]]:
    """The steps of each finding after the load, by its fault's name; any other's by its title."""
    found = {}
    for finding in run.findings:
        name = re.search(r"planted <(.*?)>", finding["title"])
        key = name[1] if name else finding["title"]
        assert key not in found, f"{key} is reported twice"
        found[key] = [f"{step['action']} {step['target']}".strip() for step in finding["steps"][1:]]
    return found


def last_steps(run: Run) -> dict[str, str]:
    return {name: steps[-1] if steps else "load" for name, steps in planted(run).items()}
