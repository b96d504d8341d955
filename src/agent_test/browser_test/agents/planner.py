"""The planner's job, and what makes a plan fit to run."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.verbs import VERBS
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.agents.rendering import prompt_lines
from agent_test.browser_test.agents.progress import BrowserTestRun
from agent_test.browser_test.plans import PLANNER, Case, Plan
from agent_test.browser_test.results import CaseResult
from agent_test.model.errors import Blocked
from agent_test.model.matchers import COUNT
from agent_test.model.patterns import route_path
from agent_test.model.urls import address_of, origin_of
from agent_test.policy import lexicon


class PlanningJob:
    """Has an agent look at the app and turn the request into a plan."""

    def __init__(self, run: BrowserTestRun, start_url: str) -> None:
        self._run = run
        self._start_url = start_url
        self.sign_in_page: str | None = None  # where the planner was asked to sign in
        self.job = Job(
            agent=PLANNER,
            title="Plan the browser test",
            template="browser-test-planner.md",
            inputs={
                "START_URL": run.masker.text(start_url),
                "REQUEST": prompt_lines(run.masker.text(run.test.request)),
                "VERBS": VERBS,
            },
            schema="plan.schema.json",
            screenshots_dir=run.folder.root / "plan",
            session=run.folder.session("plan"),
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        if record is None or not record.steps:
            raise ResultRejected("You have not looked at the app. Open it first.")
        if result.get("needs_login"):
            self.sign_in_page = record.steps[-1].url
            return
        plan = Plan.model_validate({k: v for k, v in result.items() if k != "needs_login"})
        if problems := list(self._problems(plan)):
            raise ResultRejected(*problems)
        for case in plan.cases:
            case.start = address_of(urljoin(self._start_url, case.start))
            for write in case.writes:
                write.page = route_path(urljoin(self._start_url, write.page))
        self._run.test.plan = self._run.masker.record(plan)
        self._run.test.results = [CaseResult() for _ in plan.cases]
        self._run.save()

    def give_up(self, reason: str) -> None:
        raise Blocked(f"The request could not be planned: {reason}.")

    def _problems(self, plan: Plan) -> Iterator[str]:
        if not (plan.cases or plan.unplannable):
            yield "Give at least one case, or say under `unplannable` why there is none."
        if any((each.case or 0) > len(plan.cases) for each in plan.write_candidates):
            yield "write_candidates: `case` must be the number of a case, from 1."
        for number, case in enumerate(plan.cases, 1):
            if not all(map(self._is_in_app, [case.start, *(write.page for write in case.writes)])):
                yield f"case {number}: `start` and each `page` must be paths of the app, from /."
            yield from (f"case {number}: {problem}" for problem in _case_problems(case))

    def _is_in_app(self, address: str) -> bool:
        is_path = re.match(r"/(?![/\\\s])", address) is not None
        return is_path or origin_of(address) == origin_of(self._start_url)


def _case_problems(case: Case) -> Iterator[str]:
    if (case.mode == "write") != bool(case.writes):
        yield "a case has `writes` if its mode is write, and only then."
    steps = [write.step for write in case.writes]
    if steps != sorted(set(steps)) or any(step > len(case.steps) for step in steps):
        yield "each write needs the number of a step of its own, in order."
    for write in case.writes:
        if lexicon.signs_out(write.control):
            yield "signing out is never allowed. Put that part under `unplannable`."
        if (write.action == "select") != bool(write.option):
            yield "a write has an `option` if its action is select, and only then."
    for number, check in enumerate(case.checks, 1):
        if check.after > len(case.steps):
            yield f"check {number}: `after` must be from 0 to {len(case.steps)}."
        if check.kind in ("text", "no-text", "url") and not check.expected.strip():
            yield f"check {number}: a {check.kind} check needs `expected`."
        if check.kind == "count" and not COUNT.fullmatch(check.expected):
            yield f'check {number}: `expected` must be like "3", "at least 1" or "at most 10".'
        if re.fullmatch(r"@?e\d+", check.target or ""):
            yield f"check {number}: a ref holds only in your own tab. Give CSS, or no `target`."
