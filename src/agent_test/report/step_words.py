"""Steps as a person would say them. `Step.describe` is for agents, and is part of some ids."""

import re

from agent_test.model.steps import Locator, Step
from agent_test.model.text import quoted

_NOUNS = {
    "generic": "",
    "none": "",
    "presentation": "",
    "textbox": "field",
    "spinbutton": "number field",
    "searchbox": "search field",
    "combobox": "dropdown",
    "listbox": "list",
    "listitem": "list item",
    "menuitem": "menu item",
    "menuitemcheckbox": "menu item",
    "menuitemradio": "menu item",
    "treeitem": "tree item",
    "columnheader": "column heading",
    "rowheader": "row heading",
    "gridcell": "cell",
    "radio": "radio button",
    "img": "image",
}
_VERBS = {
    "click": "Click",
    "dblclick": "Double-click",
    "rightclick": "Right-click",
    "hover": "Point at",
    "focus": "Move the focus to",
}
_ALWAYS_THE_SAME = {
    "click-backdrop": "Click beside the dialog",
    "back": "Go back",
    "forward": "Go forward",
    "reload": "Reload the page",
}


def in_words(step: Step) -> str:
    said = _action(step)
    if said is None:
        said = step.describe()
        return said[:1].upper() + said[1:]
    return f"{said} {step.manner_in_words}".strip()


def _action(step: Step) -> str | None:
    """None where the step's own description reads well enough."""
    control = _control(step.locator) if step.locator else step.target
    if step.at:
        control += f", {step.at[0]} pixels from its left and {step.at[1]} from its top"
    value = step.value or ""
    match step.action:
        case "navigate":
            language = f" with the browser's language set to {step.language}"
            return f"Open {step.target}{language if step.language else ''}"
        case "fill":
            return f"Type {quoted(value)} into {control}" if value else f"Clear {control}"
        case "select":
            return f"Choose {quoted(value) if value else 'the empty option'} in {control}"
        case "press":
            return f"Press {value}{control and f' in {control}'}"
        case "upload":
            return f"Upload {quoted(value) if value else 'a file'} with {control}"
        case "drag":
            end = f"onto {_control(step.to)}" if step.to else _distance(value)
            return f"Drag {control} {end}"
        case "scroll":
            how = f"{value} pixels" if value[-1:].isdigit() else value or "to the end"
            return f"Scroll {how}{control and f' in {control}'}"
        case "wait" if step.until_loaded:
            return f"Wait until the page has loaded{value and f', for at most {value} s'}"
        case "wait" if not control:
            return f"Wait {value} s" if value else "Wait a moment"
        case action if action in _VERBS:
            return f"{_VERBS[action]} {control}"
    return _ALWAYS_THE_SAME.get(step.action)


def _control(locator: Locator) -> str:
    noun = _NOUNS.get(locator.role, locator.role)
    if locator.selector:
        words = f"the element {locator.selector}"
    elif locator.label:
        words = f"the {quoted(locator.label)} field"
    elif name := locator.text or locator.name:
        words = f"the {quoted(name)} {noun}" if noun else quoted(name)
    elif locator.column:
        words = f"the {noun or 'cell'} in the column {quoted(locator.column)}"
    else:
        hint = locator.test_id or " > ".join((locator.css or "").split(" > ")[-3:])
        words = f"the unnamed {noun or 'element'} ({hint})" if hint else f"the {noun or 'element'}"
    if locator.nth is not None:
        words += f" (match {locator.nth + 1})"
    scopes = {"row": locator.row, "dialog": locator.dialog, "frame": locator.frame}
    return words + "".join(f" in the {kind} {quoted(it)}" for kind, it in scopes.items() if it)


def _distance(value: str) -> str:
    found = re.fullmatch(r"(-?)(\d+),(-?)(\d+)", value)
    if not found:
        return f"by {value} pixels"
    ways = ((found[2], "left" if found[1] else "right"), (found[4], "up" if found[3] else "down"))
    return " and ".join(f"{pixels} pixels {way}" for pixels, way in ways if int(pixels))
