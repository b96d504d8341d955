"""The generated table of verbs and other words in each language. SOURCES.md credits its data."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, cast

TABLE = Path(__file__).with_name("table.json.gz")

# How a word is used in labels: nearly always as a command ("Approve"), so too but it is
# rare or also a common noun ("Run"), both ways ("Post"), seldom as a command ("Report"), or never.
Grade = Literal["verb", "mostly", "either", "noun", "thing"]


@dataclass(frozen=True)
class WordEntry:
    """What the table knows of one word."""

    grade: Grade
    english: str  # the verb that it translates; empty in English itself


@cache
def entries() -> dict[str, dict[str, WordEntry]]:
    """Returns the table by language and word. It is read on first use, for a quick start-up."""
    table: dict[str, dict[str, WordEntry]] = {}
    for language, groups in json.loads(gzip.decompress(TABLE.read_bytes())).items():
        words = table[language] = {}
        for kind, listing in groups.items():
            grade, _, english = kind.partition(" ")
            words.update(dict.fromkeys(listing.split(","), WordEntry(cast(Grade, grade), english)))
    return table
