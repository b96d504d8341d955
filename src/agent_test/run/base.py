"""What `--against` names: another address, a git ref, or the folder of a recorded run."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from agent_test.browser.network.connection import free_port
from agent_test.command.base import Context
from agent_test.command.settings import build_settings
from agent_test.command.starting import data_choice
from agent_test.compare.checkout import checked_out
from agent_test.config.config import Config
from agent_test.config.git import WHOLE_HISTORY, commit_of, repository_of
from agent_test.config.output_folder import ROLES, OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.start.locating import locate_app
from agent_test.engine.start.reachable import listens, with_working_scheme
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.secrets.masking import without_secrets
from agent_test.model.urls import address_of, host_of, is_local, origin_of, parse_start_url, port_of
from agent_test.run.folder import earlier_state, refuse_masked
from agent_test.run.options import RunOptions
from agent_test.run.state.run_state import RunState
from agent_test.sandbox.launch import launched_app
from agent_test.sandbox.sandbox import Sandbox

_ADDRESS = re.compile(r"https?://.*|(localhost|[\w.-]+:\d+|\[[\d:a-f]+\](:\d+)?)(/.*)?", re.I)


@dataclass(frozen=True)
class RecordedBase:
    """The run of an earlier version, made with --record."""

    folder: OutputFolder
    state: RunState


@dataclass(frozen=True)
class CommittedBase:
    """A version that has yet to be checked out and started."""

    commit: str
    root: Path  # of the repository


@dataclass(frozen=True)
class RunningBase:
    """A version that answers at an address."""

    url: str
    sandbox: Sandbox | None = None


Base = RecordedBase | CommittedBase | RunningBase


def find_base(options: RunOptions, config: Config, url: str) -> Base | None:
    """Refuses now what would otherwise fail after the whole sweep. `url` is the app's."""
    if options.browser.electron and (options.against or options.record):
        raise BadInput("--against and --record compare web apps. Leave out --electron.")
    if not (given := options.against):
        if options.fail.fail_on_change:
            raise BadInput("--fail-on-change needs something to compare with. Add --against.")
        return None
    if _ADDRESS.fullmatch(given):
        return _running(given, options, config, url)
    path = Path(given).expanduser()
    folder = (
        OutputFolder(path / ROLES / config.role.name if config.role else path)
        if path.is_dir()
        else None
    )
    if folder and folder.recording.is_dir():
        return _recorded(folder, options)
    root = repository_of(_project(options, config))
    if root and (commit := commit_of(given, root)):
        if not (options.app.start or config.start):
            raise BadInput(f"--against {given} starts that version. Say how, with --start COMMAND.")
        return CommittedBase(commit, root)
    if folder:
        raise BadInput(f"--against: {folder.root} holds no recording. Make one with run --record.")
    raise BadInput(
        f"--against: {given} is no folder, and no commit that git knows here. Give a URL with "
        f"http:// or https://, a ref such as origin/main, or the --out of a run with --record. "
        f"{WHOLE_HISTORY}"
    )


def _running(given: str, options: RunOptions, config: Config, url: str) -> RunningBase:
    base = parse_start_url(given)
    refuse_masked(base)
    permitted_hosts.for_reading(config, options.allow_host)(base)
    base = base if "://" in given else with_working_scheme(base)
    base = origin_of(base) + address_of(url) if address_of(base) == "/" else base
    if base == url:
        raise BadInput("--against names the app under test. Give the other version's address.")
    if is_local(host_of(base)) and not listens(base):
        raise BadInput(f"--against: nothing answers at {origin_of(base)}. Start that version.")
    return RunningBase(base)


def _recorded(folder: OutputFolder, options: RunOptions) -> RecordedBase:
    if folder.root == OutputFolder(options.out).root:
        raise BadInput("--against names this run's own folder. Choose another with --out.")
    state = earlier_state(folder)
    if state is None or state.status != "done" or state.share:
        raise BadInput(
            f"--against: the run in {folder.root} is unfinished, is one shard, or lacks "
            f"{folder.state.name}. Finish it or merge it, and copy its hidden files too."
        )
    if str(state.options.get("device", "")).lower() != (options.browser.device or "").lower():
        raise BadInput(f"--against: {folder.root} was recorded on another --device.")
    return RecordedBase(folder, state)


def _project(options: RunOptions, config: Config) -> Path:
    return config.path.parent if config.path and not options.app.start else Path.cwd()


@contextlib.asynccontextmanager
async def started_base(
    base: CommittedBase, options: RunOptions, config: Config, url: str, emit: Listener
) -> AsyncIterator[RunningBase]:
    """The command gets a free port, in $PORT and wherever it names the port of `url`."""
    start, port = locate_app(url, url, options.app.start, config).start, str(free_port())
    assert start
    emit(Notice(f"Checking out {options.against} in a folder of its own."))
    async with contextlib.AsyncExitStack() as stack:
        aside = await asyncio.to_thread(stack.enter_context, checked_out(base.commit, base.root))
        start = replace(
            start,
            command=re.sub(rf"(?<![\w.]){port_of(url)}(?![\w.])", port, start.command),
            folder=aside / start.folder.resolve().relative_to(base.root),
            variables={"PORT": port},
        )
        choice = data_choice(options.app, allow_host=options.allow_host)
        location = replace(locate_app(url, url, start.command, config), url=None, start=start)
        app = await stack.enter_async_context(launched_app(location, choice, config, emit))
        assert app.url
        parts = urlsplit(url)
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
        address = f"{urlsplit(app.url).scheme}://{host}:{port_of(app.url)}{address_of(url)}"
        yield RunningBase(address, app.sandbox if choice.wants_copy else None)


def base_settings(
    base: RunningBase, head: Settings, options: RunOptions, config: Config
) -> Settings:
    """The same account and rules, at the other address. It is written to only on its own copy."""
    context = Context[None](config, lambda _: None, credentials=head.identity.credentials)
    own = build_settings(base.url, options, context, workers=options.workers, rate=options.rate)
    login_url = own.identity.login_url
    if login_url and origin_of(login_url) == origin_of(head.url):
        login_url = origin_of(base.url) + address_of(login_url)
    identity = replace(
        own.identity, login_url=login_url, ask_credentials=head.identity.ask_credentials
    )
    copied = (origin_of(base.url),) if base.sandbox else ()
    on_its_copy = config.model_copy(update={"copied_origins": copied})
    return replace(
        own,
        identity=identity,
        copied_origins=copied,
        check_host=head.check_host,
        check_write_host=permitted_hosts.for_writing(on_its_copy, options.allow_host),
    )


def folders_of(base_url: str, url: str) -> tuple[str, str]:
    """Where two start URLs differ, as /main/ and /pr-7/ do in /main/admin/ and /pr-7/admin/."""
    ours, theirs = (urlsplit(each).path.strip("/").split("/") for each in (url, base_url))
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    old, new = ("/" + "".join(f"{e}/" for e in segments if e) for segments in (theirs, ours))
    return old, new


def is_other_comparison(given: RunOptions, earlier: RunState) -> bool:
    """Then the earlier run's sweep has not kept its steps, or has spent them on another base."""
    is_other_base = given.against and without_secrets(given.against) != earlier.options.get(
        "against"
    )
    return bool(is_other_base or (given.record and not earlier.options.get("record")))
