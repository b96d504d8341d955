"""An API's test: the flow of `agent-test api`, the phase of `run --api`, and a finding's replay."""

import asyncio
import contextlib
import json
import shlex
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.agents.jobs import LimitReached
from agent_test.command.base import Context
from agent_test.command.settings import AppOptions, build_settings, existing_file
from agent_test.command.starting import started_if_asked
from agent_test.config.config import Role
from agent_test.config.files import make_folder, now, write_json
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.config.write_log import log_path, read_writes
from agent_test.engine import permitted_hosts
from agent_test.model.api import ApiRecord
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Notice
from agent_test.model.findings import Finding
from agent_test.model.secrets.masking import MASK
from agent_test.model.triage import Triage
from agent_test.model.urls import origin_of, parse_start_url
from agent_test.report.baseline import compare, read_baseline
from agent_test.report.final_report import write_reports
from agent_test.report.merging import merge_results
from agent_test.report.summary import Ending, RunSummary
from agent_test.run.context import Run, with_ignore_rules
from agent_test.run.options import ApiOptions, ReplayOptions
from agent_test.run.reporting import mark_running, stored_api
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.replay.verdict import ReplayVerdict

if TYPE_CHECKING:  # they need the extra
    from agent_test.rest.session import User


def require_extra() -> None:
    if not find_spec("schemathesis"):
        command = shlex.join([sys.executable, "-m", "pip", "install", "schemathesis~=4.32.5"])
        raise BadInput(f"Testing an API needs the extra `api`. Install it: {command}")


async def test_api(options: ApiOptions, context: Context[None]) -> RunSummary:
    """Raises BadInput, or Blocked if the API cannot be entered. It always starts anew."""
    require_extra()
    from agent_test.rest.session import open_api

    url, folder = parse_start_url(options.url or ""), OutputFolder(options.out).for_api()
    may_write = options.safe_to_mutate or options.app.sandbox
    baseline = read_baseline(options.fail.baseline) if options.fail.baseline else None
    triage = Triage(context.config.ignore, baseline, may_write)
    run = OutputFolder(folder.root.parent)

    def users(context: Context[None]) -> dict[str | None, "User"]:
        return _users(url, options, context, options.role, options.rate, options.allow_host)

    async with _started(options, users(context)[None], context, options.schema, run) as started:
        accounts, config = users(started), started.config
        main = replace(accounts[None].settings, max_minutes=options.max_minutes)
        accounts[None] = replace(accounts[None], settings=main)
        if may_write:
            permitted_hosts.for_writing(config, options.allow_host)(url)
        config = config.with_role(_main_role(started, options.role))
        emit = with_ignore_rules(context.emit, triage)
        async with open_api(accounts, config, emit, options.schema, run) as session:
            ending: Ending = "done"
            reason = None
            with folder.locked():
                log_path(folder).unlink(missing_ok=True)
                try:
                    await session.test(folder if may_write else None)
                except LimitReached as cap:
                    ending, reason = "capped", str(cap)
                except Blocked as error:
                    ending, reason = "blocked", str(error)
                except asyncio.CancelledError:
                    ending, reason = "interrupted", "The test was interrupted."
                summary = _summary(session.record(reason), folder, triage, ending)
                write_reports(folder, summary)
                return summary


def _started(
    options: ApiOptions | ReplayOptions,
    user: "User",
    context: Context[None],
    schema: str | None,
    run: OutputFolder | None = None,
) -> contextlib.AbstractAsyncContextManager[Context[None]]:
    from agent_test.rest.session import open_api

    async def read_some(sandbox: Sandbox, settings: Settings) -> None:
        users: dict[str | None, User] = {None: replace(user, settings=settings)}
        async with open_api(users, context.config, lambda _: None, schema, run) as session:
            await session.read_until(sandbox.check_use)

    settings, allow_host = user.settings, options.allow_host
    return started_if_asked(
        options.app, settings.url, context, lambda: settings, allow_host=allow_host, look=read_some
    )


def _main_role(context: Context[Any], name: str | None) -> Role | None:
    roles = context.config.roles
    if name and name.lower() not in roles:
        raise BadInput(
            f"--role: the config has no role {name}. It has: {', '.join(roles) or 'none'}."
        )
    first = next((each for each in roles.values() if not each.signed_out), None)
    return roles[name.lower()] if name else context.config.role or first


def _users(
    url: str,
    options: AppOptions,
    context: Context[Any],
    name: str | None,
    rate: float | None,
    allow_host: bool,
) -> dict[str | None, "User"]:
    from agent_test.rest.accounts import read_token
    from agent_test.rest.session import User

    config, main = context.config, _main_role(context, name)
    (check := permitted_hosts.for_reading(config, allow_host))(url)
    env_file = existing_file("--env-file", options.sign_in.env_file)

    def user(role: Role | None) -> User:
        token = read_token(role.name if role else "", (role and role.env_file) or env_file)
        if role and token:  # it needs no other way to sign in
            role = role.model_copy(update={"signed_out": True})
        its = replace(context, config=config.with_role(role))
        settings = build_settings(url, options, its, rate=rate, credentials_optional=bool(token))
        for_writes = permitted_hosts.for_writing(config, allow_host)
        return User(replace(settings, check_host=check, check_write_host=for_writes), token)

    others = (each for each in config.roles.values() if each != main and not each.signed_out)
    return {None: user(main), **{each.name: user(each) for each in others}}


