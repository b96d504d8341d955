"""Turns a page's uncaught errors and console errors into `Complaint`s."""

import re
import time
from collections.abc import Callable
from dataclasses import replace

from playwright.async_api import ConsoleMessage, Error

from agent_test.browser.dev_servers import is_dev_tool
from agent_test.model.observation import Complaint
from agent_test.model.stack_traces import format_console_call, frames_in, without_frames
from agent_test.model.text import well_formed

_URL = re.compile(r"https?://[^\s)'\"]+")
# Of the browser's own console lines, these show that the app's code or styles did not load. The
# rest repeat a failed request or are caused by us.
_NO_MODULE = "Failed to load module script"
_BROWSER_COMPLAINT = re.compile(rf"{_NO_MODULE}|Refused to (execute|apply)")
# What React logs as an error, these frameworks log as a warning.
_FRAMEWORK_WARNING = re.compile(r"\[Vue warn\]: (?!Unhandled error)|(%c)?\[svelte\] ")
_OF_A_DEV_SERVER = re.compile(
    r"\[(vite|HMR|WDS|webpack-dev-server|Fast Refresh)\] (?!ERROR in|Internal Server Error)"
)
_MAX_CHARACTERS = 2000


def from_console(message: ConsoleMessage, owns: Callable[[str], bool]) -> Complaint | None:
    text = message.text
    if message.type == "warning":
        wanted = _FRAMEWORK_WARNING.match(text) is not None
    else:
        by_script = bool(message.args) or _BROWSER_COMPLAINT.search(text) is not None
        wanted = message.type in ("error", "assert") and by_script
    if not wanted or _OF_A_DEV_SERVER.match(text):
        return None
    if len(message.args) > 1 and "%" in str(message.args[0]):
        text = format_console_call([str(each) for each in message.args])
    place = message.location
    lines = [str(frame) for frame in frames_in(text)]
    if url := place["url"]:
        lines.append(f"at {url}:{place['lineNumber'] + 1}:{place['columnNumber'] + 1}")
    own = not _URL.match(url) or (owns(url) and not is_dev_tool(url))
    complaint = _complaint(False, without_frames(text), lines, own)
    return replace(complaint, script=url) if text.startswith(_NO_MODULE) else complaint


def from_error(error: Error, owns: Callable[[str], bool]) -> Complaint:
    name = f"{error.name}: " if error.name else ""
    lines = [line.strip() for line in (error.stack or "").splitlines()]
    lines = [line for line in lines if line.startswith("at ") and "://" in line]
    urls = _URL.findall("\n".join(lines))
    own = not urls or any(owns(url) and not is_dev_tool(url) for url in urls)
    return _complaint(True, name + error.message, lines, own)


def _complaint(uncaught: bool, message: str, frames: list[str], own: bool) -> Complaint:
    stack = "\n".join(frames)[:_MAX_CHARACTERS]
    message = well_formed(message[:_MAX_CHARACTERS])
    return Complaint(uncaught, message, well_formed(stack), own, time.monotonic())
