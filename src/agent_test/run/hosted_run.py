"""The run flow as a host drives it: with questions for its user, and its subagents for a model."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from agent_test.agents.cost import Estimate
from agent_test.engine.start import locating
from agent_test.model.events import Listener
from agent_test.model.questions import Choice, Question, Unanswered
from agent_test.model.routes import Route
from agent_test.model.scope import Scope
from agent_test.model.text import counted
from agent_test.report.summary import RunSummary
from agent_test.run import allow_rules
from agent_test.run.app_question import which_app
from agent_test.run.pipeline import RoleRun, run_roles
from agent_test.run.questions import EarlierRunChoice
from agent_test.run.request import RunRequest
from agent_test.run.state.run_state import RunState

_MOST_CATEGORIES = 20
_MOST_FINDINGS = 10
_BY_HAND = Choice("Sign in by hand", "--sign-in-by-hand", "A browser window opens for it.")
_ENV_FILE = Choice(
    "Name an env file",
    "--env-file FILE",
    "A file that sets AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD. Only the engine reads it.",
)


class _HostQuestions:
    def __init__(self) -> None:
        self.met_wall = False

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        sizes = Counter(route.category for route in routes)
        options = [
            Choice(f"All {counted(len(routes), 'route')}", "--yes", str(estimate(len(routes))))
        ]
        options += [
            Choice(name, f"--category {shlex.quote(name)}", f"{counted(n, 'route')}: {estimate(n)}")
            for name, n in sizes.most_common(_MOST_CATEGORIES)
            if len(sizes) > 1
        ]
        options.append(Choice("Specific routes", "--route PATH", f"one route: {estimate(1)}"))
        text = (
            "What shall I test? --category and --route can be repeated, and the route map lists "
            "every route. Costs are estimates, at the API's prices."
        )
        raise Unanswered(Question("scope", text, tuple(options)))

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        return EarlierRunChoice("resume")

    def start_app(self, offer: locating.StartOffer) -> bool:
        raise Unanswered(which_app(offer))

    def allowed_reads(self, offers: Sequence[allow_rules.RuleOffer]) -> list[allow_rules.RuleOffer]:
        """The user may be away, so the offers go with the last reply."""
        return []

    def credentials(self) -> None:
        """A password never passes through a chat."""
        self.met_wall = True


async def run_for_host(request: RunRequest, emit: Listener, *, by_hand: bool) -> dict[str, Any]:
    """The fields of the last reply. Raises Unanswered, BadInput or Blocked."""
    ask = _HostQuestions()
    options = replace(request.options, ask_credentials=ask.credentials)
    request = replace(request, options=options, by_hand=by_hand)
    (done,) = await run_roles(request, emit, ask)
    summary = done.summary
    if summary.ending == "blocked" and ask.met_wall:
        text = f"{summary.base_url} asks for a sign-in. How shall I get in?"
        raise Unanswered(Question("sign-in", text, (_BY_HAND, _ENV_FILE)))
    return _last_reply(summary) | _offered(done)


def _offered(done: RoleRun) -> dict[str, Any]:
    if not (offers := done.offers):
        return {}
    options = tuple(Choice(each.describe(), f"--allow-read {each.key}") for each in offers)
    return {"offer": asdict(Question("allow", allow_rules.introduction(offers), options))}


def _last_reply(summary: RunSummary) -> dict[str, Any]:
    said = (summary.reason, summary.too_little, *summary.sentences())
    is_fruitless = summary.too_little and not summary.findings
    return {
        "status": "blocked" if summary.ending == "blocked" or is_fruitless else "done",
        "interrupted": summary.ending == "interrupted",
        "partial": summary.ending != "done",
        "message": " ".join(filter(None, said)),
        "coverage": summary.coverage.figures(),
        "report": str(summary.report),
        "findings": [
            {"severity": finding.severity, "route": finding.route, "title": finding.title}
            for finding in summary.findings[:_MOST_FINDINGS]
        ],
    }
