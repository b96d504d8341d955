"""Reads the entries of a scenario's `steps:` into the steps that the browser takes."""

import re
from collections import Counter
from dataclasses import replace
from typing import cast

from agent_test.config import values
from agent_test.model.sample_files import ANY_SAMPLE, SAMPLE_KINDS
from agent_test.model.steps import Action, Locator, Step, navigate, pixel_pair, window_size
from agent_test.scenarios.model import ApiRequest, Part, ScenarioStep, VisualCheck
from agent_test.scenarios.reader.assertions import ASSERTION_KEYS, read_assertions
from agent_test.scenarios.reader.locators import TARGET_KEYS, read_drop_place, read_locator
from agent_test.scenarios.reader.requests import REQUEST_KEYS, read_request
from agent_test.scenarios.reader.values import (
    Keys,
    Value,
    as_typed,
    duration,
    keys_of,
    required_text,
    selector,
)

COMMON_KEYS = ("name", "action", "description", "wait_for", "screenshot", "timeout")
ACTION_KEYS: dict[str, tuple[str, ...]] = {
    "navigate": ("url",),
    "click": (*TARGET_KEYS, "at"),
    "dblclick": (*TARGET_KEYS, "at"),
    "rightclick": (*TARGET_KEYS, "at"),
    "hover": (*TARGET_KEYS, "at"),
    "drag": (*TARGET_KEYS, "at", "to", "by"),
    "fill": (*TARGET_KEYS, "value", "fields"),
    "select": (*TARGET_KEYS, "value"),
    "press": (*TARGET_KEYS, "key"),
    "upload": (*TARGET_KEYS, "file", "sample"),
    "scroll": ("value",),
    "back": (),
    "forward": (),
    "reload": (),
    "resize": ("size",),
    "wait": (*TARGET_KEYS, "duration"),
    "screenshot": (),
    "request": REQUEST_KEYS,
    "assert": (*TARGET_KEYS, *ASSERTION_KEYS),
}
_ALIASES = {
    "select": {"option": "value"},
    "press": {"value": "key"},
    "request": {"json": "body", "path": "url"},
    "drag": {"onto": "to"},
    "resize": {"value": "size"},
    "upload": {"files": "file", "value": "file", "path": "file"},
    "wait": {"value": "duration", "seconds": "duration", "time": "duration"},
}
_KEY_NAMES = {
    name.lower(): name
    for name in (
        *("Enter", "Space", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End"),
        *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
        *("Shift", "Control", "Alt", "Meta", "ControlOrMeta", *(f"F{n}" for n in range(1, 13))),
    )
} | {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete"}
_SLUG_LENGTH = 40
_FOR_EMPTY = ' To empty a field, write value: "".'


def read_steps(value: Value) -> tuple[ScenarioStep, ...]:
    if not isinstance(value.data, list) or not value.data:
        raise value.wrong('a list of at least one step, each starting with "- "')
    names: Counter[str] = Counter()

    def with_own_baseline(part: Part, step: ScenarioStep) -> Part:
        if not isinstance(part, VisualCheck):
            return part
        name = slug(part.name or step.name)
        names[name] += 1
        return replace(
            part, name=name if part.name or names[name] == 1 else f"{name}-{names[name]}"
        )

    return tuple(
        replace(step, parts=tuple(with_own_baseline(part, step) for part in step.parts))
        for step in value.each(_read_step)
    )


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_SLUG_LENGTH] or "step"


def _read_step(value: Value) -> ScenarioStep:
    spelled = next(
        (key for key in value.read(values.mapping) if str(key).lower() == "action"), None
    )
    if spelled is None:
        keys_of(value, {*COMMON_KEYS, *(key for keys in ACTION_KEYS.values() for key in keys)})
        raise value.error(f"a step needs an action: one of {', '.join(ACTION_KEYS)}.")
    action = value.at(spelled).choice(ACTION_KEYS)
    keys = keys_of(value, (*COMMON_KEYS, *ACTION_KEYS[action]), _ALIASES.get(action, {}))
    for key, data in value.data.items():
        if data is None and values.plain_key(key) in ("selector", "waitfor"):
            message = f'{key} is empty. A selector that starts with # needs quotes, as in "#save".'
            raise value.at(key).error(message)
    parts = _parts(action, keys, value)
    name = required_text(keys["name"]) if "name" in keys else _name_for(action, parts)
    if "wait_for" in keys:
        awaited = Step(action="wait", locator=Locator(selector=selector(keys["wait_for"])))
        # What is asserted, or shown to a model, is the page once it has come.
        parts = [awaited, *parts] if action == "assert" else [*parts, awaited]
    screenshot = keys["screenshot"].switch() if "screenshot" in keys else action == "screenshot"
    timeout = duration(keys["timeout"]) if "timeout" in keys else None
    return ScenarioStep(name, action, tuple(parts), screenshot, timeout)


def _parts(action: str, keys: Keys, step: Value) -> list[Part]:
    def needed(key: str) -> Value:
        if key not in keys:
            raise step.error(f"{action} needs {key}.{_FOR_EMPTY if key == 'value' else ''}")
        return keys[key]

    def on_target(value: str | None = None, to: Locator | None = None) -> Step:
        if locator is None:
            raise step.error(f"{action} needs a target: a selector, a label, or a role and name.")
        at = _pixels(keys["at"], least=0) if "at" in keys else None
        return Step(action=cast(Action, action), locator=locator, value=value, at=at, to=to)

    locator = read_locator(keys, step)
    match action:
        case "navigate":
            return [navigate(required_text(needed("url")))]
        case "request":
            return [read_request(keys, required_text(needed("url")))]
        case "fill" if "fields" in keys:
            first = [on_target(as_typed(needed("value")))] if locator or "value" in keys else []
            return [*first, *keys["fields"].each(_field)]
        case "fill" | "select":
            return [on_target(as_typed(needed("value")))]
        case "press":
            return [Step(action="press", locator=locator, value=_key(needed("key")))]
        case "drag" if ("to" in keys) == ("by" in keys):
            raise step.error("drag needs either to, which is a target, or by, such as 120,0.")
        case "drag" if "to" in keys:
            return [on_target(to=read_drop_place(keys["to"]))]
        case "drag":
            return [on_target("{},{}".format(*_pixels(keys["by"])))]
        case "resize":
            return [Step(action="resize", value=_size(needed("size")))]
        case "upload" if "sample" in keys:
            if "file" in keys:
                raise keys["sample"].error("give file or sample, not both.")
            kind = keys["sample"].choice((*SAMPLE_KINDS, "any"))
            return [on_target(ANY_SAMPLE if kind == "any" else f"{ANY_SAMPLE}.{kind}")]
        case "upload":
            return [on_target("\n".join(needed("file").each(_file)))]
        case "scroll":
            return [Step(action="scroll", value=_distance(keys.get("value")))]
        case "back" | "forward" | "reload":
            return [Step(action=action)]
        case "screenshot":
            return []
        case "wait":
            return _waits(keys, locator, step)
        case "assert":
            return read_assertions(keys, locator, step)
    return [on_target()]


def _field(value: Value) -> Step:
    keys = keys_of(value, (*TARGET_KEYS, "name", "value"))
    locator = read_locator(keys, value)
    if locator is None or "value" not in keys:
        raise value.error(f"a field needs a selector or a label, and a value.{_FOR_EMPTY}")
    return Step(action="fill", locator=locator, value=as_typed(keys["value"]))


def _waits(keys: Keys, locator: Locator | None, step: Value) -> list[Part]:
    parts: list[Part] = [Step(action="wait", locator=locator)] if locator else []
    # With nothing to wait for, a timeout is how long to wait.
    pause = keys.get("duration", None if locator or "wait_for" in keys else keys.get("timeout"))
    if pause:
        parts.append(Step(action="wait", value=f"{duration(pause):g}"))
    return parts or ([] if "wait_for" in keys else [Step(action="wait")])


def _key(value: Value) -> str:
    names = [each.strip() for each in re.split(r"\+(?!$)", required_text(value))]
    known = [name if len(name) == 1 else _KEY_NAMES.get(name.lower(), "") for name in names]
    if not all(name and name.isascii() for name in known):
        raise value.wrong("a key such as Enter, Escape, ArrowDown or Control+a")
    return "+".join(known)


def _file(value: Value) -> str:
    if not value.path().is_file():
        raise value.error(f"there is no file {value.path()}.")
    return str(value.path().absolute())


def _pixels(value: Value, least: int = -99_999) -> tuple[int, int]:
    pair = pixel_pair(",".join(value.each(required_text)))
    if pair is None or min(pair) < least:
        raise value.wrong("pixels to the right and down, such as 120,40")
    return pair


def _size(value: Value) -> str:
    size = window_size("x".join(value.each(required_text)))
    if size is None:
        raise value.wrong("a width and a height from 200 to 4000 pixels, such as 390x800")
    return "{}x{}".format(*size)


def _distance(value: Value | None) -> str | None:
    if value is None:
        return None
    how = re.fullmatch(r"(up|down|left|right)(?: +(\d{1,7}))?", required_text(value).lower())
    if how is None:
        raise value.wrong("up, down, left or right, and perhaps pixels, as in: down 600")
    return f"{how[1]} {how[2] or 600}"


def _name_for(action: str, parts: list[Part]) -> str:
    """It leaves out what is typed, which may be a password."""
    if not parts:
        return action
    if isinstance(parts[0], ApiRequest):
        return f"{parts[0].method} {parts[0].url.partition('?')[0]}"
    if not isinstance(first := parts[0], Step):
        return "assert visual" if isinstance(first, VisualCheck) else "assert tokens"
    if first.assertion and first.assertion.kind == "prose":
        return first.assertion.expected
    if first.assertion and first.assertion.kind in ("aria", "value"):
        return f"assert {first.assertion.kind} {first.target}".strip()
    if first.action in ("assert", "press", "drag", "resize"):
        return first.describe()
    return f"{action} {first.target}".strip()
