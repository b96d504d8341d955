"""`agent-test replay`: takes one finding's steps again, and says whether it is still there."""

import contextlib
import difflib
import json
from collections.abc import Callable
from dataclasses import replace

from agent_test.checks.custom import failures_of
from agent_test.checks.journeys import TRIP_CHECKS
from agent_test.checks.registry import builtin_checks
from agent_test.command.base import DONE, FINDINGS, INCOMPLETE, Context, TerminalCommand
from agent_test.command.settings import build_settings
from agent_test.command.starting import started_if_asked
from agent_test.config.output_folder import API_FOLDER, OutputFolder
from agent_test.config.settings import Settings
from agent_test.config.textfiles import read_text
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.findings import API, Finding
from agent_test.model.observation import Observation
from agent_test.model.patterns import route_path
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import MASK, loads_masked_path
from agent_test.model.steps import Step, navigate
from agent_test.model.text import printable
from agent_test.model.urls import address_of, origin_of, parse_start_url
from agent_test.report.route_json import read_document, result_in
from agent_test.report.step_words import in_words
from agent_test.routes.map.known_routes import read_details
from agent_test.run.api import replay_finding
from agent_test.run.folder import earlier_state, refuse_masked
from agent_test.run.options import ReplayOptions
from agent_test.run.replay.arrival import why_not_arrived
from agent_test.run.replay.trace import traced
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.journeys.proving import judge_journey
from agent_test.sweep.replay.playback import screenshot_after
from agent_test.sweep.replay.verdict import ReplayVerdict, judge
from agent_test.sweep.writes.attempts import replay_write

_LISTS = ("findings", "ignored", "unconfirmed")
_MAX_NAMED = 5
_HEADED_SECONDS = 60
_OUTCOMES = {
    "fixed": ("Fixed", DONE),
    "present": ("Still there", FINDINGS),
    "unknown": ("Cannot tell", INCOMPLETE),
}


class ReplayCommand(TerminalCommand[ReplayOptions, None, ReplayVerdict]):
    """`agent-test replay`."""

    name = "replay"
    out_selects_role = True

    async def run(self, options: ReplayOptions, context: Context[None]) -> ReplayVerdict:
        return await replay(options, context)

    def show(self, result: ReplayVerdict, options: ReplayOptions, context: Context[None]) -> int:
        words, exit_code = _OUTCOMES[result.state]
        print(f"{words}: {printable(result.why)}")
        return exit_code


async def replay(options: ReplayOptions, context: Context[None]) -> ReplayVerdict:
    """Raises BadInput, or Blocked if the app cannot be entered. It changes no report."""
    folder, emit = OutputFolder(options.out), context.emit
    folder = _folder_with(options.finding, folder)
    base_url, findings = _read(folder)
    finding = _choose(options.finding, findings, folder)
    options = replace(options, safe_to_mutate=options.safe_to_mutate or options.app.sandbox)
    if finding.writes and not options.safe_to_mutate:
        raise BadInput(
            f"The steps of {finding.id} change data. To take them, add --sandbox or "
            "--safe-to-mutate."
        )
    if finding.source == API:
        emit(Notice(f"{finding.id}: {finding.title}"))
        described = (read_document(folder.findings) or {}).get("api") or {}
        state = earlier_state(folder)
        options = options.with_remembered(state.options if state else {})
        return await replay_finding(finding, described, options, context)
    settings = _settings(options, context, base_url, folder)
    emit(Notice(f"{finding.id}: {finding.title}"))

    if not finding.steps:
        seen_in = f" Look at {finding.screenshot}." if finding.screenshot else ""
        return ReplayVerdict(
            "no-steps", f"it has no steps, as an agent saw it in a picture.{seen_in}"
        )
    own_check = finding.source.removeprefix("check:")
    checks = (*settings.checks, *(each.function for each in builtin_checks()))
    checks += tuple(TRIP_CHECKS.values())
    if own_check != finding.source and own_check not in [each.__name__ for each in checks]:
        return ReplayVerdict(
            "check-missing", f"it comes from {own_check}, which the config here does not name."
        )
    async with started_if_asked(
        options.app, settings.url, context, lambda: settings, allow_host=options.allow_host
    ) as started:
        settings = replace(
            settings,
            check_write_host=permitted_hosts.for_writing(started.config, options.allow_host),
            copied_origins=(origin_of(settings.url),) * finding.writes,
            secrets=started.config.secrets,
        )
        if finding.writes:
            permitted_hosts.for_writing(started.config, options.allow_host)(settings.url)
        verdict = await _judge(
            finding, base_url, settings, folder, emit, started.sandbox, traces=options.trace
        )
    if verdict.state == "fixed" and own_check != finding.source and failures_of(settings.checks):
        return ReplayVerdict("check-failed", "a check of yours failed.")
    return verdict


