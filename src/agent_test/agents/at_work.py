"""Which of our agents a conversation has at work in the background, as the hooks have heard.

The hooks load this, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

from collections.abc import Collection

from agent_test.config import private

_KIND = "at-work"


def note_start(conversation: str, agent_id: str) -> None:
    # Hooks run side by side, so the end of a short-lived agent may have been heard first.
    private.write_private(_KIND, f"{conversation}.{agent_id}", {"ended": False}, once=True)


def note_end(conversation: str, agent_id: str) -> None:
    private.write_private(_KIND, f"{conversation}.{agent_id}", {"ended": True})


def note_all(conversation: str, agent_ids: Collection[str]) -> None:
    """These are at work and no others. No hook tells of an agent that was killed."""
    for agent_id in agents_of(conversation).difference(agent_ids):
        note_end(conversation, agent_id)
    for agent_id in agent_ids:
        note_start(conversation, agent_id)


def agents_of(conversation: str) -> set[str]:
    return {
        name.removeprefix(f"{conversation}.")
        for name in _names(conversation)
        if private.read_private(_KIND, name) == {"ended": False}
    }


def forget(conversation: str) -> None:
    for name in _names(conversation):
        private.remove_private(_KIND, name)


def _names(conversation: str) -> list[str]:
    return [name for name in private.names_in(_KIND) if name.startswith(f"{conversation}.")]
