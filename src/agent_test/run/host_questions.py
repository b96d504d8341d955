"""What a run asks its user through a host. Each answer comes back as flags of the next call."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from agent_test.agents.cost import Estimate
from agent_test.command.questions import AnswerNeeded, Choice, Question
from agent_test.config.config import Config
from agent_test.config.settings import ROLES
from agent_test.engine.start.locating import StartOffer
from agent_test.model.routes import Route
from agent_test.model.scope import Scope
from agent_test.model.text import counted
from agent_test.run.allow_rules import RuleOffer
from agent_test.run.questions import EarlierRunChoice
from agent_test.run.state.run_state import RunState

_MAX_CATEGORIES = 20


class HostQuestions:
    """The `Questions` of a run that a host drives."""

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
