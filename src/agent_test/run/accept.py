"""`agent-test accept`: notes changes as meant, so that no later run lists them or fails on them."""

from pathlib import Path

from pydantic import ValidationError

from agent_test.command.base import DONE
from agent_test.config.accepted import accepted_file, add_accepted, read_accepted
from agent_test.config.config import load_config
from agent_test.config.output_folder import ROLES, OutputFolder
from agent_test.model.changes import Change
from agent_test.model.errors import BadInput
from agent_test.model.text import command_word, counted, printable
from agent_test.report.route_json import read_document
from agent_test.run.options import AcceptOptions


def accept(options: AcceptOptions) -> int:
    config, changes = load_config(Path.cwd()), _changes_in(options.out)
    known = read_accepted(config)
    chosen = {each.id: each for each in (_choose(given, changes) for given in options.changes)}
    if new := [each for each in chosen.values() if each.ids.isdisjoint(known)]:
        add_accepted(config, new)
    for change in chosen.values():
        print(f"{change.id}: {printable(change.title)}")
    file = command_word(accepted_file(config))
    print(f"{counted(len(chosen), 'change')} accepted in {file}. Commit that file.")
    return DONE


def _changes_in(out: Path) -> list[Change]:
    folders = [OutputFolder(each) for each in (out, *out.glob(f"{ROLES}/*/")) if each.is_dir()]
    documents = [each for each in (read_document(e.findings) for e in folders) if each]
    if not any("changes" in each for each in documents):
        raise BadInput(f"{out.resolve()} holds no run with --against. Name its folder with --out.")
    try:
        lists = (each.get(key, ()) for each in documents for key in ("changes", "accepted_changes"))
        return [Change.model_validate(entry) for entries in lists for entry in entries]
    except (ValidationError, TypeError):
        raise BadInput("findings.json is damaged. `agent-test run` writes it again.") from None


def _choose(given: str, changes: list[Change]) -> Change:
    wanted = "change-" + given.strip(" \"'`,").lower().removeprefix("change-")
    found = {each.id: each for each in changes if each.id.startswith(wanted)}
    if len(found) == 1 and wanted != "change-":
        return found.popitem()[1]
    problem = "More than one change has" if found else "No change of this run has"
    lines = [f"{each.id}: {printable(each.title)}" for each in (found.values() or changes)]
    raise BadInput("\n".join([f'{problem} an id like "{printable(given[:80])}".', *lines[:10]]))
