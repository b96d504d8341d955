"""What a sign-in form asks for besides a user name and a password: `sign_in.fields`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent_test.model.errors import BadInput
from agent_test.model.page import Control, Snapshot
from agent_test.model.text import quoted

YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclass(frozen=True)
class SignInField:
    """A further field of the sign-in form, such as a company's name, and its value."""

    name: str  # its label, its placeholder, or its name attribute
    value: str = field(default="", repr=False)  # empty while `variable` is not set
    variable: str | None = None  # None: the value is written in the config, and is no secret

    @property
    def is_secret(self) -> bool:
        return bool(self.variable) and self.value.lower() not in (*YES, *NO)

    def is_on(self) -> bool:
        """Whether its checkbox is to be ticked."""
        if self.value.lower() not in (*YES, *NO):
            raise BadInput(
                f"sign_in.fields: {quoted(self.name)} is a checkbox, so "
                f"{self.variable or 'its value'} must be true or false."
            )
        return self.value.lower() in YES


def is_switch(control: Control) -> bool:
    return control.role in ("checkbox", "radio", "switch")


def takes_input(control: Control) -> bool:
    is_field = control.entry is not None or is_switch(control) or control.role == "combobox"
    return is_field and not control.disabled


def find_fields(page: Snapshot, fields: Sequence[SignInField]) -> list[tuple[Control, SignInField]]:
    """The configured fields that the page shows, in the page's order."""
    unplaced = {_normalized(each.name): each for each in fields}
    found = []
    for control in filter(takes_input, page.controls):
        if name := next((n for n in map(_normalized, _names(control)) if n in unplaced), None):
            found.append((control, unplaced.pop(name)))
    return found


def is_unanswered(control: Control) -> bool:
    if is_switch(control):
        return is_required(control) and control.role != "radio" and not control.on
    return control.entry is not None and not control.entry.value


def is_required(control: Control) -> bool:
    return control.entry is not None and control.entry.required


def name_of(control: Control) -> str:
    return next(iter(_names(control)), "").strip(" *:")


def how_to_fill(controls: Sequence[Control]) -> str:
    """Returns advice on what to add to the config for these fields.

    The YAML is on one line, as reports do not keep indentation.
    """
    entries, variables = [], []
    for number, control in enumerate(controls, 1):
        name = name_of(control)
        key = json.dumps(name, ensure_ascii=not name.isprintable())
        if is_switch(control):
            entries.append(f"{key}: true")
        else:
            word = "_".join(re.findall("[A-Z0-9]+", name.upper())) if name.isascii() else ""
            variables.append(f"AGENT_TEST_FIELD_{word or number}")
            entries.append(f"{key}: '${{{variables[-1]}}}'")
    to_set = f"Set {' and '.join(variables)}, and add" if variables else "Add"
    line = "sign_in: {fields: {" + ", ".join(entries) + "}}"
    return f"{to_set} this line to testagent.config.yaml:\n{line}"


def _names(control: Control) -> list[str]:
    entry = control.entry
    return list(filter(None, (control.name, *((entry.placeholder, entry.key) if entry else ()))))


def _normalized(name: str) -> str:
    return " ".join(name.casefold().split()).strip(" *:")
