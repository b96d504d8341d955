"""Reads the runners' reports: Playwright's JSON and pytest's JUnit XML."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from xml.etree import ElementTree

_COLOURS = re.compile(r"(?:\x1b|#x1B)\[[\d;]*m")
_STATUSES: dict[str, Literal["passed", "skipped"]] = {"expected": "passed", "skipped": "skipped"}


@dataclass(frozen=True)
class SpecResult:
    """One test in a runner's report."""

    file: str  # from the suite's root
    title: str
    status: Literal["passed", "failed", "skipped"]
    error: str = ""
    line: int | None = None  # of that file, where it failed


@dataclass(frozen=True)
class RunnerReport:
    """A report of Playwright Test or pytest, in one form."""

    outcomes: list[SpecResult]
    errors: list[str]  # of no single test


def read_playwright_report(path: Path, root: Path) -> RunnerReport:
    data = json.loads(path.read_bytes())
    tests = Path(data["config"]["rootDir"])

    def outcomes(suite: dict[str, Any], titles: tuple[str, ...]) -> Iterator[SpecResult]:
        for spec in suite.get("specs", []):
            file, title = _from_root(tests / spec["file"], root), (*titles, spec["title"])
            yield from (_outcome(file, " > ".join(title), test) for test in spec["tests"])
        for inner in suite.get("suites", []):
            yield from outcomes(inner, (*titles, inner["title"]))

    found = [each for suite in data["suites"] for each in outcomes(suite, ())]
    return RunnerReport(found, [_plain(each.get("message", "")) for each in data["errors"]])


def _outcome(file: str, title: str, test: dict[str, Any]) -> SpecResult:
    # A test that passed only on a retry has failed once.
    status = _STATUSES.get(test["status"], "failed")
    if status == "skipped":
        why = (each.get("description", "") for each in test["annotations"])
        return SpecResult(file, title, "skipped", next(filter(None, why), ""))
    if status == "passed":
        return SpecResult(file, title, "passed")
    results = test["results"]
    errors = [each for result in results for each in (result.get("error"), *result["errors"])]
    errors = [each for each in errors if each]
    said = "\n".join(each.get("stack", "") + each.get("message", "") for each in errors)
    line = re.search(rf"{re.escape(PurePosixPath(file).name)}:(\d+):\d+", said)
    message = _plain(errors[0].get("message", "")) if errors else "It was expected to fail."
    return SpecResult(file, title, "failed", message, int(line[1]) if line else None)


def read_pytest_report(path: Path) -> RunnerReport:
    outcomes, errors = [], []
    for case in ElementTree.parse(path).iter("testcase"):
        file = case.get("file", "").replace("\\", "/")
        title = case.get("name", "").removesuffix("[chromium]")
        problem = next((each for each in case if each.tag in ("failure", "error")), None)
        if problem is None:
            skipped = case.find("skipped")
            why = "" if skipped is None else skipped.get("message", "")
            outcomes += [SpecResult(file, title, "passed" if skipped is None else "skipped", why)]
        elif not case.get("classname"):  # the file could not be loaded
            errors.append(_plain(problem.text or ""))
        else:
            name = re.escape(PurePosixPath(file).name)
            line = re.search(rf"{name}:(\d+): ", problem.text or "")
            message = _plain(problem.get("message", ""))
            outcomes += [SpecResult(file, title, "failed", message, int(line[1]) if line else None)]
    return RunnerReport([each for each in outcomes if each.file], errors)


def _from_root(path: Path, root: Path) -> str:
    path, root = path.resolve(), root.resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _plain(message: str) -> str:
    return _COLOURS.sub("", message).strip()
