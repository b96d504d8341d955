"""The findings and changes that the project's runs have stored."""

import json
from dataclasses import dataclass

from agent_test.config.output_folder import OutputFolder
from agent_test.config.textfiles import read_text
from agent_test.mcp_server.project import output_folders
from agent_test.model.changes import Change
from agent_test.model.errors import BadInput
from agent_test.model.findings import Finding
from agent_test.model.scope import suggestion
from agent_test.model.text import quoted


@dataclass(frozen=True)
class Entry:
    """A finding or a change, and the run that it is from."""

    item: Finding | Change
    folder: OutputFolder
    base_url: str
    is_new: bool | None = None  # against a base


def entries_in(folder: OutputFolder) -> list[Entry]:
    """Bugs come first, then changes, then what concerns accessibility."""
    if not folder.findings.is_file():
        return []
    try:
        document = json.loads(read_text(folder.findings))
        entries = [
            Entry(kind.model_validate(each), folder, str(document["base_url"]), each.get("new"))
            for key, kind in (("findings", Finding), ("changes", Change))
            for each in document.get(key, ())
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(f"{folder.findings} is damaged. Delete it, and test again.") from None
    return sorted(entries, key=lambda e: isinstance(e.item, Finding) and not e.item.counts)


def all_entries() -> list[Entry]:
    """The newest run's first."""
    folders = [each for each in output_folders() if each.findings.is_file()]
    if not folders:
        raise BadInput("No run in this project has written a report yet. Start one with `test`.")
    folders.sort(key=lambda each: each.findings.stat().st_mtime, reverse=True)
    return [entry for folder in folders for entry in entries_in(folder)]


def entry_with(given: str) -> Entry:
    entries = all_entries()
    if found := next((each for each in entries if given.strip() in each.item.ids), None):
        return found
    near = suggestion(given[:80], [each.item.id for each in entries])
    raise BadInput(f"No finding has the id {quoted(given[:80])}.{near} `findings` lists them.")
