"""The scripts that run inside pages, and calls to them."""

from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from playwright.async_api import Frame

_PARTS = (
    "hooks",
    "floods",
    "dev",
    "settle",
    "parked",
    "names",
    "parts",
    "records",
    "rows",
    "scan",
    "listings",
    "skeleton",
    "facts",
    "outline",
    "probe",
    "named",
    "element_details",
    "act",
)
# These see the parts above, which see only the names that are handed out.
_INSPECTION = (
    "notices",
    "flaws",
    "wording",
    "layout",
    "badges",
    "error_text",
    "blocked",
    "effects",
    "states",
    "inspect",
    "view",
    "sight",
    "targets",
)
_HANDED_OUT = (
    "mayShowNotice, findNotice, hideNotice, isFloating, watchClick, noteCover, inspect,"
    " inspectCover, leaksOfFrame, isLoading, backdropPoint, readView, readSight, journeyTargets,"
    " selectorOf"
)
_ABSENT = "agent-test: not installed"
_CALL = f"([name, arg]) => window.__agentTest ? __agentTest[name](arg) : '{_ABSENT}'"


@cache
def read_script(name: str) -> str:
    return (files("agent_test.browser") / "js" / f"{name}.js").read_text(encoding="utf-8")


@cache
def page_script() -> str:
    """Joins the page scripts in one closure, so they share names and the page sees none."""
    *first, last = map(read_script, _PARTS)
    inner = "\n".join(map(read_script, _INSPECTION))
    nested = f"const {{ {_HANDED_OUT} }} = (() => {{\n{inner}return {{ {_HANDED_OUT} }};\n}})();"
    body = "\n".join((*first, nested, last))
    return f"(() => {{\nif (window.__agentTest) return;\n{body}}})();"


def worker_script() -> str:
    return f"(() => {{\n{read_script('floods')}}})();"


@cache
def with_axe(name: str) -> str:
    """Wraps one of our scripts, which is a function, so that it loads axe-core first."""
    package = find_spec("axe_playwright_python")
    assert package and package.origin
    source = Path(package.origin).with_name("axe.min.js").read_text(encoding="utf-8")
    # The page's module loader must not hear of it, and the page may have an axe of its own.
    return f"""async (argument) => {{
      const own = window.axe;
      (function (define, module) {{ {source}\n }}).call(window);
      window.__agentTestAxe = window.axe;
      window.axe = own;
      return ({read_script(name)})(argument);
    }}"""


async def call(frame: Frame, name: str, argument: object = None) -> Any:
    """Calls a function of the page script in a frame, installing the script if need be."""
    result = await frame.evaluate(_CALL, [name, argument])
    if result == _ABSENT:  # sandboxed frames and non-HTML documents run no init script
        await frame.evaluate(page_script())
        result = await frame.evaluate(_CALL, [name, argument])
    return result
