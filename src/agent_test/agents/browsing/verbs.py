"""The verbs of the agents' browser. Help, the prompts and the hook's allow-list come from here.

The hook loads this, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

# What a prompt shows in place of the password. It needs no quotes in a shell.
PASSWORD_REFERENCE = "@secret:password"


class VerbHelp(NamedTuple):
    """The help text of one verb."""

    usage: str
    summary: str


VERBS: dict[str, VerbHelp] = {
    "open": VerbHelp("open URL", "Load a page of the app, by its URL or path."),
    "snapshot": VerbHelp(
        "snapshot [-i] [-u] [-s TARGET] [--rows N] [--from N]",
        "Read the page. -i: controls only. -u: with link addresses. -s: one part. --rows N: "
        "tables from their row N on. --from N: a long reading from its line N on.",
    ),
    "click": VerbHelp(
        "click TARGET [X Y]",
        "Click a control; this also ticks a checkbox. X Y: a point in a drawing, from its corner.",
    ),
    "dblclick": VerbHelp("dblclick TARGET", "Double-click a control."),
    "rightclick": VerbHelp("rightclick TARGET", "Click with the right button."),
    "drag": VerbHelp(
        "drag TARGET TARGET | drag TARGET RIGHT DOWN", "Drag onto an element, or by so many pixels."
    ),
    "upload": VerbHelp(
        "upload TARGET [png|jpg|gif|pdf|txt|csv|json|xml|svg]",
        "Give a small made-up file to a file field, or to the button that asks for one.",
    ),
    "hover": VerbHelp("hover TARGET", "Bring a control into view and point at it."),
    "fill": VerbHelp("fill TARGET TEXT", "Replace what a field holds."),
    "select": VerbHelp("select TARGET OPTION", "Choose an option of a native select."),
    "press": VerbHelp(
        "press KEY", "Press a key where the focus is: Enter, Escape, Tab, Control+a."
    ),
    "scroll": VerbHelp("scroll up|down|left|right [PIXELS]", "Scroll the page or its main pane."),
    "back": VerbHelp("back", "Go back in the history."),
    "forward": VerbHelp("forward", "Go forward in the history."),
    "reload": VerbHelp("reload", "Load this page again, as the browser's button does."),
    "resize": VerbHelp("resize WIDTH HEIGHT", "Resize the window until the next `open`."),
    "get": VerbHelp(
        "get url|title | get text|value|count TARGET | get attr TARGET NAME", "Read one fact."
    ),
    "is": VerbHelp("is visible|enabled|checked TARGET", "Answer true or false."),
    "wait": VerbHelp(
        "wait MILLISECONDS|TARGET | wait --text TEXT | wait --url PATTERN",
        "Wait for something slow. Actions settle by themselves.",
    ),
    "screenshot": VerbHelp(
        "screenshot [LABEL]", "Save a picture of the window, and give its path."
    ),
    "errors": VerbHelp("errors", "List the errors and stopped writes so far, by step."),
    "close": VerbHelp("close", "Close the tab."),
    "help": VerbHelp("help", "List these verbs."),
}

# Only the sessions of a `browser-test` case have these, and only a writer's has `write`.
CASE_VERBS: dict[str, VerbHelp] = {
    "check": VerbHelp("check N [TARGET]", "Make check N of your case on the page as it is now."),
    "write": VerbHelp("write N TARGET", "Make confirmed write N, with the control that it names."),
}

# Only the session of a suite's generator has these.
SUITE_VERBS: dict[str, VerbHelp] = {
    "start": VerbHelp("start URL", "Begin the test, or begin it again, in a new tab on that page."),
    "expect": VerbHelp(
        "expect KIND [TARGET] [EXPECTED]", "Check the page, and record the check if it holds."
    ),
}

ALL_VERBS = VERBS | CASE_VERBS | SUITE_VERBS


def verb_help(more: Collection[str] = ()) -> str:
    """Returns the help for the usual verbs, and for the further ones named in `more`."""
    verbs = [verb for name, verb in ALL_VERBS.items() if name in VERBS or name in more]
    lines = [f"{verb.usage}\n    {verb.summary}" for verb in verbs]
    return "\n".join([*lines, "A TARGET is a ref from a reply, such as @e3, or a CSS selector."])