async def _judge(
    finding: Finding,
    base_url: str,
    settings: Settings,
    folder: OutputFolder,
    emit: Listener,
    sandbox: Sandbox | None,
    *,
    traces: bool,
) -> ReplayVerdict:

    async def load(url: str) -> Observation:
        async with engine.tab() as other_tab:
            return await other_tab.perform(navigate(url))

    async with open_engine(settings, emit) as engine, engine.tab() as tab:
        site = engine.site
        engine.use_routes(routes := read_details(folder).routes)
        finding = _moved_to(site.origin, _with_token(finding, base_url, settings.url), base_url)
        if loads_masked_path(finding.steps):
            return ReplayVerdict(
                "masked-address", "its address holds a token, which was not stored."
            )
        for number, step in enumerate(finding.steps, 1):
            emit(Notice(f"{number}. {in_words(step)}"))
        tracing = traced(finding, folder, site) if traces else contextlib.nullcontext()
        async with tracing as recording:
            # With a proof and no way, it only reads, by requests that could have been writes.
            if finding.writes and (finding.way or not finding.proof):
                return await replay_write(finding, engine, folder, routes, sandbox, recording)
            if recording:
                await tab.elements.window.record(recording)
            judging = judge if finding.direct is None else judge_journey
            verdict, replayed = await judging(finding, tab, site)
        if verdict.state == "fixed" and (
            why := await why_not_arrived(finding, replayed, _results(folder), site, load)
        ):
            verdict = ReplayVerdict("not-reached", f"{why}. That may be a wall or an outage page.")
        verdict = replace(verdict, why=site.masker.text(verdict.why))
        if settings.headed and replayed.scenes:
            await screenshot_after(
                replayed, tab, replayed.symptom.culprit if replayed.symptom else finding.culprit
            )
            emit(Notice(f"Close the window when you have seen it, or wait {_HEADED_SECONDS} s."))
            seconds = iter(range(_HEADED_SECONDS))

            async def is_over() -> bool:  # it is asked once a second
                return next(seconds, None) is None

            await tab.until_closed(is_over)
        return verdict


def _settings(
    options: ReplayOptions, context: Context[None], base_url: str, folder: OutputFolder
) -> Settings:
    config, url = context.config, parse_start_url(options.url or base_url)
    if address_of(url) == "/":
        url = origin_of(url) + address_of(base_url)
    refuse_masked(url)
    check = permitted_hosts.for_reading(config, options.allow_host)
    check(url)
    state = earlier_state(folder)
    remembered = dict(state.options) if state else {}
    if origin_of(login_url := str(remembered.get("login_url", ""))) == origin_of(base_url):
        remembered["login_url"] = address_of(login_url)
    options = options.with_remembered(remembered, lambda text: context.emit(Notice(text)))
    for_writes = permitted_hosts.for_writing(config, options.allow_host)
    return replace(
        build_settings(url, options, context, rate=options.rate),
        safe_to_mutate=options.safe_to_mutate,
        check_host=check,
        check_write_host=for_writes,
    )


def _with_token(finding: Finding, stored_url: str, given_url: str) -> Finding:
    """A token in the start URL's path is not stored, and so is taken from the URL given now."""
    masked, whole = (route_path(each) for each in (stored_url, given_url))
    if MASK not in masked:
        return finding
    return _with_addresses(finding, lambda url: url.replace(masked, whole, 1))


def _moved_to(origin: str, finding: Finding, base_url: str) -> Finding:
    """The finding's steps lead to where the app is now."""
    was = {origin_of(base_url), origin_of(finding.steps[0].target)}
    return _with_addresses(
        finding, lambda url: origin + address_of(url) if origin_of(url) in was else url
    )


def _with_addresses(finding: Finding, changed: Callable[[str], str]) -> Finding:
    def all_of(steps: list[Step]) -> list[Step]:
        return [
            step.model_copy(update={"target": changed(step.target)})
            if step.action == "navigate"
            else step
            for step in steps
        ]

    direct = finding.direct and all_of(finding.direct)
    return finding.model_copy(update={"steps": all_of(finding.steps), "direct": direct})


def _folder_with(given: str, folder: OutputFolder) -> OutputFolder:
    """That of `agent-test api` within it, if only that has the finding."""
    inner = OutputFolder(folder.root / API_FOLDER)
    for each in (folder, inner):
        with contextlib.suppress(BadInput):
            _choose(given, _read(each)[1], each)
            return each
    return inner if inner.findings.exists() and not folder.findings.exists() else folder


def _read(folder: OutputFolder) -> tuple[str, list[Finding]]:
    if not folder.findings.is_file():
        raise BadInput(f"There are no findings in {folder.root}. Name the run's folder with --out.")
    try:
        document = json.loads(read_text(folder.findings))
        entries = [entry for key in _LISTS for entry in document.get(key, ())]
        return str(document["base_url"]), [Finding.model_validate(entry) for entry in entries]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(
            f"{folder.findings} is damaged. Delete it, and `agent-test run` writes it again."
        ) from None


def _results(folder: OutputFolder) -> list[RouteResult]:
    documents = filter(None, map(read_document, folder.route_reports()))
    return list(filter(None, map(result_in, documents)))


def _choose(given: str, findings: list[Finding], folder: OutputFolder) -> Finding:
    wanted = given.strip().strip("\"'`").lower()
    by_id = {finding.id: finding for finding in reversed(findings)}
    if found := by_id.get(wanted) or next((f for f in findings if wanted in f.also), None):
        return found
    matches = [i for i in by_id if wanted and (i.startswith(wanted) or i[-8:].startswith(wanted))]
    if len(matches) == 1:
        return by_id[matches[0]]
    if not by_id:
        raise BadInput(f"The run in {folder.root} has no findings.")
    near = matches or difflib.get_close_matches(wanted[:80], by_id, _MAX_NAMED, cutoff=0)
    lines = [f"{each}: {printable(by_id[each].title)}" for each in near[:_MAX_NAMED]]
    problem = (
        f'{len(matches)} ids start with "{wanted}". Give more of it:'
        if matches
        else f'No finding in {folder.root} has the id "{printable(given[:80])}". The nearest:'
    )
    raise BadInput("\n".join([problem, *lines]))
