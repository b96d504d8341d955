"""What a run asks at a terminal."""

from collections import Counter
from collections.abc import Callable, Sequence

from agent_test.agents.cost import Estimate
from agent_test.command.prompt import Prompt
from agent_test.engine.start import locating
from agent_test.model.errors import BadInput
from agent_test.model.routes import Route
from agent_test.model.scope import Scope, parse_selection
from agent_test.model.text import counted
from agent_test.run import allow_rules
from agent_test.run.questions import EarlierRunChoice
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import statuses_of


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

    def start_app(self, offer: locating.StartOffer) -> bool:
        if offer.running_at:
            self._prompt.say(f"This project's usual address answers. Test {offer.running_at}?")
        else:
            self._prompt.say(f"Start the app with `{offer.command}`, and stop it after the run?")
        return self._prompt.read("[Y/n]: ").lower() in ("", "y", "yes")

    def allowed_reads(self, offers: Sequence[allow_rules.RuleOffer]) -> list[allow_rules.RuleOffer]:
        self._prompt.say(allow_rules.introduction(offers))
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
