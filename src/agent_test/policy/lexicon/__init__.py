"""What the words of a label or a name tell an app to do."""

from agent_test.policy.lexicon.senses import (
    Reading,
    Sense,
    act_pattern,
    creates,
    deletes,
    erases,
    has_sign_out,
    may_command,
    read,
    saves,
    sense_of,
)
from agent_test.policy.lexicon.verbs import is_known, listed

__all__ = [
    "Reading",
    "Sense",
    "act_pattern",
    "creates",
    "deletes",
    "erases",
    "has_sign_out",
    "is_known",
    "listed",
    "may_command",
    "read",
    "saves",
    "sense_of",
]
