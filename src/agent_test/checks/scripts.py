"""The app's scripts should not throw, or log errors."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.checks.error_accounts import account_of, headline_of
from agent_test.checks.error_replies import notes_an_expected_reply
from agent_test.checks.flaws import route_at_fault
from agent_test.checks.frameworks import (
    broke_a_component,
    thrown_on_server,
    unbuilt_file,
    warning_in,
)
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import ErrorLocation, Scene, Symptom, first_line
from agent_test.model.observation import Complaint
from agent_test.model.stack_traces import frames_in

# A request's failure is judged from the request itself: it may be a third party's, or one that
# leaving the page cut off. The rest comes from the browser, or from having no user at it.
_NO_FAULT = re.compile(
    r"Failed to fetch(?! dynamically)|Network ?Error|Load failed|ERR_BLOCKED_BY_CLIENT"
    r"|AbortError|CanceledError|operation was aborted|signal is aborted|ResizeObserver loop"
    r"|NotAllowedError|^Script error|User denied|Blocked script execution"
    r"|WebSocket is already in CLOSING or CLOSED state",
    re.IGNORECASE,
)
_BUILDS = "The app builds without an error."
_MISSING_DATA = re.compile(r"of (undefined|null)|not iterable|destructure|is not a function")
_FRAME = re.compile(r"at (?:(?:async |new )?(\S+) \()?https?://[^/]+([^\s?#]*?)(?:[?#]\S*)?:\d+")


@builtin_check(order=70, browser_shows_it=True)
def no_script_errors(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    outside_failed = any(
        not each.own and each.resource == "script" and (each.failure or (each.status or 0) >= 400)
        for each in seen.exchanges
    )
    # Nothing else can be expected to work in an app that does not build.
    for complaint in list(filter(unbuilt_file, seen.complaints)) or seen.complaints:
        message = complaint.message
        if not complaint.own or not message.strip() or _NO_FAULT.search(first_line(message, 300)):
            continue
        if notes_an_expected_reply(seen, complaint):
            continue
        doubtful = (seen.load_request_stopped and _MISSING_DATA.search(message)) or (
            outside_failed and "is not defined" in message
        )
        yield replace(_symptom_of(complaint, scene), doubtful=bool(doubtful))
    yield from _overlay_alone(scene)


def _symptom_of(complaint: Complaint, scene: Scene) -> Symptom:
    message = complaint.message
    line, wording = headline_of(complaint), scene.without_ids(first_line(message, 300))
    logged = Symptom(
        "console-error",
        "minor",
        cause=f"{wording} ",
        title=f"Console error: {line}",
        detail=account_of(complaint, scene),
        expected="The page's scripts run without an error.",
        url=scene.url,
        at=complaint.at,
        message=message,
        place=ErrorLocation(
            _place(complaint), next((each.line for each in frames_in(complaint.stack)), 0)
        ),
    )
    if file := unbuilt_file(complaint):
        return replace(
            logged,
            kind="js-error",
            severity="major",
            cause=f"build of {file}",
            title=f"{file} does not build",
            detail=message,
            expected=_BUILDS,
            place=None,
        )
    if thrown_on_server(complaint):
        return replace(
            logged,
            kind="http-5xx",
            severity="major",
            title=f"A server component threw {line}",
            expected="The server renders the page without an error.",
        )
    if warning := warning_in(complaint):
        title = f"Framework warning: {line}"
        detail = logged.detail if complaint.sources else message  # the stack is the framework's
        return replace(logged, cause=scene.without_ids(warning), title=title, detail=detail)
    if complaint.uncaught or broke_a_component(complaint):
        title = f"Uncaught {line}" if complaint.uncaught else f"A component threw {line}"
        cause = f"{wording} {_place(complaint)}"
        return replace(logged, kind="js-error", severity="major", cause=cause, title=title)
    return logged


def _overlay_alone(scene: Scene) -> Iterator[Symptom]:
    """A build error that nothing else shows, since the server still has the last good build."""
    seen = scene.seen
    told = any((each.status or 0) >= 500 for each in seen.exchanges) or any(
        each.own and not warning_in(each) for each in seen.complaints
    )
    # The overlay opens in every tab, so only a load can be blamed for it.
    if seen.overlay and seen.documents and not told:
        yield Symptom(
            "console-error",
            "major",
            cause=scene.without_ids(first_line(seen.overlay, 300)),
            title=f"The dev server shows an error: {first_line(seen.overlay)}",
            detail=seen.overlay,
            expected=_BUILDS,
            url=scene.url,
        )


@builtin_check(order=10, browser_shows_it=True)
def page_stays_alive(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    unanswered = any(each.is_pending for each in seen.documents)
    if seen.died and not unanswered:
        # A page that dies as it loads is one fault, whichever link led to it.
        loaded = [each.url for each in seen.documents if each.status == 200]
        step = scene.last_action.step
        url, locator = (loaded[-1], None) if loaded else (scene.url, step.locator)
        route = scene.pattern(url) if loaded else route_at_fault(scene)
        control = scene.without_ids(locator.name) if locator else ""
        what = "crashed" if seen.died == "crashed" else "froze"
        yield Symptom(
            "hang",
            "critical",
            cause=f"{route} {control}",
            former_cause=f"{scene.pattern(url)} {control}",
            title=f"The page {what} " + (f"after {step.describe()}" if locator else "on load"),
            detail="The page's process crashed."
            if seen.died == "crashed"
            else f"The page did not respond for {scene.limits.hang_seconds:g} s.",
            expected="The page keeps responding.",
            url=url,
        )


def _place(complaint: Complaint) -> str:
    """The function and file that threw, without line numbers or a bundle's hash."""
    frame = _FRAME.search(complaint.stack)
    if not frame:
        return ""
    file = frame[2].rpartition("/")[2]
    is_script = re.search(r"\.([cm]?[jt]sx?|vue|svelte)$", file)  # an inline one is on many pages
    if file.endswith("._.js"):  # Turbopack names a chunk by a hash of all that is in it
        is_script = None
    return f"{frame[1] or ''} {re.split(r'[.-]', file)[0] if is_script else ''}"
