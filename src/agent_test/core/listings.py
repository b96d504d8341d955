"""The data that a page shows."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Contents:
    pass


def read_contents(data: dict[str, Any]) -> Contents:
    return Contents()
