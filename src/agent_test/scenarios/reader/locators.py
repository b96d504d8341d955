"""Reads which element a step of a scenario is about."""

from typing import Any

from agent_test.config import values
from agent_test.model.steps import Locator
from agent_test.scenarios.reader.values import (
    Keys,
    Value,
    as_typed,
    keys_of,
    required_text,
    selector,
)

_MAIN_KEYS = ("selector", "label", "text", "role")  # a target has one of these, or only a test id
_SHARED = ("selector", "label", "role", "test_id", "row", "column", "dialog", "frame", "nth", "css")
NESTED_KEYS = (*_SHARED, "name", "text")
# In a step, `name` and `text` have other meanings.
_RENAMED = {"named": "name", "with_text": "text"}
TARGET_KEYS = ("target", *_SHARED, *_RENAMED)

_ROLES = """alert alertdialog application article banner blockquote button caption cell checkbox
code columnheader combobox complementary contentinfo definition deletion dialog directory document
emphasis feed figure form generic grid gridcell group heading img insertion link list listbox
listitem log main marquee math meter menu menubar menuitem menuitemcheckbox menuitemradio
navigation note option paragraph progressbar radio radiogroup region row rowgroup rowheader
scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch
tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem"""
ROLES = tuple(_ROLES.split())


def read_locator(keys: Keys, step: Value) -> Locator | None:
    given = {_RENAMED.get(key, key): keys[key] for key in TARGET_KEYS[1:] if key in keys}
    if "role" in given and "name" not in given and "name" in keys:
        # Taken for the element's name, a step's title would match nothing, and so pass these.
        if "count" in keys or ("visible" in keys and not keys["visible"].switch()):
            role = required_text(given["role"])
            raise keys["name"].error(
                f"name may be the step's or the element's. Write target: {{role: {role}}}, with "
                "the element's name inside the braces if it has one.",
            )
        given["name"] = keys["name"]
    if target := keys.get("target"):
        is_nested = isinstance(target.data, dict)
        given |= keys_of(target, NESTED_KEYS) if is_nested else {"selector": target}
    elif not given:
        return None
    main = [key for key in _MAIN_KEYS if key in given]
    if len(main) > 1:
        raise given[main[1]].error(f"give {main[0]} or {main[1]}, not both.")
    if not (main or "test_id" in given or "css" in given) or ("name" in given and main != ["role"]):
        message = "a target needs a selector, a label, a text, a test_id, or a role with its name."
        raise (target or step).error(message)
    fields: dict[str, Any] = {key: _field(key, value) for key, value in given.items()}
    if "css" in fields and not main and "test_id" not in fields:
        fields["selector"] = fields.pop("css")
    return Locator(**fields)


def read_drop_place(value: Value) -> Locator | None:
    """The `to` of a drag, which is written as a `target` is."""
    return read_locator({"target": value}, value)


def _field(key: str, value: Value) -> str | int:
    if key == "nth":
        return value.read(values.whole_number) - 1
    if key == "role":
        return value.choice(ROLES)
    if key in ("selector", "css"):
        return selector(value)
    if key == "label":
        return required_text(value).rstrip(" :*") or required_text(value)
    return as_typed(value).strip() if key == "name" else required_text(value)
