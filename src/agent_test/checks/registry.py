"""Finds the built-in checks: the functions of this package that carry `@builtin_check`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from agent_test.checks.symptom import Check

_LAST = 1000


@dataclass(frozen=True)
class BuiltinCheck:
    """A check function, with the options of its decorator."""

    function: Check
    order: int
    browser_shows_it: bool


_registered: list[BuiltinCheck] = []


def builtin_check(
    *, order: int = _LAST, browser_shows_it: bool = False
) -> Callable[[Check], Check]:
    """Makes a function a check that runs after every step. A new one needs no options.

    Checks run by `order`, and then by name. Causes come before effects, since a symptom may be put
    down to one of an earlier check. `browser_shows_it` is for a fault that Playwright sees by
    itself, such as a failed request or an uncaught error: the generated test watches for that.
    """

    def register(function: Check) -> Check:
        _registered.append(BuiltinCheck(function, order, browser_shows_it))
        return function

    return register


@cache
def builtin_checks() -> tuple[BuiltinCheck, ...]:
    """All of them, in the order in which they run."""
    package = importlib.import_module("agent_test.checks")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return tuple(sorted(_registered, key=lambda each: (each.order, each.function.__name__)))
