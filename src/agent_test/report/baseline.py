"""The file of `--baseline`: the findings.json of an earlier run."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agent_test.config.json_text import parse_json
from agent_test.config.output_folder import REPORTS
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.findings import Finding
from agent_test.model.triage import Baseline

_FIX = f"Give the {REPORTS}/findings.json of an earlier run."
# Only the id is compared, so a file that was trimmed to save room in a repository will do.
_UNSAID = {"kind": "wrong-behavior", "severity": "major", "detail": "", "route": "", "url": ""}


def read_baseline(given: Path) -> Baseline:
    """`given` may also be the output folder of that run, or its folder of reports."""
    given = given.expanduser()
    places = (given / REPORTS / "findings.json", given / "findings.json", given)
    path = next((each for each in places if each.exists() and not each.is_dir()), None)
    if path is None:
        raise BadInput(f"--baseline: there is no file {given}. {_FIX}")
    document = parse_json(read_text(path), f"--baseline: {path}", _FIX)
    # A route's own report has `findings` too, and would make all other routes' findings new.
    is_of_a_run = isinstance(document, dict) and "action_tree" not in document
    if not is_of_a_run or not isinstance(document.get("findings"), list):
        raise BadInput(f"--baseline: {path} holds no list of a run's findings. {_FIX}")
    entries = enumerate(document["findings"], 1)
    return Baseline(str(path), [_finding(entry, number, path) for number, entry in entries])


def _finding(entry: Any, number: int, path: Path) -> Finding:
    if not (isinstance(entry, dict) and isinstance(entry.get("id"), str) and entry["id"].strip()):
        raise BadInput(f"--baseline: finding {number} of {path} has no id. {_FIX}")
    id_ = entry["id"].strip().lower()
    said = {key: value for key, value in entry.items() if value is not None}
    try:
        return Finding.model_validate({**_UNSAID, "title": id_, **said, "id": id_})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"--baseline: finding {number} of {path} has a wrong {place} ({problem['msg']}). {_FIX}"
        ) from None
