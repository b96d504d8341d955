"""What a run may ask its user. The terminal and a host each ask in their own way."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from agent_test.agents.cost import Estimate
from agent_test.command.prompt import Prompt
from agent_test.command.questions import AnswerNeeded, Choice, Question
from agent_test.config.config import Config
from agent_test.config.output_folder import ROLES
from agent_test.engine.start.locating import StartOffer
from agent_test.model.errors import BadInput
from agent_test.model.routes import Route
from agent_test.model.scope import Scope, parse_selection
from agent_test.model.text import counted
from agent_test.run.allow_rules import RuleOffer, introduction
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import statuses_of

_MAX_CATEGORIES = 20


@dataclass(frozen=True)
class EarlierRunChoice:
    """What the user wants done about the run that the folder already holds."""

    action: Literal["resume", "retest", "rescope", "restart"]
    retest: tuple[str, ...] = ()


class Questions(Protocol):
    """Each method gives the user's answer, or raises AnswerNeeded to have a host ask for it."""

    def start_app(self, offer: StartOffer) -> bool:
        """Whether to start the project's app, or to use the one at its usual address."""

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        """What to do about the run that the folder already holds."""

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        """Which of the routes to test. `estimate` takes a number of routes."""

    def allowed_reads(self, offers: Sequence[RuleOffer]) -> list[RuleOffer]:
        """Which of the stopped requests only read."""


class TerminalQuestions:
    """The `Questions` of a run at a terminal."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        sizes = Counter(route.category for route in routes)
        categories = {name: f"{counted(n, 'route')}, {estimate(n)}" for name, n in sizes.items()}
        paths = {route.path: route.category for route in routes}
        return self._prompt.choose_one(
            "What shall I test?",
            {
                f"All routes ({len(routes)}): {estimate(len(routes))}": Scope,
                "Some categories": lambda: Scope(
                    categories=self._prompt.choose_several(categories)
                ),
                "Specific routes": lambda: Scope(routes=self._prompt.choose_several(paths)),
            },
        )

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        left = [*state.in_group("pending"), *state.due("tester"), *state.due("review")]
        pending = counted(len({route.route for route in left}), "route")
        failed = sum(route.could_not_be_tested for route in state.routes.values())
        statuses = statuses_of(state)
        first = "Show the result" if finished else f"Resume ({pending} pending)"
        if not (finished or left) and state.status == "done":
            first = "Let the agents test the swept routes"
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
            "Re-test specific routes": lambda: EarlierRunChoice(
                "retest", self._prompt.choose_several(statuses)
            ),
            "Re-test all routes": lambda: EarlierRunChoice("retest", ("all",)),
            "Choose other routes or categories": lambda: EarlierRunChoice("rescope"),
            "Archive this run and start anew": lambda: EarlierRunChoice("restart"),
        }
        return self._prompt.choose_one(f"This folder holds a run of {state.base_url}.", choices)

    def start_app(self, offer: StartOffer) -> bool:
        if offer.running_at:
            self._prompt.say(f"This project's usual address answers. Test {offer.running_at}?")
        else:
            self._prompt.say(f"Start the app with `{offer.command}`, and stop it after the run?")
        return self._prompt.read("[Y/n]: ").lower() in ("", "y", "yes")

    def allowed_reads(self, offers: Sequence[RuleOffer]) -> list[RuleOffer]:
        self._prompt.say(introduction(offers))
        by_text = {offer.describe(): offer for offer in offers}
        self._prompt.show_choices(dict.fromkeys(by_text, ""))
        while answer := self._prompt.read(
            "Which of these only read (such as 1-3, 5; Enter for none)? "
        ):
            try:
                return [by_text[text] for text in parse_selection(answer, list(by_text))]
            except BadInput as error:
                self._prompt.say(str(error))
        return []


class HostQuestions:
    """The `Questions` of a run that a host drives. An answer is the flags of its next call."""

    def start_app(self, offer: StartOffer) -> bool:
        raise AnswerNeeded(which_app(offer))

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        return EarlierRunChoice("resume")

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        sizes = Counter(route.category for route in routes)
        choices = [
            Choice(f"All {counted(len(routes), 'route')}", "--yes", str(estimate(len(routes))))
        ]
        choices += [
            Choice(name, f"--category {shlex.quote(name)}", f"{counted(n, 'route')}: {estimate(n)}")
            for name, n in sizes.most_common(_MAX_CATEGORIES)
            if len(sizes) > 1
        ]
        choices.append(Choice("Specific routes", "--route PATH", f"one route: {estimate(1)}"))
        text = (
            "What shall I test? --category and --route can be repeated, and the route map lists "
            "every route. Costs are estimates, at the API's prices."
        )
        raise AnswerNeeded(Question("scope", text, tuple(choices)))

    def allowed_reads(self, offers: Sequence[RuleOffer]) -> list[RuleOffer]:
        """The user may be away, so the offers go with the last reply."""
        return []


def which_app(offer: StartOffer | None) -> Question:
    choices = [Choice("Give its address", "URL", "Such as http://localhost:3000. It must run.")]
    if offer and offer.running_at:
        found = Choice(offer.running_at, offer.running_at, "This project's usual address answers.")
        choices.insert(0, found)
    elif offer:
        start = Choice(f"Start it with {offer.command}", offer.flag, "It is stopped afterwards.")
        choices.insert(0, start)
    return Question("url", "What is the address of the app to test?", tuple(choices))


def which_role(config: Config, out: Path, more_flags: list[str]) -> Question:
    choices = (
        Choice(name, shlex.join(["--out", (out / ROLES / name).as_posix(), *more_flags]))
        for name in config.roles
    )
    text = "As which role shall I test? Each has a run of its own; keep its --out on every call."
    return Question("role", text, tuple(choices))


def how_to_sign_in(url: str) -> Question:
    by_hand = Choice("Sign in by hand", "--sign-in-by-hand", "A browser window opens for it.")
    env_file = Choice(
        "Name an env file",
        "--env-file FILE",
        "A file that sets AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD. Only the engine reads it.",
    )
    text = f"{url} asks for a sign-in. How shall I get in?"
    return Question("sign-in", text, (by_hand, env_file))
