"""The assertions that Playwright has no matcher for. `codegen.assertions` writes their calls."""

import contextlib
import re
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from playwright.sync_api import Error, Frame, Locator, Page

from agent_test.codegen.runtime.placeholders import EXPECT_MS, root_of

_VALUES = r"""(element) => {
  const chosen = [...(element.selectedOptions ?? [])].map((option) => option.label).join(", ");
  const all = [element.value ?? element.innerText, ...(chosen ? [chosen] : [])];
  return all.map((each) => String(each).replace(/\s+/g, " ").trim());
}"""
_STATE = """(element, state) => {
  const details = element.matches("details, summary") && element.closest("details");
  if (state === "expanded" && details) return details.open;
  if (state === "selected" && element.matches("option")) return element.selected;
  const stated = element.getAttribute(`aria-${state}`);
  return stated && stated === "true";
}"""


def phrase(text: str) -> re.Pattern[str]:
    """Matches `text` in any case and spacing, and a number at either end only whole."""
    before = r"(?<!\d)(?<!\d[.,])" if text[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if text[-1:].isdigit() else ""
    return re.compile(before + r"\s+".join(map(re.escape, text.split())) + after, re.IGNORECASE)


def expect_text(where: Page | Locator, text: str, timeout: float | None = None) -> None:
    """The page, or one of the elements, shows the text."""
    _expect_texts(where, text, True, timeout)


def expect_no_text(where: Page | Locator, text: str, timeout: float | None = None) -> None:
    _expect_texts(where, text, False, timeout)


def _expect_texts(where: Page | Locator, text: str, wanted: bool, timeout: float | None) -> None:
    def read() -> list[str] | None:
        with contextlib.suppress(Error):  # the page or a frame is loading another
            return _texts(where, text)
        return None

    def holds(texts: list[str] | None) -> object:
        return texts and any(map(phrase(text).search, texts)) == wanted

    page = where.page if isinstance(where, Locator) else where
    expected = f"{'the' if wanted else 'no'} text {text!r}"
    _poll(page, read, holds, expected, EXPECT_MS if timeout is None else timeout)


def _texts(where: Page | Frame | Locator, text: str) -> list[str]:
    """An element's own text leaves out what is in its shadow roots and its frames."""
    scope = where if isinstance(where, Locator) else where.locator("body")
    texts = scope.or_(scope.get_by_text(text).filter(visible=True)).all_inner_texts()
    frames = scope.locator("iframe").or_(scope.locator("iframe:scope")).filter(visible=True)
    for element in frames.element_handles():
        if (frame := element.content_frame()) and frame.url:  # a lazy one would never answer
            texts += _texts(frame, text)
    return texts


def expect_address(page: Page, expected: str, timeout: float = EXPECT_MS) -> None:
    """A path must be the whole path, with `*` for anything. A query or a hash counts only where
    one is expected. Any other text may stand anywhere in the address."""
    pattern = re.escape(expected.rstrip("/")).replace(r"\*", ".*")
    end = "$" if "?" in expected else r"(\?|$)" if "#" in expected else "([?#]|$)"
    wanted = f"^{pattern}/*{end}" if expected.startswith("/") else re.escape(expected)

    def address() -> str:
        return unquote(re.sub("^[^/]*//[^/]*", "", page.url).removeprefix(root_of(page)))

    _poll(page, address, lambda at: re.search(wanted, at), f"the address {expected!r}", timeout)


def expect_value(control: Locator, value: str) -> None:
    """For a select, `value` is the label or the value of the chosen option."""
    _poll(
        control.page,
        lambda: control.evaluate(_VALUES),
        lambda found: value in found,
        f"the value {value!r}",
    )


def expect_state(control: Locator, state: str, is_set: bool) -> None:
    _poll(
        control.page,
        lambda: control.evaluate(_STATE, state),
        lambda found: found is is_set,
        f"{state} to be {is_set}",
    )


def _poll(
    page: Page,
    read: Callable[[], Any],
    holds: Callable[[Any], object],
    expected: str,
    timeout: float = EXPECT_MS,
) -> None:
    give_up = time.monotonic() + timeout / 1000
    while not holds(actual := read()):
        assert time.monotonic() < give_up, f"Expected {expected}, but found {actual!r}"
        page.wait_for_timeout(50)
