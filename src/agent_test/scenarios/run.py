"""The flow of `scenario`: read the files, ask before any write, play them, judge prose, report."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from agent_test.agents.cost import CostMeter
from agent_test.agents.jobs import LimitReached
from agent_test.agents.scheduler import Scheduler
from agent_test.command.agent_sources import budget_usd, models_by_agent
from agent_test.command.base import Context
from agent_test.command.consent import Answer, AskToWrite, refusal_in
from agent_test.command.questions import AnswerNeeded
from agent_test.command.settings import build_settings
from agent_test.command.starting import started_if_asked
from agent_test.config.config import Config
from agent_test.config.credentials import read_variables
from agent_test.config.files import now, write_json, write_text
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Notice
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step
from agent_test.model.text import printable
from agent_test.model.urls import origin_of, parse_start_url
from agent_test.scenarios.apps import Apps
from agent_test.scenarios.binding import BoundScenario, bind, variables_in
from agent_test.scenarios.evidence import EvidenceFolder, folder_name
from agent_test.scenarios.model import DEFAULT_RETRIES, ApiRequest
from agent_test.scenarios.options import ScenarioOptions
from agent_test.scenarios.prose_judge import MAX_CLAIMS, ProseJudgeJob
from agent_test.scenarios.reader.files import find_scenarios, read_scenario
from agent_test.scenarios.reports import render_junit, render_report
from agent_test.scenarios.results import Attempt, Result, apply_verdicts
from agent_test.scenarios.stories import update_stories
from agent_test.scenarios.visual import Baselines

_JUDGES_AT_A_TIME = 5
_NO_CONSENT = "it is recorded with mode: write, and no one has allowed that. Add --safe-to-mutate."
_NO_MODE = (
    "It has no mode, and no one at a terminal has allowed its writes. Add `mode: write` to the "
    "file and --safe-to-mutate to the command, or `mode: read` if it only reads."
)


@dataclass(frozen=True)
class ScenariosResult:
    """How a `scenario` run ended."""

    results: Sequence[Result] = ()
    report: str = ""
    cut_short: str | None = None  # why the model did not judge all that it should have


def load_scenarios(options: ScenarioOptions, config: Config) -> list[BoundScenario]:
    """Reads every file before any is run, and names the mistakes of all. Raises BadInput."""
    url = parse_start_url(options.url) if options.url else None
    env_file = options.sign_in.env_file and options.sign_in.env_file.expanduser()
    bound, mistakes = [], []
    for path in find_scenarios(options.paths or (), options.out):
        try:
            scenario = read_scenario(path)
            if options.story and (scenario.story_id or "").lower() != options.story.lower():
                continue
            variables = read_variables(variables_in(scenario), env_file, os.environ)
            bound.append(bind(scenario, variables, url, config.url))
        except BadInput as error:
            mistakes.append(str(error))
    if mistakes:
        raise BadInput("\n".join(dict.fromkeys(mistakes)))
    if not bound:
        raise BadInput(f"--story: no scenario has the story_id {options.story}.")
    return bound


async def run_scenarios(options: ScenarioOptions, context: Context[AskToWrite]) -> ScenariosResult:
    """Raises AnswerNeeded, BadInput or Blocked only before anything was written to an app."""
    scenarios = load_scenarios(options, context.config)
    context = replace(
        context,
        ask=None if options.yes else context.ask,
        agents=None if options.no_model else context.agents,
    )
    options = replace(options, safe_to_mutate=options.safe_to_mutate or options.app.sandbox)
    url = scenarios[0].start
    settings = partial(build_settings, url, options, context, credentials_optional=True)
    async with started_if_asked(
        options.app, url, context, settings, allow_host=options.allow_host
    ) as started:
        return await _run(options, started, scenarios)


async def _run(
    options: ScenarioOptions, context: Context[AskToWrite], scenarios: Sequence[BoundScenario]
) -> ScenariosResult:
    flow = _Flow(options, context, scenarios)
    flow.ask_consent()
    if context.agents and any(each.scenario.has_prose for each in scenarios):
        await context.agents.check()
    try:
        await flow.play()
        await flow.judge()
    except AnswerNeeded:
        flow.discard()
        raise
    except BaseException:  # whatever ends the run, the user must be able to see what was written
        flow.write_reports()
        raise
    return ScenariosResult(flow.results, flow.write_reports(), flow.cut_short)


class _Flow:
    def __init__(
        self,
        options: ScenarioOptions,
        context: Context[AskToWrite],
        scenarios: Sequence[BoundScenario],
    ) -> None:
        self._options, self._context, self._scenarios = options, context, scenarios
        self._evidence, self._emit = EvidenceFolder.find(options.out, options.run), context.emit
        self._masker = Masker(secret for each in scenarios for secret in each.secrets)
        self._apps = Apps(scenarios, options, context, self._masker)
        self._answer: Answer | None = None  # None: no one was asked
        self._notes = [note for each in scenarios for note in each.scenario.notes]
        self.cut_short: str | None = None
        self.results: list[Result] = []
        for each in scenarios:
            self.results.append(Result(each.scenario, self._folder_for(each), now()))

    def ask_consent(self, *, met_write: bool = False) -> None:
        """A file with no mode may only read, so it is no reason to ask until it meets a write."""
        options, ask = self._options, self._context.ask
        # A person who runs a file with no mode is taken to be its author, and to consent.
        modes = ("write",) if self._context.by_person else ("write", None)
        writers = [
            each
            for each in self._scenarios
            if each.scenario.mode in modes and not self._apps.why_no_writes(each)
        ]
        lines = [
            printable(self._masker.text(line))
            for each in writers
            for line in _describe(each, self._options.runs)
        ]
        # It stands for these very files in this very run.
        digest = hashlib.sha256(repr((self._evidence.root, lines)).encode())
        for each in writers:
            digest.update(each.scenario.path.read_bytes())
        token = digest.hexdigest()[:16]
        if options.confirm_writes not in (None, token):
            raise BadInput(
                "--confirm-writes: that is not the token of these scenarios. Leave the flag out "
                "to see the writes and their token."
            )
        if refusal := refusal_in(options):
            self._answer = refusal
        elif options.confirm_writes or options.safe_to_mutate:
            self._answer = "write"
        elif ask and (met_write or any(each.scenario.mode for each in writers)):
            self._answer = ask(lines, token)

    async def play(self) -> None:
        async with self._apps:
            for done, (bound, result) in enumerate(zip(self._scenarios, self.results, strict=True)):
                self._save_progress(done)
                if why := self._why_not_run(bound):
                    result.not_run = why
                    continue
                try:
                    await self._play_runs(bound, result)
                    await self._ask_if_write_was_stopped(bound, result)
                except Blocked as error:
                    result.not_run = self._masker.text(str(error))
                    result.error_type = "infrastructure"
        self._save_progress(len(self.results))

    def discard(self) -> None:
        """The run starts anew with the answer to its question. So far it has only read."""
        for result in self.results:
            shutil.rmtree(result.folder, ignore_errors=True)
        self._evidence.state.unlink(missing_ok=True)

    async def judge(self) -> None:
        flags, context = self._options.agents, self._context
        jobs = [
            ProseJudgeJob(
                f"{result.scenario.test_id}: {result.scenario.name}", claims, self._masker
            )
            for result in self.results
            for attempt in result.counted
            for start in range(0, len(attempt.claims), MAX_CLAIMS)
            if (claims := attempt.claims[start : start + MAX_CLAIMS])
        ]
        if context.agents is None or not jobs:
            return
        meter = CostMeter(budget_usd(flags.max_usd, context.config), 0.0, lambda _: None)
        models = models_by_agent(flags.model, context.config)
        scheduler = Scheduler(context.agents.dispatcher(meter), self._evidence, self._emit, models)
        try:
            for start in range(0, len(jobs), _JUDGES_AT_A_TIME):
                await scheduler.run_batch(jobs[start : start + _JUDGES_AT_A_TIME])
                self._save_progress(len(self.results), judged=start + 1)
        except (Blocked, LimitReached) as error:
            self.cut_short = self._masker.text(str(error))
            self._notes.append(self.cut_short)
            for claim in (c for each in self.results for a in each.counted for c in a.claims):
                claim.reason = claim.reason if claim.verdict else "the model could not go on"

    def write_reports(self) -> str:
        evidence, results = self._evidence, self.results
        for attempt in (attempt for result in results for attempt in result.attempts):
            apply_verdicts(attempt)
        evidence.write(results)
        write_text(evidence.junit, render_junit(results))
        if self._answer != "cancel":
            try:
                self._notes += update_stories(evidence.project, results)
            except Blocked as error:
                self._notes.append(str(error))
        write_text(evidence.final_report, report := render_report(results, evidence, self._notes))
        return report

    def _why_not_run(self, bound: BoundScenario) -> str | None:
        if self._answer == "cancel":
            return "it was cancelled."
        if bound.scenario.mode != "write":
            return None
        return self._apps.why_no_writes(bound) or (None if self._answer == "write" else _NO_CONSENT)

    async def _ask_if_write_was_stopped(self, bound: BoundScenario, result: Result) -> None:
        is_stuck = any(attempt.needs_consent for attempt in result.attempts)
        if not is_stuck or self._answer or self._apps.why_no_writes(bound):
            return
        self.ask_consent(met_write=True)
        if self._may_write(bound):
            shutil.rmtree(result.folder, ignore_errors=True)
            result.runs, result.error_type = [], None
            await self._play_runs(bound, result)
        elif self._answer is None:
            result.not_run = f"{(result.not_run or '').rstrip('.')}. {_NO_MODE}"

    def _may_write(self, bound: BoundScenario) -> bool:
        if bound.scenario.mode == "read" or self._apps.why_no_writes(bound):
            return False
        return self._answer == "write" or (self._answer is None and self._context.by_person)

    async def _play_runs(self, bound: BoundScenario, result: Result) -> None:
        options, scenario = self._options, bound.scenario
        self._emit(Notice(f"Running {scenario.test_id}: {scenario.name}"))
        if others := sorted(set(scenario.browsers) - {"chromium", "chrome"}):
            self._notes.append(f"{scenario.test_id} ran in Chromium, not in {', '.join(others)}.")
        refusal = self._apps.why_no_writes(bound) if scenario.mode is None else None
        if refusal:
            self._notes.append(f"{scenario.test_id} could only read: {refusal}")
        may_write = self._may_write(bound)
        baselines = self._evidence.baselines / result.folder.name
        if device := options.browser.device:
            baselines /= folder_name(device.lower())
        result.timestamp = now()
        for run in range(1, options.runs + 1):
            attempts: list[Attempt] = []
            result.runs.append(attempts)
            while not attempts or self._may_retry(bound, attempts):
                folder = result.folder / f"run-{run}-attempt-{len(attempts) + 1}"
                its = Baselines(baselines, options.update_baselines and run == 1)
                async with self._apps.new_attempt(
                    bound, folder, its, may_write=may_write
                ) as runner:
                    attempts.append(runner.attempt)
                    await runner.play()
            if not_run := attempts[-1].not_run:
                failure = attempts[-1].failure
                result.not_run, result.error_type = not_run, failure.error_type if failure else None
                return
        result.not_run = None

    def _may_retry(self, bound: BoundScenario, attempts: Sequence[Attempt]) -> bool:
        last, scenario = attempts[-1], bound.scenario
        asked = scenario.max_retries if self._options.retries is None else self._options.retries
        if last.not_run or not last.failure or last.failure.error_type != "timeout":
            return False
        if len(attempts) > (DEFAULT_RETRIES if asked is None else asked):
            return False
        if last.changed_data and asked is None and not self._context.sandbox:
            self._notes.append(
                f"{scenario.test_id} was not tried again, as it had written. Set max_retries if "
                "its writes may be repeated."
            )
            return False
        return True

    def _folder_for(self, bound: BoundScenario) -> Path:
        taken = {each.folder.name.lower() for each in self.results}
        first = name = folder_name(bound.scenario.test_id)
        number = 1
        while name.lower() in taken:
            name = f"{first}-{(number := number + 1)}"
        if name != first:
            self._notes.append(f"{bound.scenario.path.name} has the test_id of another file.")
        return self._evidence.root / name

    def _save_progress(self, done: int, judged: int = 0) -> None:
        progress = {"done": done, "total": len(self.results), "judged": judged}
        write_json(self._evidence.state, progress)


def _describe(bound: BoundScenario, runs: int) -> list[str]:
    scenario, times = bound.scenario, f", {runs} times" if runs > 1 else ""
    parts = (part for step in scenario.steps for part in step.parts)
    steps = (each.as_step() if isinstance(each, ApiRequest) else each for each in parts)
    acts = [e for e in steps if isinstance(e, Step) and e.action not in ("assert", "wait")]
    heading = f"{scenario.test_id} ({scenario.name}), on {origin_of(bound.start)}{times}:"
    return [heading, *(f"- {step.describe()}" for step in acts)]
