"""What follows the runs of several roles: the check of who can get what, and one report."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agent_test.access.check import AccessCheck
from agent_test.access.party import OutOfTime, Party
from agent_test.agents.jobs import OUT_OF_TIME
from agent_test.command.base import Context
from agent_test.config.config import Role
from agent_test.config.output_folder import ALL_ROLES, OutputFolder, make_ignored_folder
from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import FindingConfirmed, Notice
from agent_test.model.findings import Finding
from agent_test.model.fingerprints import long_digest
from agent_test.model.identity import Identity
from agent_test.model.offers import AccessRecord
from agent_test.model.triage import Triage
from agent_test.report.baseline import read_baseline
from agent_test.report.roles import RolesReport, write_roles_report
from agent_test.report.route_json import read_document
from agent_test.routes.map.known_routes import KnownRoutes, read_details
from agent_test.run.context import run_settings
from agent_test.run.folder import earlier_state
from agent_test.run.options import RunOptions
from agent_test.run.state.store import FileRunStore
from agent_test.sandbox.proof import prove_use
from agent_test.sweep.evidence import RouteScreenshots

VISITOR = "signed out"


async def check_roles(
    folders: Mapping[Role | None, Path], options: RunOptions, context: Context[Any]
) -> RolesReport | None:
    """`folders` are those of all roles. None until each has a sweep that has noted its offers."""
    stores = {role: _read(folder) for role, folder in folders.items() if role}
    runs = {role: store for role, store in stores.items() if store}
    if not runs or len(runs) < len(stores):
        return None
    home = next(iter(runs.values())).folder.root.parent / ALL_ROLES
    make_ignored_folder(home)
    results = [each for store in runs.values() for each in store.results()]
    marks = [(e.route, e.tested_at, e.seconds, e.offers and len(e.offers.writes)) for e in results]
    stamp = long_digest(f"{[e.name for e in runs]} {marks} {context.config.shared}")
    record = _stored(home)
    if record is None or record.stamp != stamp or record.reason:
        record = AccessRecord(stamp=stamp)
        context.emit(Notice("Trying as each role what only other roles are offered."))
        try:
            await _check(runs, record, home, options, context)
        except OutOfTime:
            record.reason = OUT_OF_TIME
        except BadInput as error:  # only one role was asked for, and another has no sign-in here
            context.emit(Notice(f"That is left out. {error}"))
            return None
        except Blocked as error:
            record.reason = str(error)
    baseline = read_baseline(options.fail.baseline) if options.fail.baseline else None
    triage = Triage(context.config.ignore, baseline)
    for finding in record.findings:
        finding.ignored = triage.why_ignored(finding)
    report = RolesReport(
        record,
        {role.name: store.results() for role, store in runs.items()},
        frozenset(each.id for each in baseline.findings) if baseline else frozenset(),
        home,
    )
    write_roles_report(report)
    return report


def _read(out: Path) -> FileRunStore | None:
    state = earlier_state(folder := OutputFolder(out))
    if state is None or state.share or state.status in ("blocked", "running"):
        return None
    store = FileRunStore(folder, state, KnownRoutes(folder, read_details(folder)))
    return store if any(each.offers for each in store.results()) else None


def _stored(home: Path) -> AccessRecord | None:
    with contextlib.suppress(ValidationError):
        return AccessRecord.model_validate(read_document(home / "findings.json"))
    return None


async def _check(
    runs: Mapping[Role, FileRunStore],
    record: AccessRecord,
    home: Path,
    options: RunOptions,
    context: Context[Any],
) -> None:
    sandbox = context.sandbox if options.app.sandbox else None
    first = next(iter(runs.values()))
    if sandbox:
        await prove_use(
            sandbox, _settings(*next(iter(runs.items())), options, context), context.emit
        )
        await sandbox.reset()
    routes = [route for store in runs.values() for route in store.known().routes]
    acted = [each for store in runs.values() for each in store.known().acted]
    async with contextlib.AsyncExitStack() as stack:
        parties: list[Party] = []

        async def enter(role: Role, store: FileRunStore, *, is_swept: bool = True) -> None:
            masker = parties[0].engine.masker if parties else None
            opening = open_engine(_settings(role, store, options, context), lambda _: None, masker)
            engine = await stack.enter_async_context(opening)
            engine.use_routes(routes)
            engine.keep_side_effects(acted, lambda _: None)
            parties.append(Party(role.name, engine, store.results() if is_swept else ()))

        for role, store in runs.items():
            await enter(role, store)
        if not any(each.is_visitor for each in parties):
            with contextlib.suppress(Blocked):  # the app shows a visitor nothing at all
                await enter(Role(name=VISITOR, signed_out=True), first, is_swept=False)
        record.roles = [each.name for each in parties]

        def announce(finding: Finding) -> None:
            context.emit(FindingConfirmed(finding))

        screenshots = RouteScreenshots(home, home)
        check = AccessCheck(parties, context.config.shared, record, screenshots, announce)
        await check.reads()
        if sandbox:
            await sandbox.remember(anew=True)
            await check.writes(sandbox, first.folder)


def _settings(
    role: Role, store: FileRunStore, options: RunOptions, context: Context[Any]
) -> Settings:
    own = replace(context, config=context.config.with_role(role), emit=lambda _: None)
    remembered = options.with_remembered(store.state.options)
    settings = run_settings(remembered, own, store.state.base_url)
    identity = Identity(stays_signed_out=True) if role.signed_out else settings.identity
    return replace(settings, identity=identity, follows_steps=role.signed_out, keeps_offers=True)
