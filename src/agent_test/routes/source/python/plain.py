"""The few operations on text and collections that paths are built with. None has a side effect."""

import ast
import operator
import posixpath
import re
from collections.abc import Callable
from typing import Any

from agent_test.routes.source.python.values import UNKNOWN, Bound, Thing, is_plain, items

MOST = 20_000  # characters or entries in one value
_METHODS: dict[type, frozenset[str]] = {
    str: frozenset(
        [
            "format",
            "join",
            "strip",
            "lstrip",
            "rstrip",
            "lower",
            "upper",
            "replace",
            "split",
            "rsplit",
            "startswith",
            "endswith",
            "removeprefix",
            "removesuffix",
        ]
    ),
    list: frozenset(("append", "extend", "insert", "copy")),
    dict: frozenset(("items", "keys", "values", "get", "pop", "setdefault", "update", "copy")),
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.NotEq: operator.ne,
    ast.IsNot: operator.ne,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_TRANSLATES = frozenset(("gettext", "gettext_lazy", "ugettext_lazy", "lazy_gettext"))
_READS_SETTING = re.compile(r"environ\.get$|getenv$|decouple\.config$|\b(Env|Config)(\.str)?$")
_WIDTH = re.compile(r"[%:][^a-zA-Z}]*(\d{4}|[*{])|\{[^}]*[.\[]")  # or a look into an argument
_FAILURES = (TypeError, ValueError, LookupError, AttributeError)


def method(value: Any, name: str) -> Any:
    return Bound(getattr(value, name)) if name in _METHODS.get(type(value), ()) else UNKNOWN


def call_method(bound: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
    owner = bound.__self__
    if isinstance(owner, str):
        given = items(args[0]) if bound.__name__ == "join" and args else [*args, *kwargs.values()]
        if not all(map(is_plain, given)) or (bound.__name__ == "format" and _WIDTH.search(owner)):
            return UNKNOWN
        if len(owner) * sum(len(str(each)) for each in given) > 100 * MOST:
            return UNKNOWN
    elif len(owner) > MOST:
        return UNKNOWN
    elif bound.__name__ == "extend" and args and isinstance(args[0], Thing):
        args = [args]
    try:
        result = bound(*args, **kwargs)
    except _FAILURES:
        return UNKNOWN
    return _bounded(list(result) if bound.__name__ in ("items", "keys", "values") else result)


def combine(op: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Add):
        if isinstance(left, str) and isinstance(right, str):
            return _bounded(left + right)
        if isinstance(left, list | tuple) or isinstance(right, list | tuple):
            return _bounded(_entries(left) + _entries(right))
        if isinstance(left, Thing) and isinstance(right, Thing):  # `a.urls + b.urls`
            return [left, right]
    if isinstance(op, ast.Mod) and isinstance(left, str) and not _WIDTH.search(left):
        given = list(right.values()) if isinstance(right, dict) else _entries(right)
        try:
            return _bounded(left % right) if all(map(is_plain, given)) else UNKNOWN
        except _FAILURES:
            return UNKNOWN
    return UNKNOWN


def compare(op: ast.cmpop, left: Any, right: Any) -> Any:
    if right is None and left is not UNKNOWN and not isinstance(left, Thing):
        left = left if left is None else True
    others = items(right) if isinstance(right, list | tuple | dict) else [right]
    if type(op) not in _COMPARISONS or not all(map(is_plain, (left, *others))):
        return UNKNOWN
    try:
        return _COMPARISONS[type(op)](left, right)
    except _FAILURES:
        return UNKNOWN


def join_text(parts: list[Any]) -> Any:
    return _bounded("".join(map(str, parts))) if all(map(is_plain, parts)) else UNKNOWN


def library_result(call: Thing) -> Any:
    """What a well-known function returns, with every setting at its default; else the call."""
    name, first = call.dotted, call.argument(0)
    if call.name in _TRANSLATES or (name == "builtins.str" and isinstance(first, str)):
        return first
    if isinstance(first, str) and first.isupper() and _READS_SETTING.search(name):
        default = call.argument(1, "default", default=None if name.startswith("os.") else call)
        return default if is_plain(default) else call
    if name == "pydantic.Field":
        return call.argument(0, "default", default=call)
    if name == "functools.partial" and call.args:
        return Bound(first, tuple(call.args[1:]), tuple(call.kwargs.items()))
    if name in ("os.path.join", "posixpath.join") and call.args:
        texts = [each for each in call.args if isinstance(each, str)]
        return _bounded(posixpath.join(*texts)) if texts == call.args else call
    if name == "builtins.dict" and not call.args:
        return dict(call.kwargs)
    if name in ("builtins.list", "builtins.tuple", "builtins.sorted", "builtins.set"):
        return _entries(first) if call.args else []
    return call


def _entries(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | dict) else [value]


def _bounded(value: Any) -> Any:
    return UNKNOWN if isinstance(value, str | list) and len(value) > MOST else value
