"""What to enter in a form: valid values, with a mark by which the record is found again."""

import re
import secrets

from agent_test.model.made_up import ANY_TEXT
from agent_test.model.page import Control
from agent_test.model.sample_files import ANY_SAMPLE
from agent_test.model.steps import Step, Steps
from agent_test.policy import lexicon, off_limits
from agent_test.sweep.values import value_for

_MARK = re.compile("agenttest[a-z]{5}", re.IGNORECASE)


def new_mark() -> str:
    """Letters alone, as a field for a name may take no digit."""
    return "Agenttest" + "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(5))


def mark_in(text: str) -> str | None:
    found = _MARK.search(text)
    return found[0].capitalize() if found else None


def with_mark(step: Step, old: str, new: str) -> Step:
    value = step.value and step.value.replace(old, new).replace(old.lower(), new.lower())
    return step.model_copy(update={"value": value})


def with_a_new_mark(creation: Steps) -> tuple[Steps, str]:
    """The steps for another such record. A file or a cache may still know the earlier one."""
    old, new = mark_in(" ".join(step.value or "" for step in creation)), new_mark()
    return tuple(with_mark(step, old or new, new) for step in creation), new


def is_free_text(field: Control) -> bool:
    return (
        field.gesture == "fill"
        and field.role != "combobox"
        and value_for(field) == ANY_TEXT
        and not (field.entry and field.entry.pattern)
    )


def is_required(field: Control) -> bool:
    marked = re.search(r"\*|\brequired\b", field.name, re.IGNORECASE)
    return bool(field.entry and field.entry.required) or marked is not None


def for_a_new_record(fields: list[Control], mark: str, emptied: set[str]) -> list[Step]:
    """The fields in `emptied` count as empty. Selects and boxes were set on the way here."""
    steps = []
    for field in fields:
        if (
            field.gesture == "fill"
            and field.entry
            and (field.css in emptied or not field.entry.value)
        ):
            if field.role != "combobox":
                steps.append(fill(field, _marked(field, mark) or value_for(field)))
        elif field.gesture == "select" and field.entry and not field.entry.value:
            steps += [_select(field, option) for option in field.entry.options[:1]]
        elif field.entry and field.entry.type == "file" and is_required(field):
            steps.append(Step(action="upload", locator=field.locator(), value=ANY_SAMPLE))
    return steps


def for_an_edit(fields: list[Control], mark: str, *, own_page: bool) -> list[tuple[Control, Step]]:
    """Another valid value for each field that may be changed; free text comes first."""
    changes = []
    for field in sorted(fields, key=lambda each: not is_free_text(each)):
        entry = field.entry
        if (
            not entry
            or off_limits.governs_access(field, own_page=own_page)
            or lexicon.changes_session(field.name)
        ):
            continue
        if field.gesture == "fill" and (value := _marked(field, mark) or _next_number(field)):
            changes.append((field, fill(field, value)))
        elif field.gesture == "select" and entry.value and entry.options:
            changes.append((field, _select(field, entry.options[-1])))
        elif field.role in ("checkbox", "switch") and not (
            entry.required or lexicon.is_destructive(field.name)
        ):
            changes.append((field, Step(action="click", locator=field.locator())))
    return changes


def putting_back(field: Control) -> Step:
    """The step that gives a field the value which it has in `field`."""
    assert field.entry is not None
    if field.gesture == "click":
        return Step(action="click", locator=field.locator())
    return (fill if field.gesture == "fill" else _select)(field, field.entry.value)


def fill(field: Control, value: str) -> Step:
    return Step(action="fill", locator=field.locator(), value=value)


def _select(field: Control, option: str) -> Step:
    return Step(action="select", locator=field.locator(), value=option)


def _marked(field: Control, mark: str) -> str | None:
    assert field.entry is not None
    usual = value_for(field)
    value = mark if is_free_text(field) else None
    if usual.endswith("@example.com"):
        value = f"{mark.lower()}@example.com"
    elif usual.isdigit() and len(usual) == 10:  # a telephone number
        value = usual if usual != field.entry.value else str(int(usual) + 1)
    fits = value and len(value) <= (field.entry.max_length or len(value))
    return value if fits else None


def _next_number(field: Control) -> str | None:
    entry = field.entry
    assert entry is not None
    number = re.fullmatch(r"(\d+)(\.\d+)?", entry.value) if entry.type == "number" else None
    if number is None:
        return None
    at_most = re.fullmatch(r"\d+(\.\d+)?", entry.max)
    step = -1 if at_most and float(entry.value) + 1 > float(entry.max) else 1
    return f"{int(number[1]) + step}{number[2] or ''}"
