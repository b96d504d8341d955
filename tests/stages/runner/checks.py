"""Compares a case's folder, after its stage has run, with what the case expects."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from .cases import Expected
from .jsonfiles import parse


def digests(root: Path) -> dict[str, bytes]:
    """Of every file, by its path from `root`."""
    return {
        path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).digest()
        for path in root.rglob("*")
        if path.is_file()
    }


def unmet(
    expected: Expected, root: Path, before: Mapping[str, bytes], build: Callable[[Path], list[str]]
) -> list[str]:
    """`before` holds the digests from just before the agent began."""
    after = digests(root)

    def not_made(name: str) -> str | None:
        if name not in after:
            return f"{name} does not exist"
        return f"{name} is as it was before the stage" if after[name] == before.get(name) else None

    problems = [f"files_created: {why}" for why in map(not_made, expected.files_created) if why]
    for name, patterns in expected.content_patterns.items():
        if why := not_made(name):
            problems.append(f"content_patterns: {why}")
            continue
        text = _searchable(root / name)
        problems += [
            f"content_patterns: {name} does not match {pattern.pattern}"
            for pattern in patterns
            if not pattern.search(text)
        ]
    if expected.valid_json:
        problems += [f"valid_json: {why}" for why in _bad_json(expected, root)]
    if expected.buildable:
        # In a copy, so that a kept folder shows only what the stage wrote.
        with tempfile.TemporaryDirectory(prefix="stage-build-") as scratch:
            copy = shutil.copytree(root, Path(scratch).resolve() / "case")
            problems += [f"buildable: {why}" for why in build(copy)]
    return problems


def _searchable(path: Path) -> str:
    """JSON is put on one line with the usual spaces, so that no pattern depends on its layout."""
    text = path.read_text(encoding="utf-8", errors="replace")
    try:
        return json.dumps(parse(text), ensure_ascii=False) if path.suffix == ".json" else text
    except ValueError:
        return text


def _bad_json(expected: Expected, root: Path) -> Iterator[str]:
    named = dict.fromkeys([*expected.files_created, *expected.content_patterns])
    names = [name for name in named if name.endswith(".json")]
    if not names:
        yield "no expected file ends in .json. Name one in files_created, or set this to false"
    for name in names:
        try:
            parse((root / name).read_text(encoding="utf-8"))
        except OSError:
            yield f"{name} cannot be read"
        except ValueError as error:
            yield f"{name} is not JSON: {error}"
