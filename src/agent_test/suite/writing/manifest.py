"""Remembers which files of a suite are ours, so that none of the user's is replaced or removed."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pydantic import Field, ValidationError

from agent_test.codegen.dialects import Language
from agent_test.config.files import write_json, write_text, writing
from agent_test.model.errors import BadInput
from agent_test.model.queries import Query
from agent_test.model.record import Record, first_error
from agent_test.suite.writing.project import LANGUAGES, QUARANTINE, TESTS, root_of

MANIFEST = ".suite-manifest.json"


class Spec(Record):
    """A generated test file: its scenario, and the code of its steps."""

    id: str
    title: str = ""
    writes: bool = False
    steps: list[str] = Field(default_factory=list, description="The statement of each step.")


class Manifest(Record):
    """The list of generated files, by their paths from the suite's root.

    A quarantined test keeps its path in `tests/`.
    """

    files: dict[str, str] = Field(default_factory=dict, description="Digests of what we wrote.")
    specs: dict[str, Spec] = Field(default_factory=dict)
    pages: dict[str, str] = Field(default_factory=dict, description="Each route's page object.")
    addresses: dict[str, str] = Field(default_factory=dict)
    members: dict[str, dict[str, Query]] = Field(default_factory=dict)


@dataclass
class WrittenFiles:
    """What came of writing a suite."""

    changed: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # the user's, where we had something else
    left_out: dict[str, str] = field(default_factory=dict)  # why, by the scenario's id


def languages_in(folder: Path) -> list[Language]:
    return [each for each in LANGUAGES if (root_of(folder, each) / MANIFEST).is_file()]


def read_manifest(root: Path) -> Manifest:
    path = root / MANIFEST
    fix = "Restore it from version control, or delete it: all files there then count as yours."
    try:
        manifest = Manifest.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Manifest()
    except (OSError, UnicodeError, ValidationError) as error:
        cause = first_error(error) if isinstance(error, ValidationError) else error
        raise BadInput(
            f"Cannot read {path}, the list of generated files ({cause}). {fix}"
        ) from None
    for name in (*manifest.files, *manifest.specs):
        if not (root / name).resolve().is_relative_to(root.resolve()):
            raise BadInput(f"{path} names {name!r}, which is outside the suite. {fix}")
    return manifest


def text_of(path: Path) -> str | None:
    """None if it cannot be read. Line endings are made alike, since git may change them."""
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def quarantined(root: Path, name: str) -> Path:
    return root / QUARANTINE / PurePosixPath(name).name


def current_path(root: Path, name: str) -> Path:
    """Where the file is now: in its own place, or in quarantine."""
    path, aside = root / name, quarantined(root, name)
    return aside if name.startswith(f"{TESTS}/") and aside.exists() and not path.exists() else path


def is_user_file(root: Path, name: str, manifest: Manifest) -> bool:
    """Whether the user wrote or changed the file."""
    path = current_path(root, name)
    if path.is_symlink():
        return True
    return path.exists() and _digest(text_of(path) or "") != manifest.files.get(name)


def users_code(root: Path, manifest: Manifest, suffix: str) -> Iterator[str]:
    """The text of the tests and page objects that the user wrote or changed."""
    for folder in (TESTS, QUARANTINE, "pages"):
        for path in sorted((root / folder).rglob(f"*{suffix}")):
            name = f"{TESTS if folder == QUARANTINE else folder}/{path.name}"
            if (text := text_of(path)) and _digest(text) != manifest.files.get(name):
                yield text


def replace_files(
    root: Path, old: Manifest, new: Manifest, files: Mapping[str, str]
) -> WrittenFiles:
    """Makes `files` the generated part of the suite, and saves `new` with their digests."""
    written = WrittenFiles()
    for name in sorted({*old.files, *files}):
        path, text = current_path(root, name), files.get(name)
        before = text_of(path)
        stays = text is None and name in new.specs
        if before != text and (stays or is_user_file(root, name, old)):
            if name in old.files:
                new.files[name] = old.files[name]
            if name in old.specs:
                new.specs[name] = old.specs[name]
            if text is not None and _digest(text) != old.files.get(name):
                written.kept.append(path)
            continue
        if text is not None:
            new.files[name] = _digest(text)
        if before != text:
            _put(path, text)
            written.changed.append(path)
    write_json(root / MANIFEST, new.model_dump(mode="json"))
    return written


def _put(path: Path, text: str | None) -> None:
    with writing(path):
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
