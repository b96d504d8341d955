"""The config's `patterns` and `priorities`, which name routes by their addresses."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from agent_test.config import values
from agent_test.config.fields import (
    Many,
    Section,
    read_by,
)
from agent_test.config.values import InvalidValue, must_be
from agent_test.model.patterns import (
    PARAMETER,
    PatternRules,
    has_parameter,
    is_parameter,
    key_of,
    percent_encoded,
)


def _address(pattern: str, wanted: str) -> BeforeValidator:
    """As `matching`, and refuses what would be read as a literal address that no app has."""

    def convert(data: object) -> str:
        path = (text := values.text(data)).partition("?")[0]
        if re.search(r",\s*/", path):
            raise must_be(wanted, data, " Write several as a list, such as [/a, /b].")
        if re.search(r"/(\{.+\}|\[.+\]|<.+>)(/|$)", path):
            raise must_be(wanted, data, " Write a parameter as :name.")
        if not re.fullmatch(pattern, text):
            raise must_be(wanted, data)
        return text

    return read_by(convert)


Priority = Annotated[str, _address(r"[/*]\S*", "a route such as /orders/:id, with no host")]
_Pattern = Annotated[
    str, _address(r"(?=/)[^\s*]*(/:\w+\*)?", "a pattern such as /:owner/:repo or /files/:path*")
]
_Apart = Annotated[
    str,
    _address(
        r"/[^\s*]*|(?=/)[^\s*?]*(/|\?[^\s*]+=)\*",
        "an address such as /reports/* or /index.php?view=*",
    ),
]


class PatternsSection(Section):
    """Which addresses are one route, whatever their pages look like."""

    fold: Many[_Pattern] = Field((), description="Patterns that are one route each.")
    apart: Many[_Apart] = Field(
        (), description="Addresses that are routes of their own. A last * stands for each value."
    )


def read_patterns(data: object, folder: Path) -> PatternRules:
    section = PatternsSection.read(data, folder)
    for at, pattern in enumerate(section.fold):
        if not has_parameter(pattern):
            raise InvalidValue(f"{pattern} has no parameter, such as :id, to fold.", "fold", at)
    folds = {key_of(pattern): pattern for pattern in section.fold}
    for at, pattern in enumerate(section.apart):
        *start, last = key_of(pattern) or ("",)
        if is_parameter(last):
            message = f"{pattern} would stay one route. For a route per value, end it with *."
            raise InvalidValue(message, "apart", at)
        if last == "*" and (rival := folds.get((*start, PARAMETER))):
            message = f"{pattern} keeps apart what {rival} folds. Take one of them out."
            raise InvalidValue(message, "apart", at)
    return PatternRules(
        *(tuple(map(percent_encoded, each)) for each in (section.fold, section.apart))
    )