def _summary(record: ApiRecord, folder: OutputFolder, triage: Triage, ending: Ending) -> RunSummary:
    results = list(map(triage.marked, record.results))
    findings, unconfirmed = merge_results(results)
    occurrences = [each for result in results for each in result.findings]
    return RunSummary(
        project=Path.cwd().name,
        base_url=record.url,
        date=now(),
        ending=ending,
        reason=record.reason,
        findings=[each for each in findings if each.counts],
        unconfirmed=unconfirmed,
        ignored=[each for each in findings if each.ignored],
        report=folder.final_report,
        writes=read_writes(folder),
        comparison=compare(triage, [*findings, *unconfirmed], results),
        unused_ignore_rules=[r for r in triage.ignore if not any(map(r.matches, occurrences))],
        api=record,
    )


def is_phase_due(run: Run) -> bool:
    record = stored_api(run.store.folder)
    return run.options.api and (record is None or record.reason is not None)


async def phase(run: Run) -> None:
    """Tests the API that the app's pages have used, as the run's user."""
    from agent_test.rest.accounts import read_token
    from agent_test.rest.session import User, open_api
    from agent_test.rest.sources import NoSchema

    engine, folder, options = await run.engine(), run.store.folder, run.options
    mark_running(run.store)
    origins = [origin_of(each.url) for result in run.store.results() for each in result.reads]
    # Another origin is the app's if the pages send it their sign-in, or if the config says so.
    url = max(filter(engine.owns, origins), key=origins.count, default=engine.site.origin) + "/"
    if run.settings.check_host:
        run.settings.check_host(url)
    env_file = existing_file("--env-file", options.sign_in.env_file)
    user = User(replace(run.settings, url=url), read_token(run.config.role_name, env_file), engine)
    may_write = run.settings.safe_to_mutate and (not run.sandbox or await run.sandbox.check_use())
    record = ApiRecord(url=url, source="")
    try:
        async with open_api({None: user}, run.config, run.emit, options.schema, folder) as session:
            try:
                await session.test(folder if may_write else None)
                record = session.record()
            except BaseException as error:
                record = session.record(str(error) or "The test was interrupted.")
                raise
    except NoSchema:
        if options.schema:
            raise
        record.limits = ["--api found no schema, and the pages have asked for no JSON"]
        run.emit(Notice(f"{record.limits[0]}."))
    finally:
        if record.source or record.limits:
            make_folder(folder.api_record.parent)
            write_json(folder.api_record, record.model_dump())


async def replay_finding(
    finding: Finding, described: dict[str, Any], options: ReplayOptions, context: Context[None]
) -> ReplayVerdict:
    """`described` is what findings.json says of the API."""
    require_extra()
    from agent_test.codegen.runtime.api_lists import CannotTell
    from agent_test.codegen.runtime.api_rules import RULES
    from agent_test.rest.faults import schema_allows
    from agent_test.rest.session import in_thread, open_api
    from agent_test.rest.trials import problems_of

    stored, expectation = str(described.get("url") or finding.url), finding.expectation
    if expectation is None or expectation.rule not in RULES:
        return ReplayVerdict("check-missing", "this release does not have its rule.")
    if MASK in json.dumps(expectation.given):
        return ReplayVerdict("masked-address", "its request holds a secret, which was not stored.")
    origin = origin_of(parse_start_url(options.url or stored))
    url = origin + stored.removeprefix(origin_of(stored))
    source = str(described.get("source") or "").replace(origin_of(stored), origin, 1)
    given = dict(expectation.given)
    aspect = given.pop("aspect", None)

    def users(context: Context[None]) -> dict[str | None, "User"]:
        role = described.get("role")
        return _users(url, options, context, role, options.rate, options.allow_host)

    schema = None if described.get("is_learned") else source
    async with _started(options, users(context)[None], context, schema) as started:
        accounts = users(started)
        accounts = {
            r: u for r, u in accounts.items() if r in (None, given.get("role"), given.get("owner"))
        }
        async with open_api(
            accounts, started.config, context.emit, schema, needs_schema=False
        ) as session:
            client = session.client

            def judge() -> ReplayVerdict:
                problems = problems_of(expectation.rule, given, client.send)
                if not problems:
                    return ReplayVerdict("fixed", "its requests no longer show it.")
                said = client.masker.text(
                    problems.get(str(aspect)) or next(iter(problems.values()))
                )
                if aspect not in problems:
                    return ReplayVerdict("not-reached", f"another fault is in the way: {said}")
                if aspect == "schema" and schema_allows(session.api, finding, client.send):
                    return ReplayVerdict("fixed", "the schema now allows that reply.")
                return ReplayVerdict("present", said)

            for step in finding.steps:
                context.emit(Notice(step.describe()))
            check = permitted_hosts.for_writing(started.config, options.allow_host)
            try:
                with (
                    client.writing(check, lambda _: None)
                    if finding.writes
                    else contextlib.nullcontext()
                ):
                    return await in_thread(client, judge)
            except CannotTell as why:
                return ReplayVerdict("not-reached", client.masker.text(f"{why}."))
