"""Parses JSON that a person may have typed or pasted, and says what is wrong with it."""

import json
import re
from typing import Any

from agent_test.model.errors import BadInput

# What stands around the place of the error, and what that means. No cause quotes the text,
# which may hold a secret.
_CAUSES = (
    (r"\A\s*", r"\Z", "the file is empty"),
    ("", r"```", "take out the ``` lines"),
    ("", r"//|/\*|#", "JSON has no comments"),
    (r",\s*", r"[\]}]", "take out the comma before the closing bracket"),
    ("", r",\s*[\]}]", "take out the comma before the closing bracket"),  # from Python 3.13 on
    ("", "['“”„‘]", "JSON has straight double quotes"),
    ("", r"\Z", "the file ends too early"),
)


def parse_json(text: str | bytes, source: object, fix: str = "") -> Any:
    """`source` names the file in the error, and `fix` ends it."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"{source}, line {error.lineno}: not valid JSON ({cause_of(error)})."
    except UnicodeError:
        problem = f"{source} is not valid JSON (save it as UTF-8)."
    except (ValueError, RecursionError):
        problem = f"{source} is nested too deeply, or holds too long a number."
    raise BadInput(f"{problem} {fix}".strip())


def cause_of(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos][-200:], error.doc[error.pos :]
    for behind, ahead, cause in _CAUSES:
        if re.search(rf"(?:{behind})\Z", before) and re.match(ahead, after):
            return cause
    return error.msg.removesuffix(" at")
