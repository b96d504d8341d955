"""Reads a label or an identifier as an order to the app."""

from typing import Literal

from agent_test.core.words import advances, is_destructive, signs_out, split_words

Sense = Literal["signs-out", "destroys", "commands", "opens-form", "views"]

_VERBS: dict[Sense, str] = {
    "views": """view show open search find filter sort next previous more refresh preview export
        download expand collapse compare get list load fetch browse""",
    "opens-form": "edit change new create add compose import upload configure",
    "commands": """update save set submit send mark toggle approve cancel clear reset rename move
        assign enable activate publish restore increment increase confirm accept like follow""",
}


def sense_of(text: str, language: str = "") -> Sense | None:
    """What a label, or a name such as `increaseLikeCount`, tells the app to do.

    None if it only names a thing, or is unknown. `language` is the page's, and only a hint.
    """
    if signs_out(text):
        return "signs-out"
    if is_destructive(text):
        return "destroys"
    first = "".join(split_words(text)[:1])
    listed = (sense for sense, verbs in _VERBS.items() if first in verbs.split())
    return next(listed, "commands" if advances(text) else None)
