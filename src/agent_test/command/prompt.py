"""Asks the person at a terminal. Questions go to standard error, so that output can be piped."""

import getpass
import sys
from collections.abc import Callable, Mapping
from typing import TypeVar

from agent_test.command.interrupts import blocking
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials
from agent_test.model.scope import parse_selection
from agent_test.model.text import printable

T = TypeVar("T")


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


class Prompt:
    """Menus and input lines. `pause_progress` takes the live progress bar out of their way."""

    def __init__(self, pause_progress: Callable[[], None]) -> None:
        self.pause_progress = pause_progress

    def say(self, text: str) -> None:
        self.pause_progress()
        print(printable(text), file=sys.stderr)

    def read(self, prompt: str) -> str:
        with blocking():
            print(prompt, end="", file=sys.stderr, flush=True)
            return input().strip()

    def show_choices(self, choices: Mapping[str, str]) -> None:
        """Prints a numbered list. Each name may have a remark."""
        for number, (name, remark) in enumerate(choices.items(), 1):
            text = printable(f"{name} ({remark})" if remark else name)
            print(f"{number:4}. {text}", file=sys.stderr)

    def choose_one(self, question: str, choices: Mapping[str, Callable[[], T]]) -> T:
        """Calls the function of the chosen label. Enter alone chooses the first."""
        self.say(question)
        self.show_choices(dict.fromkeys(choices, ""))
        by_number = {str(number): act for number, act in enumerate(choices.values(), 1)}
        while (answer := self.read("Choice [1]: ") or "1") not in by_number:
            self.say(f"Give a number from 1 to {len(choices)}.")
        return by_number[answer]()

    def choose_several(self, choices: Mapping[str, str]) -> tuple[str, ...]:
        self.show_choices(choices)
        while True:
            try:
                return tuple(parse_selection(self.read("Which (such as 1-3, 5)? "), list(choices)))
            except BadInput as error:
                self.say(str(error))

    def credentials(self) -> Credentials | None:
        self.say("The app asks for a sign-in. What you type is not stored.")
        username = self.read("Username (empty for none): ")
        if not username:
            return None
        with blocking():
            return Credentials(username, getpass.getpass("Password: "))
