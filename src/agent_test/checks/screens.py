"""A page should show its content: not nothing, and not an error in its place."""

import re
from collections.abc import Iterator

from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.core.observation import Observation
from agent_test.core.page import Snapshot

_ERROR_TITLE = re.compile(
    r"""\W*((oops|whoops|sorry|uh.oh)\W*)?(looks\ like\ )?(error\W*)?([45]\d\d\W*)?(
        something(\ has)?\ (went|gone)\ wrong | (internal\ )?server\ error
      | (unexpected\ )?application\ error | unhandled\ (runtime\ error|exception)
      | an?\ (unexpected\ |internal\ |unknown\ )?error\ (has\ )?occurred | unexpected\ error
      | (this\ )?page\ (not\ found|expired|could\ not\ be\ found|does\ not\ exist)
      | we(.re|\ are)\ sorry,\ but\ something\ went\ wrong | fatal\ error
      | service\ unavailable | bad\ gateway | whitelabel\ error\ page
      | traceback\ \(most\ recent\ call\ last\) | etwas\ ist\ schief\ ?gelaufen
      | une\ erreur\ (est\ survenue|s.est\ produite) | algo\ (salió\ mal|deu\ errado)
    )(\W*$ | \s*[.!:(—–-] | \ (while|when|on|loading)\b)
    | \W*(error\W*)?(404|500)\W*(not\ found|error)?\W*$ | \W*(not\ found|whoops|error)\W*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ERROR_WORDS = re.compile(
    r"\b(error|failed|failure|could ?n.?t|could not|cannot|unable|went wrong|not found)\b", re.I
)
# An error screen replaces the content. A page with more than this only mentions an error.
_SCREEN_CHARACTERS = 700


def shows_no_error_screen(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    title = error_title(seen.after)
    if not title or (title == error_title(seen.before) and not seen.arrived):
        return
    # The status of a refused page is judged with its request, and so is made-up input.
    if any((each.status or 0) >= 400 for each in seen.documents):
        return
    if seen.typed and re.search("not found|404|not be found|not exist", title, re.IGNORECASE):
        return
    pattern = scene.pattern(scene.url)
    yield Symptom(
        "error-screen",
        "major",
        cause=f"{pattern} {scene.gist(title)}",
        title=f'{pattern} shows an error screen: "{first_line(title, 70)}"',
        detail=f"In place of its content the page says: {seen.after.text[:300]}",
        expected="The page shows its content.",
        url=scene.url,
    )


def is_not_blank(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    page = seen.after
    if not (page.blank and page.is_html and page.url.startswith("http")):
        return
    if (seen.before.blank and not seen.arrived) or any(stop.navigation for stop in seen.stops):
        return
    if any((each.status or 0) >= 400 for each in seen.documents):
        return
    pattern = scene.pattern(scene.url)
    locator = None if seen.arrived else seen.step.locator
    yield Symptom(
        "blank-page",
        "critical",
        cause=f"{pattern} {scene.gist(locator.name) if locator else ''}",
        title=f"{pattern} goes blank after {seen.step.describe()}"
        if locator
        else f"{pattern} is blank",
        detail="The page shows no text, control or picture.",
        expected="The page shows its content.",
        url=scene.url,
    )


def error_title(page: Snapshot) -> str | None:
    if not page.is_html or page.info.row_count > 1:
        return None
    traceback = page.text.startswith("Traceback (most recent call last)")
    if page.text_length > _SCREEN_CHARACTERS and not traceback:
        return None
    opening = re.split(r"(?<=[.!:])\s", page.text, maxsplit=1)[0]
    # A heading below several others heads a section, as in a list of help topics.
    headings = page.headings[:2] if len(page.headings) <= 3 else []
    return next((line for line in (*headings, opening) if _ERROR_TITLE.match(line)), None)


def new_error_alerts(seen: Observation) -> list[str]:
    earlier = () if seen.arrived else seen.before.alerts
    return [text for text in seen.after.alerts if text not in earlier and _ERROR_WORDS.search(text)]


def is_starved(seen: Observation) -> bool:
    """Whether a page that has just loaded lacks its content because a request was stopped."""
    stops = [stop for stop in seen.stops if stop.matters]
    if not stops:
        return False
    page = seen.after
    listed = page.info.row_count > 1 or any(c.row and not c.shared for c in page.controls)
    return bool(
        page.blank
        or page.busy
        or error_title(page)
        or new_error_alerts(seen)
        or (page.info.has_table and page.info.row_count <= 1)
        or (page.text_length < _SCREEN_CHARACTERS and _ERROR_WORDS.search(page.text))
        or (page.text_length < 200 and not listed and _own_controls(page) < 3)
    )


def _own_controls(page: Snapshot) -> int:
    return sum(not control.shared and not control.href for control in page.controls)
