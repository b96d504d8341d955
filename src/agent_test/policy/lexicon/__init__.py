"""What the words of a label or a name tell an app to do, in many languages.

`vocabulary` and `table` hold the words. `labels` matches phrases in a control's label, `verbs` and
`senses` find a text's verb and its meaning, and `names` reads the names of endpoints.
"""

from agent_test.policy.lexicon.labels import (
    advances,
    changes_session,
    dismisses,
    is_command_icon,
    is_destructive,
    is_icon,
    label_words,
    signs_in,
    signs_out,
    unaccented,
)
from agent_test.policy.lexicon.senses import (
    Meaning,
    Sense,
    action_pattern,
    creates,
    deletes,
    erases,
    has_sign_out,
    may_command,
    meaning_of,
    saves,
    sense_of,
)
from agent_test.policy.lexicon.verbs import is_known, listed

__all__ = [
    "Meaning",
    "Sense",
    "action_pattern",
    "advances",
    "changes_session",
    "creates",
    "deletes",
    "dismisses",
    "erases",
    "has_sign_out",
    "is_command_icon",
    "is_destructive",
    "is_icon",
    "is_known",
    "label_words",
    "listed",
    "may_command",
    "meaning_of",
    "saves",
    "sense_of",
    "signs_in",
    "signs_out",
    "unaccented",
]
