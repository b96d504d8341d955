"""What the reports call a control."""

from agent_test.model.page import Control

_TYPES = {
    "tab": "tab",
    "link": "link",
    **dict.fromkeys(("checkbox", "switch", "radio"), "toggle"),
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio", "option"), "dropdown_item"),
}


def label_of(control: Control) -> str:
    key = control.entry.key if control.entry else ""
    # An id with a number in it is drawn anew at each load.
    hint = " ".join(word for word in control.hint.split() if not any(map(str.isdigit, word)))
    icon = f"{control.glyph} icon" if control.glyph else hint[:40]
    label = control.name or key or icon or f"unnamed {control.role}"
    label += " (right click)" * (control.gesture == "rightclick")
    return f"{label} in column {control.column}" if control.column else label


def type_of(control: Control) -> str:
    if control.gesture in ("fill", "select"):
        return "filter" if control.gesture == "select" else "text_box"
    if control.gesture == "hover":
        return "submenu_trigger" if control.floating else "hover"
    return _TYPES.get(control.role, "button")
