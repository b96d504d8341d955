"""Adds entries to a YAML file of the user's, and leaves the rest of it as it was written."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from agent_test.config.files import write_text
from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.traffic import AllowRule


def add_allow_rules(path: Path, rules: Sequence[AllowRule]) -> None:
    add_to_list(path, "allow", [rule.model_dump(exclude_none=True) for rule in rules])


def add_to_list(path: Path, key: str, entries: Sequence[object]) -> None:
    text = text_to_edit(path) if path.exists() else ""
    yaml = editing_yaml(text)
    data = yaml.load(text)
    only_comments = text.rstrip() + "\n" if data is None and text.strip() else ""
    data = {} if data is None else data
    if not isinstance(data.get(key), list):
        alone = data.get(key)
        data[key] = CommentedSeq([alone] if alone else [])
        if alone:  # a remark may follow it on its line
            data[key].fa.set_flow_style()
    data[key].extend(entries)
    save_edited(path, only_comments + dumped(yaml, data))


def text_to_edit(path: Path) -> str:
    return read_text(path, max_bytes=MEGABYTE).replace("\xa0", " ")


def editing_yaml(text: str) -> YAML:
    yaml = YAML(pure=True)
    yaml.preserve_quotes, yaml.width = True, 1000
    offset = 0 if re.search(r"^- ", text, re.MULTILINE) else 2
    yaml.indent(mapping=2, sequence=2 + offset, offset=offset)
    return yaml


def dumped(yaml: YAML, data: object) -> str:
    yaml.dump(data, written := io.StringIO())
    return written.getvalue()


def save_edited(path: Path, text: str) -> None:
    if path.exists() and b"\r\n" in path.read_bytes():
        text = text.replace("\n", "\r\n")
    write_text(path.resolve(), text)
