"""What a run asks at a terminal."""

import getpass
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from agent_test.agents.cost import Estimate
from agent_test.command.consent import CANCEL_LABEL, READ_ONLY_LABEL, WRITE_LABEL, Answer
from agent_test.command.interrupts import waiting_for_user
from agent_test.engine.start import locating
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials
from agent_test.model.routes import Route
from agent_test.model.scope import Scope, parse_selection
from agent_test.model.text import counted, printable
from agent_test.run import allow_rules
from agent_test.run.questions import EarlierRunChoice
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import statuses_of

T = TypeVar("T")


class TerminalQuestions:
    """`clear_screen` takes the live progress out of the way."""

    def __init__(self, clear_screen: Callable[[], None]) -> None:
        self._clear_screen = clear_screen

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        sizes = Counter(route.category for route in routes)
        categories = {name: f"{counted(n, 'route')}, {estimate(n)}" for name, n in sizes.items()}
        paths = {route.path: route.category for route in routes}
        return self._menu(
            "What shall I test?",
            {
                f"All routes ({len(routes)}): {estimate(len(routes))}": Scope,
                "Some categories": lambda: Scope(categories=self._several(categories)),
                "Specific routes": lambda: Scope(routes=self._several(paths)),
            },
        )

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        left = [*state.in_group("pending"), *state.due("tester"), *state.due("review")]
        pending = counted(len({route.route for route in left}), "route")
        failed = sum(route.could_not_be_tested for route in state.routes.values())
        statuses = statuses_of(state)
        first = "Show the result" if finished else f"Resume ({pending} pending)"
        if not (finished or left) and state.status == "done":
            first = "Give the swept routes to the agents"
        choices: dict[str, Callable[[], EarlierRunChoice]] = {
            first: lambda: EarlierRunChoice("resume")
        }
        if failed:
            choices[f"Re-test the failed routes ({failed})"] = lambda: EarlierRunChoice(
                "retest", ("failed",)
            )
        if incomplete := list(statuses.values()).count("incomplete"):
            label = f"Re-test the incomplete routes ({incomplete})"
            choices[label] = lambda: EarlierRunChoice("retest", ("incomplete",))
        choices |= {
            "Re-test specific routes": lambda: EarlierRunChoice("retest", self._several(statuses)),
            "Re-test all routes": lambda: EarlierRunChoice("retest", ("all",)),
            "Choose other routes or categories": lambda: EarlierRunChoice("rescope"),
            "Archive this run and start anew": lambda: EarlierRunChoice("restart"),
        }
        return self._menu(f"This folder holds a run of {state.base_url}.", choices)

    def writes(self, writes: Sequence[str], token: str) -> Answer:
        self._say("This test would change data in the app:")
        for write in writes:
            self._say(write)
        # The first is what a bare Enter chooses.
        choices: dict[str, Callable[[], Answer]] = {
            READ_ONLY_LABEL: lambda: "read-only",
            WRITE_LABEL: lambda: "write",
            CANCEL_LABEL: lambda: "cancel",
        }
        return self._menu("What shall I do?", choices)

    def start_app(self, offer: locating.StartOffer) -> bool:
        if offer.running_at:
            self._say(f"This project's usual address answers. Test {offer.running_at}?")
        else:
            self._say(f"Start the app with `{offer.command}`, and stop it after the run?")
        return self._read("[Y/n]: ").lower() in ("", "y", "yes")

    def allowed_reads(self, offers: Sequence[allow_rules.RuleOffer]) -> list[allow_rules.RuleOffer]:
        self._say(allow_rules.introduction(offers))
        by_text = {offer.describe(): offer for offer in offers}
        self._list(dict.fromkeys(by_text, ""))
        while answer := self._read("Which only read (such as 1-3, 5; Enter for none)? "):
            try:
                return [by_text[text] for text in parse_selection(answer, list(by_text))]
            except BadInput as error:
                self._say(str(error))
        return []

    def credentials(self) -> Credentials | None:
        self._say("The app asks for a sign-in. What you type is not stored.")
        username = self._read("Username (empty for none): ")
        if not username:
            return None
        with waiting_for_user():
            return Credentials(username, getpass.getpass("Password: "))

    def _menu(self, question: str, choices: Mapping[str, Callable[[], T]]) -> T:
        self._say(question)
        self._list(dict.fromkeys(choices, ""))
        by_number = {str(number): act for number, act in enumerate(choices.values(), 1)}
        while (answer := self._read("Choice [1]: ") or "1") not in by_number:
            self._say(f"Give a number from 1 to {len(choices)}.")
        return by_number[answer]()

    def _several(self, choices: Mapping[str, str]) -> tuple[str, ...]:
        self._list(choices)
        while True:
            try:
                return tuple(parse_selection(self._read("Which (such as 1-3, 5)? "), list(choices)))
            except BadInput as error:
                self._say(str(error))

    def _list(self, choices: Mapping[str, str]) -> None:
        for number, (name, remark) in enumerate(choices.items(), 1):
            text = printable(f"{name} ({remark})" if remark else name)
            print(f"{number:4}. {text}", file=sys.stderr)

    def _say(self, text: str) -> None:
        self._clear_screen()
        print(printable(text), file=sys.stderr)

    def _read(self, prompt: str) -> str:
        with waiting_for_user():
            print(prompt, end="", file=sys.stderr, flush=True)
            return input().strip()


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
