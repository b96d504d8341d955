"""A question that a host puts to its user. The answer comes back as flags of the next call."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    label: str
    flags: str  # a word in capitals stands for a value of the user's
    description: str = ""


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    options: tuple[Choice, ...]


class Unanswered(Exception):
    """Ends a flow that has no one to ask. Its files let it go on once the answer is there."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question
