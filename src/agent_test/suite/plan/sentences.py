"""Steps as the sentences of plan.md, and such sentences as steps again."""

import json
import re
from collections.abc import Iterable, Mapping

from agent_test.model.matchers import COUNT, STATES
from agent_test.model.steps import Action, AssertionKind, Locator, Step, expect, navigate
from agent_test.model.urls import address_of

_ACTIONS: dict[Action, tuple[str, ...]] = {
    "click": ("Click {target}",),
    "dblclick": ("Double-click {target}",),
    "rightclick": ("Right-click {target}",),
    "hover": ("Point at {target}",),
    "fill": ("Type {quoted} into {target}",),
    "select": ("Choose {quoted} in {target}",),
    "press": ("Press {word} in {target}", "Press {word}"),
    "scroll": ("Scroll to the end",),
    "back": ("Go back",),
    "forward": ("Go forward",),
    "reload": ("Reload",),
}
_ASSERTIONS: dict[AssertionKind, tuple[str, ...]] = {
    "url": ("Expect the address {quoted}",),
    "title": ("Expect the title {quoted}",),
    "text": ("Expect the text {quoted} in {target}", "Expect the text {quoted}"),
    "no-text": ("Expect no text {quoted} in {target}", "Expect no text {quoted}"),
    "value": ("Expect the value {quoted} in {target}",),
    "count": ("Expect a count of {quoted} for {target}",),
    "visible": ("Expect {target} to be visible",),
    "hidden": ("Expect {target} to be hidden",),
    "state": ("Expect {target} to be {word}",),
    "no-errors": ("Expect no errors",),
}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PARTS = {"target": ".+", "quoted": _QUOTED, "word": r"[\w+]+"}
_TARGET = re.compile(
    rf"(?:the )?(?P<role>[a-z]+)(?: (?P<name>{_QUOTED}))?"
    rf"(?: in row (?P<row>{_QUOTED}))?(?: in dialog (?P<dialog>{_QUOTED}))?"
)
_ROLES = re.compile(
    "alert|button|cell|checkbox|columnheader|combobox|dialog|heading|link|list|listbox|listitem"
    "|menu|menuitem|option|radio|row|searchbox|spinbutton|status|switch|tab|table|tabpanel|textbox"
)


def sentence_for(step: Step) -> str:
    if step.action == "navigate":
        return f"Open {address_of(step.target)}"
    if step.assertion:
        forms, value = _ASSERTIONS.get(step.assertion.kind, ()), step.assertion.expected
    else:
        forms, value = _ACTIONS.get(step.action, ()), step.value or ""
    form = next((each for each in forms if ("{target}" in each) == bool(step.locator)), None)
    if form is None or step.at or (value and "{quoted}" not in form and "{word}" not in form):
        said = step.describe()
        return said[:1].upper() + said[1:]
    target = step.locator and describe_locator(step.locator)
    return form.format(target=target, quoted=json.dumps(value, ensure_ascii=False), word=value)


def describe_locator(locator: Locator) -> str:
    """A control with no name is described by the CSS selector that its test has, if any."""
    last = locator.query.hops[-1] if locator.query else None
    css = last.value if last and last.by == "css" else None
    return locator.model_copy(update={"css": css}).describe()


def steps_of(sentences: Iterable[str], known: Iterable[Step]) -> list[Step] | None:
    """Parses the sentences. None if one of them needs a model to be understood.

    A sentence that describes one of the `known` steps stands for that step; the last wins.
    """
    by_sentence = {normalized(sentence_for(step)): step for step in known}
    locators = {
        describe_locator(step.locator): step.locator
        for step in by_sentence.values()
        if step.locator
    }
    steps = [by_sentence.get(normalized(e)) or _read(normalized(e), locators) for e in sentences]
    read = [step for step in steps if step]
    return read if read and len(read) == len(steps) and read[0].action == "navigate" else None


def normalized(text: str) -> str:
    return " ".join(re.sub("[“”„]", '"', text).split()).removesuffix(".")


def _read(text: str, locators: Mapping[str, Locator]) -> Step | None:
    if address := re.fullmatch(r"(?i:open|go to) `?(/(?!/)[^\s`]*)`?", text):
        return navigate(address[1])
    for action, forms in _ACTIONS.items():
        if found := _match(forms, text, locators):
            return Step(action=action, locator=found[0], value=found[1])
    for kind, forms in _ASSERTIONS.items():
        if found := _match(forms, text, locators):
            locator, expected = found[0], found[1] or ""
            fits = {"state": expected in STATES, "count": bool(COUNT.fullmatch(expected))}
            is_empty = found[1] == "" and kind != "value"
            return expect(kind, expected, locator) if fits.get(kind, not is_empty) else None
    return None


def _match(
    forms: Iterable[str], text: str, locators: Mapping[str, Locator]
) -> tuple[Locator | None, str | None] | None:
    for form in forms:
        pattern = form.format(**{name: f"(?P<{name}>{part})" for name, part in _PARTS.items()})
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            said = found.groupdict()
            target = said.get("target")
            locator = locators.get(target) or _locator(target) if target else None
            if locator or not target:
                return locator, _unquoted(said["quoted"]) if "quoted" in said else said.get("word")
    return None


def _locator(target: str) -> Locator | None:
    found = _TARGET.fullmatch(target)
    if not found:
        return None
    name, row, dialog = (found[key] and _unquoted(found[key]) for key in ("name", "row", "dialog"))
    if name and found["role"] == "field":
        return Locator(label=name, row=row, dialog=dialog)
    if name and found["role"] == "text":
        return Locator(text=name, row=row, dialog=dialog)
    if _ROLES.fullmatch(found["role"]):
        return Locator(role=found["role"], name=name or "", row=row, dialog=dialog)
    return None


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]
