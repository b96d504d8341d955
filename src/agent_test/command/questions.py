"""A question that a host puts to its user. The answer comes back as flags of the next call."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """One answer to a question, and the flags that give it."""

    label: str
    flags: str  # a word in capitals stands for a value of the user's
    description: str = ""


@dataclass(frozen=True)
class Question:
    """A question for the user, with the answers to choose from."""

    id: str
    text: str
    options: tuple[Choice, ...]


class AnswerNeeded(Exception):
    """Ends a command that needs an answer and cannot prompt. The next call resumes with it."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question
