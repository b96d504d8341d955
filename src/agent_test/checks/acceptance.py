"""Whether the app took a write: by its server's reply, and by what its page says."""

import re
from collections.abc import Sequence

from agent_test.checks.screens import new_error_alerts
from agent_test.model.observation import Exchange, Observation
from agent_test.model.traffic import SentWrite

_SUCCESS = re.compile(
    r"\b(saved|updated|created|added|success\w*|gespeichert|enregistr\w+|guardad\w|salv\w+)\b", re.I
)
_REFUSAL = re.compile(r"\b(required|invalid|must|please|already|not (allowed|saved))\b", re.I)


def says_success(text: str) -> bool:
    return bool(_SUCCESS.search(text)) and not _REFUSAL.search(text)


def is_accepted(sent: Sequence[SentWrite], observation: Observation) -> bool:
    """As its user would take it, so also if the page says that it saved what was refused."""
    said = [
        text
        for text in observation.after.alerts
        if observation.arrived or text not in observation.before.alerts
    ]
    is_confirmed = any(map(says_success, said))
    if new_error_alerts(observation) or (any(map(_REFUSAL.search, said)) and not is_confirmed):
        return False
    replies = _replies_to(sent, observation)
    if any(map(_is_refusal, replies)):
        return is_confirmed
    # A form that the server refuses comes back at once, where one that it takes leads on.
    came_back = any(
        each.resource == "document" and each.method == "POST" and each.status == 200
        for each in replies
    )
    return is_confirmed or (bool(sent) and not came_back)


def was_taken(sent: Sequence[SentWrite], observation: Observation) -> bool:
    """Whether the server and the page agree that it was accepted."""
    replies = _replies_to(sent, observation)
    return is_accepted(sent, observation) and not any(map(_is_refusal, replies))


def _replies_to(sent: Sequence[SentWrite], observation: Observation) -> list[Exchange]:
    asked = {(each.method, each.url) for each in sent}
    return [each for each in observation.exchanges if (each.method, each.url) in asked]


def _is_refusal(reply: Exchange) -> bool:
    return bool(reply.error or reply.failure) or (reply.status or 500) >= 400
