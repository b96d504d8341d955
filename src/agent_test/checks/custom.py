"""Loads the user's own checks, and keeps their faults from ending a run."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.findings import SEVERITIES, Kind
from agent_test.model.secrets.masking import Masker


class CustomCheck:
    """A check function of the user's. If it raises, that is reported once and it finds nothing."""

    def __init__(self, function: Callable[[Scene], Any], path: Path, emit: Listener) -> None:
        self.__name__ = function.__name__
        self.failure: str | None = None
        self.function = function
        self.path = path
        self._emit = emit

    def __call__(self, scene: Scene) -> list[Symptom]:
        try:
            answer = self.function(scene)
            return [
                _validated(s) for s in ([answer] if isinstance(answer, Symptom) else answer or ())
            ]
        except (Exception, SystemExit) as error:
            if self.failure is None:
                self.failure = Masker().text(
                    f"Your check {self.__name__} failed on {scene.pattern(scene.url)} "
                    f"({_describe_error(error, self.path)}). Where it fails, it finds nothing."
                )
                self._emit(Notice(self.failure))
            return []


def load_checks(paths: Sequence[Path], emit: Listener) -> tuple[CustomCheck, ...]:
    """Every function of these files whose name starts with `check`."""
    checks = []
    for path in dict.fromkeys(paths):
        module = _load(path)
        functions = [
            value
            for name, value in vars(module).items()
            if name.startswith("check") and inspect.isfunction(value)
            if value.__module__ == module.__name__
        ]
        if not functions:
            raise BadInput(f"{path} has no check. Name one like this: def check_prices(scene).")
        checks += [CustomCheck(_usable(function, path), path, emit) for function in functions]
    return tuple(checks)


def failures_of(checks: Iterable[object]) -> list[str]:
    return [each.failure for each in checks if isinstance(each, CustomCheck) and each.failure]


def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"agent_test_checks_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise BadInput(f"{path}, under checks: in the config, is not a Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # For the modules beside it; last, so that none of them hides one of ours.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BadInput(
            f"The checks in {path} cannot be loaded: {_describe_error(error, path)}."
        ) from None
    return module


def _usable(function: Callable[..., Any], path: Path) -> Callable[[Scene], Any]:
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        pass
    else:
        if not is_async:
            return function
    raise BadInput(f"{function.__name__} in {path} must be a plain `def` that takes one scene.")


def _validated(symptom: object) -> Symptom:
    if not isinstance(symptom, Symptom):
        raise TypeError(f"it gave a {type(symptom).__name__}; use agent_test.api.symptom")
    for value, choices in ((symptom.kind, get_args(Kind)), (symptom.severity, SEVERITIES)):
        if value not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
    texts = (symptom.cause, symptom.title, symptom.detail, symptom.expected, symptom.url)
    if not all(isinstance(text, str) for text in (*texts, symptom.culprit or "")):
        raise TypeError("a symptom's cause, title, detail, expected, url and culprit are text")
    if not symptom.title.strip():
        raise ValueError("a symptom needs a title")
    return symptom


def _describe_error(error: BaseException, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == path]
    place = f"{path.name}, line {lines[-1]}: " if lines else ""
    return f"{place}{type(error).__name__}: {str(error)[:300]}"
