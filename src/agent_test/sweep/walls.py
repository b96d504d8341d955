"""Whether a run got to test anything, or saw only a wall: a page that stands before the app.

It goes by what could be done, never by the words on a page.
"""

from collections.abc import Sequence

from agent_test.model.coverage import total_of
from agent_test.model.results import PageReach, RouteResult, walk_nodes
from agent_test.model.text import counted

ENOUGH_CONTROLS = 3  # a wall may have a working button or two
_FEW_PAGES = 3  # and links to its terms, its privacy notice and its help
_MANY_ROUTES = 3
_NEXT_TO_NOTHING = 10  # percent
_MAX_NAMED = 4


def wall_in(results: Sequence[RouteResult]) -> str | None:
    """What the run saw, if that was only a page that stands in place of the app."""
    surveyed = [(result, result.reach) for result in results if result.reach]
    if not surveyed or any(result.is_tested and not result.reach for result in results):
        return None
    first, front = max(surveyed, key=lambda each: each[1].is_start)
    shown = f'"{front.headline}"' if front.headline else "a page with no text"
    reaches = [reach for _, reach in surveyed]
    is_one_page = len(reaches) >= _MANY_ROUTES and all(r.page == front.page for r in reaches)
    # What lies behind controls that were left is not known.
    is_open = total_of(each.coverage for each in results).left >= ENOUGH_CONTROLS
    is_app = is_open or any(map(_exercised_real_features, results)) or _is_an_app(front, reaches)
    if is_app and not is_one_page:
        return None
    where = f"All {len(reaches)} routes show" if is_one_page else f"{first.route} shows"
    owner = max((r for r, reach in surveyed if reach.page == front.page), key=_size)
    return (
        f"Next to nothing could be tested. {where} {shown}. {_what_could_be_done(owner)} If that "
        "page stands in front of the app, get past it with `agent-test login`, wait until it is "
        "gone, or give another address."
    )


def too_little_in(results: Sequence[RouteResult]) -> str | None:
    """A sentence, if the run left nearly every control untried: about one was used on a route."""
    coverage = total_of(result.coverage for result in results)
    if coverage.percent is None or coverage.percent >= _NEXT_TO_NOTHING:
        return None
    if coverage.exercised > max(len(results), ENOUGH_CONTROLS - 1):
        return None
    return (
        f"Next to nothing was tested: {counted(coverage.exercised, 'control')} exercised, and "
        f"{coverage.left} left. The report says why. Remove the cause, then run "
        "`agent-test run --retest incomplete`."
    )


def _is_an_app(front: PageReach, reaches: Sequence[PageReach]) -> bool:
    aside = {page for each in reaches for page in each.footer} - {front.page}
    aside -= {p for each in reaches if each.page not in aside for p in (*each.menu, *each.linked)}
    main = [each for each in reaches if each.page not in aside]
    fronts = [each for each in main if each.page == front.page]
    working = len(max((each.working for each in fronts), key=len))
    menu = {page for each in main for page in each.menu} - {front.page}
    pages = {page for each in main for page in (each.page, *each.menu, *each.linked)} - {front.page}
    if working >= ENOUGH_CONTROLS or any(each.working for each in main if each not in fronts):
        return True
    if (working or pages) and any(each.has_records for each in main):
        return True
    if any(each.is_barred for each in fronts):
        return len(menu) > 1 or working + len(menu) >= ENOUGH_CONTROLS or len(pages) > _FEW_PAGES
    if any(each.is_everywhere for each in fronts):
        return bool(pages)
    is_content = front.is_beside_start and not front.is_start
    return bool(working or pages) or is_content or len(aside) > _FEW_PAGES + 1


def _exercised_real_features(result: RouteResult) -> bool:
    """Whether a control wrote with the user's consent, or set off a real fault."""
    faults = (each for each in result.findings if each.severity != "minor")
    if any(step.locator and step.locator.role != "link" for f in faults for step in f.steps):
        return True
    return any(node.action_result == "written" for node in walk_nodes(result.actions))


def _size(result: RouteResult) -> int:
    return result.coverage.exercised + result.coverage.stopped


def _what_could_be_done(result: RouteResult) -> str:
    nodes = [node for node in result.actions if node.outcome != "same"]
    if not nodes:
        return "It has no control."
    fates = (
        f'"{node.label[:40]}" ({node.note or (node.action_result or "used").replace("_", " ")})'
        for node in sorted(nodes, key=lambda node: node.outcome != "stopped")[:_MAX_NAMED]
    )
    more = f", and {len(nodes) - _MAX_NAMED} more" if len(nodes) > _MAX_NAMED else ""
    return f"It offers only {', '.join(fates)}{more}."
