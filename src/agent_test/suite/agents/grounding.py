"""The documents that a plan is grounded in, the most trusted first, cut to fit a prompt."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.text import counted
from agent_test.suite.plan.requirements import link_requirements, passages_in
from agent_test.suite.records import PlannedScenario
from agent_test.suite.targets.model import Target

MAX_CHARACTERS = 24_000  # of one document
MAX_IN_TOTAL = 72_000  # for all of them
_LEAST = 1_000  # a shorter scrap of a document is of no use
_SKIPPED_FOLDERS = frozenset({"node_modules", ".git", ".venv", "venv", "__pycache__", ".auth"})
_SECRET_FILES = re.compile(r"^\.env\b|\.(env|pem|key|p12|pfx|har)$|^id_(rsa|ecdsa|ed25519)")
# An id that begins a line, a heading, an item or a table's row: "REQ-12", "**FR-1.2**", "AC3".
_ID = re.compile(
    r"^[\s#>*_|\[-]*(?:\d+[.)]\s+[*_\[]*)?([A-Z]{1,8}(?:-[A-Z]+)*-\d+(?:\.\d+)*|[A-Z]{1,3}\d+)\b(?!-)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class GroundingDocument:
    """A file of requirements, manual tests, business rules or source, as the planner sees it."""

    kind: str  # that of a trace
    name: str  # its path from the config's folder
    text: str
    is_cut: bool = False
    later_ids: tuple[str, ...] = ()  # of the part that was cut off

    def ids(self) -> list[str]:
        return list(dict.fromkeys(_ID.findall(self.text)))

    def has(self, anchor: str) -> bool:
        """Whether it holds the id or heading as a whole: REQ-1 is not in REQ-12 or REQ-1.2."""
        words = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", anchor)))
        whole = rf"(?<![^\W_]){words}(?![^\W_]|\.\d)"
        return bool(words and re.search(whole, self.text, re.IGNORECASE))


def read_grounding(target: Target, emit: Listener) -> list[GroundingDocument]:
    documents: list[GroundingDocument] = []
    room, left_out = MAX_IN_TOTAL, 0
    for kind, path in _files(target, emit):
        name = _name(path, target.root)
        if room < _LEAST:
            left_out += 1
            continue
        try:
            text = read_text(path).strip()
        except BadInput as error:
            emit(Notice(f"Left out of the planner's documents: {error}"))
            continue
        most = min(MAX_CHARACTERS, room)
        if len(text) > most:
            emit(Notice(f"Planning reads only the first {most:,} characters of {name}."))
        if text:
            later = tuple(found[1] for found in _ID.finditer(text) if found.end() > most)
            documents.append(GroundingDocument(kind, name, text[:most], len(text) > most, later))
            room -= len(documents[-1].text) + len(name)
    if left_out:
        emit(Notice(f"Planning has no room for {counted(left_out, 'less trusted document')}."))
    return documents


def link_to_documents(
    scenarios: Sequence[PlannedScenario], documents: Sequence[GroundingDocument]
) -> None:
    """With no model, by the words that they share."""
    passages = [
        passage
        for each in documents
        if each.kind != "source"
        for passage in passages_in(each.kind, each.name, each.text, each.ids())
    ]
    link_requirements(scenarios, passages)


def requirement_refs(documents: Sequence[GroundingDocument]) -> list[str]:
    """All that a test could trace to: each id in a file of requirements, or else the file."""
    return [
        ref
        for each in documents
        if each.kind == "requirement"
        for ref in [f"{each.name}#{id_}" for id_ in dict.fromkeys([*each.ids(), *each.later_ids])]
        or [each.name]
    ]


def _files(target: Target, emit: Listener) -> Iterator[tuple[str, Path]]:
    context, feature = target.context, target.scope.requirement
    if feature and not feature.is_file():
        raise BadInput(f"{feature} does not exist. Correct --feature or scope.requirement.")
    seen = {target.auth.store_state.resolve()}
    for kind, patterns in (
        ("requirement", [*([glob.escape(str(feature))] if feature else []), *context.requirements]),
        ("manual_test", context.manual_tests),
        ("business", context.business),
        ("source", context.source),
    ):
        for pattern in patterns:
            found = [path for path in _matches(pattern, target.root) if path.resolve() not in seen]
            if not found and not _matches(pattern, target.root):
                emit(Notice(f'No document matches "{pattern}" under {target.root}.'))
            seen.update(path.resolve() for path in found)
            yield from ((kind, path) for path in found)


def _matches(pattern: str, root: Path) -> list[Path]:
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        choices = (_matches(before + each + after, root) for each in braces[1].split(","))
        return sorted({path for paths in choices for path in paths})
    pattern = pattern.replace("\\", "/")
    if glob.has_magic(pattern) or not (root / pattern).is_dir():
        names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 (may be absolute)
    else:
        names = glob.glob(f"{pattern}/**", root_dir=root, recursive=True)  # noqa: PTH207
    paths = (root / name for name in names if _SKIPPED_FOLDERS.isdisjoint(Path(name).parts))
    return sorted(
        path for path in paths if path.is_file() and not _SECRET_FILES.search(path.resolve().name)
    )


def _name(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else Path(path.name)).as_posix()
