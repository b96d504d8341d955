"""`agent-test merge`: makes one ordinary run out of the folders of its shards."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from agent_test.command.base import Context, TerminalCommand
from agent_test.command.interrupts import blocking
from agent_test.compare.recording import copy_recording
from agent_test.config.accepted import read_accepted
from agent_test.config.config import Config
from agent_test.config.files import writing
from agent_test.config.output_folder import ROLES, SCREENSHOTS, OutputFolder
from agent_test.config.write_log import log_write, read_writes
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.findings import Finding
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery
from agent_test.model.text import counted
from agent_test.model.triage import IgnoreRule, Triage
from agent_test.model.urls import address_of, origin_of, parse_start_url
from agent_test.report.baseline import read_baseline
from agent_test.report.coverage import some_of
from agent_test.report.summary import Ending, RunSummary
from agent_test.run.command import exit_code, print_summary, resume_command
from agent_test.run.folder import archive_run, earlier_state, open_run_store
from agent_test.run.options import MergeOptions, RunOptions
from agent_test.run.reporting import close_run
from agent_test.run.shards import ShardFolder, read_shard, refuse_mismatches, what_is_missing
from agent_test.run.state.run_state import RouteState
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.route_order import stop_if_mostly_starved, was_starved


class MergeCommand(TerminalCommand[MergeOptions, None, dict[str, RunSummary]]):
    """`agent-test merge`."""

    name = "merge"

    async def run(self, options: MergeOptions, context: Context[None]) -> dict[str, RunSummary]:
        with blocking():
            return merge(options, context)

    def show(
        self, result: dict[str, RunSummary], options: MergeOptions, context: Context[None]
    ) -> int:
        for role, summary in result.items():
            if role:
                print(f"\nRole: {role}", end="", flush=True)
            print_summary(summary, again=resume_command(RunOptions(out=options.out)))
        fail_on = options.fail.fail_on or context.config.fail_on
        return max(exit_code(summary, fail_on) for summary in result.values())


def merge(options: MergeOptions, context: Context[None]) -> dict[str, RunSummary]:
    """A summary for each role, or one under "". On BadInput, nothing has been written."""
    url, emit = options.url and parse_start_url(options.url), context.emit
    plans = []
    for role, paths in _by_role(options.folders).items():
        folder = OutputFolder(options.out / ROLES / role if role else options.out)
        shards = sorted(
            map(read_shard, paths), key=lambda each: (each.share.shard, each.folder.root)
        )
        _refuse_overlap(folder, options.folders)
        refuse_mismatches(shards)
        if options.fail.fail_on_change and not shards[0].state.options.get("against"):
            raise BadInput("--fail-on-change needs shards that were run with --against.")
        plans.append((role, folder, shards, _triage(options, context.config, shards)))
    return {role: _write(out, shards, url, triage, emit) for role, out, shards, triage in plans}


def _by_role(folders: Sequence[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for folder in folders:
        roles = sorted(filter(Path.is_dir, (folder / ROLES).glob("*")))
        for path in roles or [folder]:
            found.setdefault(path.name if roles else "", []).append(path)
    return dict(sorted(found.items()))


def _refuse_overlap(out: OutputFolder, folders: Sequence[Path]) -> None:
    for path in (each.expanduser().resolve() for each in folders):
        if out.root.is_relative_to(path) or any(
            map(path.is_relative_to, (out.reports, out.screenshots))
        ):
            raise BadInput(f"--out would change the shard in {path}. Choose a folder of its own.")
    if (state := earlier_state(out)) and state.share:
        raise BadInput(f"--out holds shard {state.share.shard}. Choose a folder of its own.")


def _triage(options: MergeOptions, config: Config, shards: Sequence[ShardFolder]) -> Triage:
    ignore = list(config.ignore)
    if config.path is None:  # a job that only merges may lack the config
        results = (result for each in shards for result in each.run_store.results())
        findings = (finding for result in results for finding in result.findings)
        ignore += {IgnoreRule(f.ignored, f.id, route=f.route): None for f in findings if f.ignored}
    wrote = all(read_writes(each.folder) for each in shards)
    broken = sorted({failure for each in shards for failure in each.share.broken_checks})
    least = config.min_coverage if options.fail.min_coverage is None else options.fail.min_coverage
    baseline = read_baseline(options.fail.baseline) if options.fail.baseline else None
    accepted = read_accepted(config) if shards[0].state.options.get("against") else frozenset()
    return Triage(
        ignore, baseline, wrote, lambda: broken, least, accepted, options.fail.fail_on_change
    )


def _write(
    folder: OutputFolder,
    shards: Sequence[ShardFolder],
    url: str | None,
    triage: Triage,
    emit: Listener,
) -> RunSummary:
    first = next((each for each in shards if each.run_store.results()), shards[0])
    origin = origin_of(url) if url else first.origin
    url = origin + address_of(first.state.base_url) if url else first.state.base_url
    with folder.locked():
        if folder.state.exists():
            archive_run(folder, emit)
        run_store = open_run_store(url, first.state.project, folder, emit)
        run_store.triage = triage
        _merge_state(run_store, first, shards)
        _merge_route_maps(run_store, shards)
        for path in list(run_store.state.routes):
            _merge_route(run_store, path, shards, origin)
        writes = (each.moved(w, origin) for each in shards for w in read_writes(each.folder))
        for written in sorted(writes, key=lambda each: each.at):
            log_write(folder, written)
        run_store.save()
        summary = close_run(run_store, *_ending(run_store, shards))
    emit(Notice(f"Merged {len(shards)} of {counted(first.share.shard.count, 'shard')}."))
    return summary


def _merge_state(
    run_store: FileRunStore, first: ShardFolder, shards: Sequence[ShardFolder]
) -> None:
    state = run_store.state
    state.created_at = min(each.state.created_at for each in shards)
    state.cost_usd = sum(each.state.cost_usd for each in shards)
    state.scope, state.options = first.state.scope, dict(first.state.options)
    state.sign_in = first.state.sign_in
    login_url = str(state.options.get("login_url", ""))
    if origin_of(login_url) == origin_of(first.state.base_url):
        state.options["login_url"] = address_of(login_url)


def _merge_route_maps(run_store: FileRunStore, shards: Sequence[ShardFolder]) -> None:
    """A route that one shard left to another is due, unless that one found it to be no page."""
    known = [each.run_store.known() for each in shards]
    taken = {path for each in shards for path in each.state.routes}
    excluded = {e.path: e for each in known for e in each.excluded if e.path not in taken}
    routes = [route for each in known for route in each.routes if route.path not in excluded]
    route_map = run_store.route_map
    found = Discovery(
        routes=sorted(routes, key=lambda route: route.path),
        excluded=[excluded[path] for path in sorted(excluded)],
        limits=[limit for each in known for limit in each.limits],
        acted=[acted for each in known for acted in each.acted],
    )
    in_scope = taken.union(*(each.share.elsewhere for each in shards))
    run_store.state.add(
        path for path in route_map.add_found(found, restore=True) if path in in_scope
    )
    for details in (each.run_store.route_map.details for each in shards):
        route_map.details.crawled |= details.crawled
        route_map.details.chosen |= details.chosen
    run_store.save()


def _merge_route(
    run_store: FileRunStore, path: str, shards: Sequence[ShardFolder], origin: str
) -> None:
    """Where several shards tested a route, the fullest test stands, with all that any found."""
    own = run_store.state.routes[path]
    tried = [(each, each.state.routes[path]) for each in shards if path in each.state.routes]
    swept = [
        (each, route)
        for each, route in tried
        if route.group == "completed" or each.run_store.begun(path)
    ]
    if not swept:
        if failed := next((route for _, route in tried if route.group == "failed"), None):
            own.entry = dict(failed.entry)
            _copy_progress(own, failed)
        return
    swept.sort(key=lambda each: _completeness(each[0].run_store.result_of(each[1])), reverse=True)
    pictures = run_store.screenshots_dir(path, fresh=True)
    result, *others = (
        _copy_result(shard, route, pictures, origin, is_main=shard is swept[0][0])
        for shard, route in swept
    )
    for other in others:
        result.findings = _union(result.findings, other.findings)
        result.unconfirmed = _union(result.unconfirmed, other.unconfirmed)
        result.leads = _union(result.leads, other.leads)
        if result.comparison and other.comparison:
            result.comparison.changes += other.comparison.changes
            result.comparison.is_old |= other.comparison.is_old
        if result.status == "pass" and any(each.counts for each in other.findings):
            result.status = "partial"
    run_store.finish(result)
    copy_recording(
        swept[0][0].folder.recording, swept[0][1].slug, run_store.folder.recording, own.slug
    )
    _copy_progress(own, swept[0][1])


def _copy_progress(own: RouteState, theirs: RouteState) -> None:
    own.phases, own.reasons = dict(theirs.phases), dict(theirs.reasons)
    own.retry_count = theirs.retry_count


def _completeness(result: RouteResult) -> tuple[int, ...]:
    by_agents = result.review is not None, result.tester is not None
    is_whole = result.bookmark is None, not result.has_work_left
    return result.is_tested, *by_agents, *is_whole, result.coverage.exercised


def _copy_result(
    shard: ShardFolder, route: RouteState, pictures: Path, origin: str, *, is_main: bool
) -> RouteResult:
    """The route's result, with its pictures copied. Those of a second test get other names."""
    result = shard.moved(shard.run_store.result_of(route), origin)
    findings = [f for f in (*result.findings, *result.unconfirmed, *result.leads) if f.screenshot]
    cited = {PurePosixPath(finding.screenshot or "").name for finding in findings}
    suffix = "" if is_main else f"-shard-{shard.share.shard.index}"
    names = {}
    for picture in shard.pictures_of(route):
        if is_main or picture.name in cited:
            copy = pictures / f"{picture.stem}{suffix}{picture.suffix}"
            with writing(copy):
                copy.write_bytes(picture.read_bytes())
            names[picture.name] = f"{SCREENSHOTS}/{pictures.name}/{copy.name}"
    for finding in findings:
        finding.screenshot = names.get(PurePosixPath(finding.screenshot or "").name)
    for change in result.comparison.changes if result.comparison else ():
        cited_pictures = (change.before_picture, change.after_picture)
        change.before_picture, change.after_picture = (
            names.get(PurePosixPath(each or "").name) for each in cited_pictures
        )
    return result


def _union(ours: Sequence[Finding], theirs: Sequence[Finding]) -> list[Finding]:
    """Of two occurrences of one cause, the one whose steps were replayed."""
    union = {finding.id: finding for finding in ours}
    for finding in theirs:
        if finding.id not in union or (finding.proof and not union[finding.id].proof):
            union[finding.id] = finding
    return list(union.values())


def _ending(run_store: FileRunStore, shards: Sequence[ShardFolder]) -> tuple[Ending, str | None]:
    sentences = what_is_missing(shards)
    if not sentences and (left := [route.path for route in run_store.pending()]):
        sentences.append(f"The crawls differed, so that no shard tested {some_of(left)}.")
    if sentences:
        is_blocked = any(each.state.status == "blocked" for each in shards)
        return "blocked" if is_blocked else "capped", " ".join(sentences)
    try:
        stop_if_mostly_starved(list(map(was_starved, run_store.results())), finished=True)
    except Blocked as error:
        return "blocked", str(error)
    return "done", None
