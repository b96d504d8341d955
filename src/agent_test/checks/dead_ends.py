"""A page that the app leads to should lead on, or back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent_test.checks.flaws import got_an_http_error, script_or_request_failed
from agent_test.checks.registry import builtin_check
from agent_test.checks.screens import error_title
from agent_test.checks.symptom import Scene, Symptom, symptom
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path, same_page
from agent_test.model.text import split_words

# Such a page is meant to be nothing but its content.
_STANDS_ALONE = re.compile(
    r"\b(print\w*|druck\w*|imprim\w*|raw|plain|source|preview|embed\w*|export|pdf|receipt|label"
    r"|kiosk|present\w*|full ?screen|health\w*|ping|version|licen[sc]e|phpinfo)\b"
)
_DOCUMENT_CHARACTERS = 1500


@builtin_check(order=190)
def offers_a_way_on(scene: Scene) -> Iterator[Symptom]:
    """That it has no control is one reason. That it is dressed as an app page is the other."""
    seen, page = scene.seen, scene.seen.after
    came_by = seen.step.locator
    if not came_by or not seen.arrived or same_page(page.url, seen.before.url):
        return
    has_navigation = any(each.shared for each in seen.before.controls)
    if _ways_from(page) or not (has_navigation and page.is_html and page.headings):
        return
    is_unfinished = page.blank or page.busy or seen.stops or seen.load_request_stopped
    has_failed = got_an_http_error(seen) or script_or_request_failed(seen) or error_title(page)
    names = " ".join(split_words(f"{came_by.name} {page.url.split('/', 3)[-1]}"))
    if is_unfinished or has_failed or seen.native or _STANDS_ALONE.search(names):
        return
    pattern = scene.pattern(page.url)
    found = symptom(
        scene,
        f"{pattern} offers no way on",
        detail=f"{came_by.describe()} on {route_path(seen.before.url)} leads to a page with no "
        "link or working control, so only the browser's Back button leaves it.",
        expected="The page has the app's navigation, or a link back.",
        severity="minor",
        cause=f"{pattern} dead end",
    )
    is_of_the_app = (
        not seen.documents
        or _style_sheets([seen]) & _style_sheets(scene.earlier)
        or _site_names(page) & _site_names(seen.before)
    )
    is_a_document = page.text_length > _DOCUMENT_CHARACTERS or page.info.row_count > 1
    yield replace(found, lead=is_a_document or not is_of_the_app)


def _ways_from(page: Snapshot) -> int:
    return sum(
        not (each.disabled or (each.href and same_page(each.href, page.url)))
        for each in page.controls
    )


def _site_names(page: Snapshot) -> set[str]:
    """The parts of a title such as "Orders | Harbour"."""
    parts = re.split(r" [-|·•:\u2013\u2014]+ ", page.info.title)
    return set(parts) if len(parts) > 1 else set()


def _style_sheets(steps: Sequence[Observation]) -> set[str]:
    return {each.url for seen in steps for each in seen.exchanges if each.resource == "style"}
