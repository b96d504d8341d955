"""Notes results in AgileFlow's status.json. Only the values that change are written anew."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agent_test.config.files import now, write_bytes, writing
from agent_test.scenarios.results import WORST_FIRST, Result

STATUS_FILE = Path("docs", "09-agents", "status.json")

_GAP = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where a key of a JSON object and its value stand in the text."""

    key_at: int
    start: int  # of its value
    end: int


def update_stories(root: Path, results: Sequence[Result]) -> list[str]:
    """Returns what the user should know. A missing file or story is never created."""
    path = (root / STATUS_FILE).resolve()
    stories: dict[str, list[Result]] = {}
    for result in results:
        if result.scenario.story_id:
            stories.setdefault(result.scenario.story_id, []).append(result)
    if not stories or not path.is_file():
        return []
    try:
        data = path.read_bytes()
        encoding = json.detect_encoding(data)
        before = text = data.decode(encoding)
        known = json.loads(text)["stories"]
        absent = [story for story in stories if not isinstance(known.get(story), dict)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [f"{STATUS_FILE} is not JSON with stories by their ids, so it was left as it is."]
    for story in stories.keys() - absent:
        for key, value in _entries(stories[story], root).items():
            text = with_value(text, ("stories", story), key, value)
    if text != before:
        draft = path.with_name(f".{path.name}.new")
        write_bytes(draft, with_value(text, (), "updated", now()).encode(encoding))
        with writing(path):
            shutil.copymode(path, draft)
            draft.replace(path)
    return [f"{STATUS_FILE} has no story {story}." for story in absent]


def with_value(text: str, place: Sequence[str], key: str, value: object) -> str:
    """JSON `text`, with `key` set in the object that `place` leads to, laid out like the rest."""
    at = _skip(text, 0)
    for name in place:
        at = _members(text, at)[name].start
    members = _members(text, at)
    last = max(members.values(), default=None)
    lead = text[len(text[: last.key_at].rstrip()) : last.key_at] if last else ""
    written = json.dumps(value, ensure_ascii=False)
    if "\n" in lead:
        lead = lead[max(lead.rfind("\r\n"), 0) if "\r" in lead else lead.rfind("\n") :]
        unit = re.search(r"\n([ \t]+)", text)
        written = json.dumps(value, ensure_ascii=False, indent=unit[1] if unit else 2)
        written = written.replace("\n", lead)
    if found := members.get(key):
        return text[: found.start] + written + text[found.end :]
    end = last.end if last else at + 1
    return f"{text[:end]}{',' if last else ''}{lead}{json.dumps(key)}: {written}{text[end:]}"


def _entries(results: Sequence[Result], root: Path) -> Mapping[str, object]:
    """A story is as good as its worst scenario."""
    worst = min(results, key=lambda each: (WORST_FIRST.index(each.status), each.pass_rate))
    details = {
        "pass_rate": worst.pass_rate,
        "scenarios_run": sum(bool(each.counted) for each in results),
        "last_run": worst.timestamp,
        "evidence_path": worst.folder.relative_to(root).as_posix() + "/",
    }
    return {"agentic_test_status": worst.status, "agentic_test_details": details}


def _members(text: str, opening: int) -> dict[str, _Member]:
    members, at = {}, _skip(text, opening + 1)
    while text[at] != "}":
        key, after = _DECODER.raw_decode(text, at)
        start = _skip(text, after)
        members[key] = _Member(at, start, _DECODER.raw_decode(text, start)[1])
        at = _skip(text, members[key].end)
    return members


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()
