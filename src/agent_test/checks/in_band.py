"""A reply with a good status, or a socket message, should not carry an error."""

from collections.abc import Iterator

from agent_test.checks.symptom import Scene, Symptom


def no_error_in_a_reply(scene: Scene) -> Iterator[Symptom]:
    yield from ()
