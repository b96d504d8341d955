"""Reads what an `assert` step of a scenario expects."""

import io
import re

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from agent_test.config import values
from agent_test.model.matchers import COUNT, IMPACTS, STATES
from agent_test.model.steps import Locator, expect
from agent_test.scenarios.model import Part, Token, TokenCheck, VisualCheck
from agent_test.scenarios.reader.tokens import read_tokens
from agent_test.scenarios.reader.values import (
    Keys,
    Value,
    as_typed,
    fraction,
    keys_of,
    required_text,
    selector,
)

ASSERTION_KEYS = (
    *("url", "title", "visible", "count", "text", "no_text", "value", "state"),
    *("aria", "axe", "tokens", "visual", "no_errors", "assertion"),
)
TOKEN_KEYS = ("file", "expect", "properties")
VISUAL_KEYS = ("name", "max_diff", "mask", "full_page")

_OF_AN_ELEMENT = ("visible", "count", "value", "state")
_OF_THE_PAGE = ("url", "title", "no_errors", "assertion")
_MAX_WITHOUT_PERCENT_SIGN = 0.05
_SWITCH = re.compile(r"(?i)true|false|yes|no|on|off")


def read_assertions(keys: Keys, locator: Locator | None, step: Value) -> list[Part]:
    given = [key for key in ASSERTION_KEYS if key in keys]
    for key, data in step.data.items():
        if data is None and str(key).lower().replace("-", "_") in ASSERTION_KEYS:
            raise step.at(key).error(f"{key} is empty, so it checks nothing.")
    if locator is None and (lone := next((key for key in given if key in _OF_AN_ELEMENT), None)):
        raise keys[lone].error(f"{lone} needs a target, such as a selector.")
    parts = [part for key in given for part in _read(key, keys[key], locator)]
    if locator and all(key in _OF_THE_PAGE for key in given):
        parts.insert(0, expect("visible", locator=locator))
    if not parts and "wait_for" not in keys:
        message = f"assert needs something to check: {', '.join(ASSERTION_KEYS)}."
        raise step.error(message)
    return parts


def _read(key: str, value: Value, locator: Locator | None) -> list[Part]:
    match key:
        case "url" | "title":
            return [expect(key, required_text(value))]
        case "assertion":
            return [
                expect("prose", each.replace("$${", "${")) for each in value.each(required_text)
            ]
        case "no_errors":
            return [expect("no-errors")] if value.switch() else []
        case "visible":
            return [expect("visible" if value.switch() else "hidden", locator=locator)]
        case "text":
            return [expect("text", each, locator) for each in value.each(required_text)]
        case "no_text":
            return [expect("no-text", each, locator) for each in value.each(required_text)]
        case "count":
            return [expect("count", _count(value), locator)]
        case "value":
            return [expect("value", as_typed(value), locator)]
        case "state":
            return list(value.each(lambda each: expect("state", each.choice(STATES), locator)))
        case "aria":
            return [expect("aria", _tree(value), locator)]
        case "axe" if _is_switch(value):
            return [expect("axe", locator=locator)] if value.switch() else []
        case "axe":
            return [expect("axe", value.choice(IMPACTS), locator)]
        case "tokens":
            return [_tokens(value, locator)]
    if _is_switch(value):
        return [VisualCheck(locator, "")] if value.switch() else []
    return [_visual(value, locator)]


def _is_switch(value: Value) -> bool:
    return _SWITCH.fullmatch(str(value.data)) is not None


def _count(value: Value) -> str:
    text = " ".join(required_text(value).lower().split())
    text = re.sub(r"^<= ?", "at most ", re.sub(r"^>= ?", "at least ", text))
    if not COUNT.fullmatch(text):
        raise value.wrong('a whole number, "at least 3" or "at most 3"')
    return text


def _tree(value: Value) -> str:
    yaml, tree = YAML(typ="safe", pure=True), value.data
    if isinstance(tree, list) and tree:
        yaml.default_flow_style, yaml.width = False, 10_000
        yaml.dump(tree, text := io.StringIO())
        return text.getvalue()
    try:
        is_list = isinstance(tree, str) and tree.lstrip().startswith("- ") and yaml.compose(tree)
    except (YAMLError, RecursionError):
        is_list = False
    if not is_list:
        raise value.wrong('a list of roles and names, as in: - heading "Orders"')
    return str(tree)


def _tokens(value: Value, locator: Locator | None) -> TokenCheck:
    keys = keys_of(value, TOKEN_KEYS) if isinstance(value.data, dict) else {"file": value}
    if "file" not in keys:
        raise value.error("tokens needs file: a .json or .css file of tokens.")
    if not keys["file"].path().is_file():
        raise keys["file"].error(f"there is no file {keys['file'].path()}.")
    tokens = read_tokens(keys["file"].path())
    if wanted := keys.get("expect"):
        if locator is None:
            raise wanted.error("expect needs a target, such as a selector.")
        styles = wanted.read(values.entries)
        if not styles or len(styles) < len(wanted.data):
            raise wanted.wrong("CSS properties, each with a token, as in color: brand.primary")
        expected = {_property(str(name)): _token(wanted.at(name), tokens) for name in styles}
        return TokenCheck(locator, tokens, expected)
    if "properties" in keys:
        names = keys["properties"].each(lambda each: _property(required_text(each)))
        return TokenCheck(locator, tokens, properties=names)
    return TokenCheck(locator, tokens)


def _property(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", name).lower()


def _token(value: Value, tokens: tuple[Token, ...]) -> Token:
    # YAML takes an unquoted {color.brand} for a set of keys.
    text = str(next(iter(value.data), "")) if isinstance(value.data, dict) else required_text(value)
    name = re.sub(r"^var\((.*)\)$|^\{(.*)\}$", lambda found: found[1] or found[2] or "", text)
    first = {token.name: token for token in reversed(tokens)}
    if token := first.get(name) or first.get(f"--{name}"):
        return token
    if len(first) > 12:
        raise value.wrong("the name of a token in that file")
    return first[Value(value.file, value.place, name).choice(sorted(first))]


def _visual(value: Value, locator: Locator | None) -> VisualCheck:
    keys = keys_of(value, VISUAL_KEYS) if isinstance(value.data, dict) else {"name": value}
    return VisualCheck(
        locator,
        name=required_text(keys["name"]).removesuffix(".png") if "name" in keys else "",
        max_diff=_max_diff(keys["max_diff"]) if "max_diff" in keys else 0.0,
        masks=keys["mask"].each(selector) if "mask" in keys else (),
        full_page="full_page" in keys and keys["full_page"].switch(),
    )


def _max_diff(value: Value) -> float:
    """Someone who writes 0.5 or 1 may mean a percentage, and would get a check that never fails."""
    if (part := fraction(value)) > _MAX_WITHOUT_PERCENT_SIGN and "%" not in as_typed(value):
        raise value.wrong("given with a percent sign, as in 0.5%")
    return part
