"""What one field gives a new key: lenient reading, and messages with the line."""

from typing import Literal

import pytest

from agent_test.config.fields import AnyCaseSection, Count, FilePath, Many, OneOf, Section
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput


class Printer(AnyCaseSection):
    paper_size: OneOf[Literal["A4", "letter"]] = "A4"
    copies: Count = 1


class Office(Section):
    printers: Many[Printer] = ()
    log: FilePath | None = None
    floor: int = 0


def read(folder, text):
    (folder / "a.yaml").write_text(text, encoding="utf-8")
    file = read_yaml(folder / "a.yaml")
    with file.reporting_mistakes():
        return Office.read(file.data, folder)


def test_a_file_may_spell_what_code_must_give_plainly(tmp_path):
    office = read(tmp_path, "printers: {paperSize: LETTER, copies: '2'}\nlog: a\\b\nfloor:")
    assert office == Office(printers=[Printer(paper_size="letter", copies=2)], log=tmp_path / "a/b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("printers:\n  copies: 1\n  Paper-Size: A5", "line 3: printers.Paper-Size must be one of"),
        ("printers:\n  - {}\n  - copies: 0", "line 3: printers.copies must be a whole number"),
        ("floor: up\nprinters: 1", "line 1: floor is not valid: Input should be a valid integer"),
    ],
)
def test_the_first_mistake_is_named_as_it_is_spelled(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, text)
