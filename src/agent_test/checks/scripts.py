"""The app's scripts should not throw, or log errors."""

import re
from collections.abc import Iterator

from agent_test.checks.handling import notes_an_expected_reply
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.core.observation import Complaint

# A request's failure is judged from the request itself: it may be a third party's, or one that
# leaving the page cut off. The rest comes from the browser, or from having no user at it.
_NO_FAULT = re.compile(
    r"Failed to fetch(?! dynamically)|Network ?Error|Load failed|ERR_BLOCKED_BY_CLIENT"
    r"|AbortError|CanceledError|operation was aborted|signal is aborted|ResizeObserver loop"
    r"|NotAllowedError|^Script error|User denied|Blocked script execution",
    re.IGNORECASE,
)
_MISSING_DATA = re.compile(r"of (undefined|null)|not iterable|destructure|is not a function")
_FRAME = re.compile(r"at (?:(?:async |new )?(\S+) \()?https?://[^/]+([^\s?#]*?)(?:[?#]\S*)?:\d+")


def no_script_errors(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    outside_failed = any(
        not each.own and each.resource == "script" and (each.failure or (each.status or 0) >= 400)
        for each in seen.exchanges
    )
    for complaint in seen.complaints:
        message = complaint.message
        if not complaint.own or not message.strip() or _NO_FAULT.search(first_line(message, 300)):
            continue
        if notes_an_expected_reply(seen, complaint):
            continue
        doubtful = (seen.deprived and _MISSING_DATA.search(message)) or (
            outside_failed and "is not defined" in message
        )
        yield Symptom(
            "js-error" if complaint.uncaught else "console-error",
            "major" if complaint.uncaught else "minor",
            cause=f"{scene.gist(first_line(message, 300))} {_place(complaint)}",
            title=("Uncaught " if complaint.uncaught else "Console error: ") + first_line(message),
            detail=f"{message}\n{complaint.stack}".strip(),
            expected="The page's scripts run without an error.",
            url=scene.url,
            at=complaint.at,
            message=message,
            doubtful=bool(doubtful),
        )


def page_stays_alive(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    unanswered = any(each.status is None and not each.failure for each in seen.documents)
    if seen.died and not unanswered:
        # A page that dies as it loads is one fault, whichever link led to it.
        loaded = [each.url for each in seen.documents if each.status == 200]
        url, locator = (loaded[-1], None) if loaded else (scene.url, seen.step.locator)
        what = "crashed" if seen.died == "crashed" else "froze"
        yield Symptom(
            "hang",
            "critical",
            cause=f"{scene.pattern(url)} {scene.gist(locator.name) if locator else ''}",
            title=f"The page {what} " + (f"after {seen.step.describe()}" if locator else "on load"),
            detail="The page's process crashed."
            if seen.died == "crashed"
            else f"The page did not respond for {scene.limits.hang_seconds:g} s.",
            expected="The page keeps responding.",
            url=url,
        )


def _place(complaint: Complaint) -> str:
    """The function and file that threw, without line numbers or a bundle's hash."""
    frame = _FRAME.search(complaint.stack) if complaint.uncaught else None
    if not frame:
        return ""
    file = frame[2].rpartition("/")[2]
    is_script = re.search(r"\.([cm]?[jt]sx?|vue|svelte)$", file)  # an inline one is on many pages
    return f"{frame[1] or ''} {re.split(r'[.-]', file)[0] if is_script else ''}"
