"""The data in a page or a reply, and whether two users have got the same."""

import re
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote_plus

from agent_test.compare.noise import steady
from agent_test.model.secrets.masking import MASK
from agent_test.model.sights import Sight
from agent_test.policy.bodies import UNKNOWN, parse_json

# Each text, with whether it is data rather than the wording of the page.
Values = dict[str, bool]

_LEAST_SHARE = 0.5  # of the owner's data that is news to the other
_LEAST_VALUES = 2
_LEAST_CHARACTERS = 4
_HAS_FIGURES = re.compile(r"\d|\w@\w")


def values_on(sight: Sight, *, is_a_record: bool) -> Values:
    """On the page of a record, any text may be the record's."""
    values = values_in(sight.file)
    for part in sight.parts:
        is_content = part.zone in ("main", "layer")
        if part.kind == "text":
            is_data = is_a_record or part.row or part.caption or _HAS_FIGURES.search(part.text)
            values[part.text] = values.get(part.text, False) or (is_content and bool(is_data))
        if value := part.settings.get("value"):
            values[value] = is_content and "options" not in part.settings
    return values


def values_in(reply: str) -> Values:
    if (data := parse_json(reply)) is not UNKNOWN:
        return dict.fromkeys(_leaves(data), True)
    pieces = re.split(r"[,;\t\n]", re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", "\n", reply))
    return {
        text: bool(_HAS_FIGURES.search(text)) for each in pieces if (text := each.strip(' "\r'))
    }


def _leaves(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _leaves(each)
    elif isinstance(data, str | int | float) and not isinstance(data, bool):
        yield " ".join(str(data).split())


def private_among(theirs: Values, got: Values, seen: Collection[str], url: str) -> list[str]:
    """The owner's data that the other has got and is shown nowhere else, if that is most of it."""
    asked = unquote_plus(url).lower()
    news = [
        text
        for text, is_data in theirs.items()
        if is_data and text not in seen and text.lower() not in asked and MASK not in text
        if len(re.sub(r"[⏱◷※\s]", "", steady(text))) >= _LEAST_CHARACTERS
    ]
    same = [each for each in news if each in got]
    return same if len(same) >= max(_LEAST_VALUES, _LEAST_SHARE * len(news)) else []
