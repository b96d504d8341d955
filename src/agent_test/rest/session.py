"""Opens an API, with its accounts and its schema, and tests it. All commands come in here."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from hypothesis.configuration import set_hypothesis_home_dir

from agent_test.agents.jobs import LimitReached
from agent_test.browser.network.rate_limit import RateLimiter
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.config.write_log import log_write
from agent_test.model.api import ApiRecord
from agent_test.model.errors import Blocked
from agent_test.model.events import Event, Listener, Notice
from agent_test.model.secrets.bodies import masked_header
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.model.traffic import Request
from agent_test.model.urls import origin_of
from agent_test.rest import accounts, traffic
from agent_test.rest.access import AccessCheck
from agent_test.rest.client import VISITOR, Account, Client
from agent_test.rest.operations import Api
from agent_test.rest.records import Records
from agent_test.rest.sources import NoSchema, find_api
from agent_test.rest.tester import ApiTester
from agent_test.rest.writes import test_writes

if TYPE_CHECKING:
    from agent_test.engine.engine import Engine

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class User:
    """One account: its token, or else the sign-in of its settings."""

    settings: Settings
    token: str | None = field(default=None, repr=False)
    engine: "Engine | None" = None  # it has signed in already


@dataclass
class ApiSession:
    """An API that is open. `open_api` makes one."""

    settings: Settings
    config: Config
    client: Client
    emit: Listener  # it may be called from any thread
    api: Api
    run: OutputFolder | None
    headers: dict[str, str]  # as a test is to send them
    tester: ApiTester | None = None

    async def test(self, folder: OutputFolder | None = None, *, made_up: bool = True) -> None:
        """With a `folder` for their log, it tries writes too. Raises Blocked or LimitReached."""
        seen = [each.url for each in traffic.requests_of_run(self.run)] if self.run else []
        pages = traffic.pages_of_run(self.run) if self.run else []
        records = Records(self.config.parameters, [*seen, *pages])
        self.tester = tester = ApiTester(self.client, self.api, records, self.emit)
        between = AccessCheck(tester, self.config.role_name, self.config.shared).trials()
        await in_thread(self.client, tester.test_reads, between=between, made_up=made_up)
        refused = sum(each.is_turned_away for each in tester.progress.values())
        if refused > sum(bool(each.sound) for each in tester.progress.values()):
            variable = accounts.token_variable(self.config.role_name)
            fix = "Check the sign-in" if self.client.accounts[None].headers else "Give it a sign-in"
            raise Blocked(
                f"{counted(refused, 'operation')} turned the test away, or answered with a web "
                f"page. {fix}: {variable}, or {self.settings.identity.variables.required}."
            )
        if folder and (check := self.settings.check_write_host):
            log, on_a_copy = partial(log_write, folder), bool(self.config.copied_origins)
            await in_thread(self.client, test_writes, tester, check, log, on_a_copy=on_a_copy)

    async def read_until(self, is_enough: Callable[[], Awaitable[bool]]) -> None:
        """Tries the reads in turn, with no checks."""
        tester = ApiTester(self.client, self.api, Records(self.config.parameters, []), self.emit)
        for operation in tester.reads:
            await in_thread(self.client, tester.reach, operation)
            if await is_enough():
                return

    def record(self, reason: str | None = None) -> ApiRecord:
        client, tester = self.client, self.tester
        return ApiRecord(
            url=client.masker.address(self.settings.url),
            source=client.masker.address(self.api.source),
            role=self.config.role_name or None,
            is_learned=self.api.is_learned,
            results=tester.results() if tester else [],
            stopped={each.label: why for each, why in tester.stopped.items()} if tester else {},
            requests=client.requests,
            writes=client.writes,
            headers=self.headers,
            limits=sorted(map(client.masker.text, client.limiter.notes)),
            reason=reason,
        )


async def in_thread(client: Client, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A thread cannot be cancelled, so an interruption ends its next request."""
    task = asyncio.ensure_future(asyncio.to_thread(work, *args, **kwargs))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        client.cancelled.set()
        with contextlib.suppress(LimitReached, Blocked):
            await task
        raise


@contextlib.asynccontextmanager
async def open_api(
    users: Mapping[str | None, User],
    config: Config,
    emit: Listener,
    schema: str | None,
    run: OutputFolder | None = None,
    *,
    needs_schema: bool = True,
) -> AsyncIterator[ApiSession]:
    """`users[None]` is tested with, and the others are roles. Raises BadInput or Blocked."""
    loop, main = asyncio.get_running_loop(), users[None]
    settings = main.settings

    def emit_safely(event: Event) -> None:
        loop.call_soon_threadsafe(emit, event)

    masker = main.engine.masker if main.engine else Masker()
    limiter = RateLimiter(settings.network.rate)
    limiter.say = lambda text: emit_safely(Notice(text))
    client = Client(settings, masker, limiter)
    if main.engine:
        client.ends_at = main.engine.site.ends_at
    for user in users.values():
        token, its = (user.token or "").rpartition(" ")[2], user.settings
        for secret in (token, its.identity.password or "", *its.network.secrets(), *its.secrets):
            masker.add(secret)

    async def described() -> Api:
        return await in_thread(client, find_api, client, settings.url, schema, run)

    async with contextlib.AsyncExitStack() as stack:
        stack.callback(client.close)
        set_hypothesis_home_dir(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(set_hypothesis_home_dir, None)
        configured = dict(settings.network.headers)
        harmless = {
            k: v for k, v in config.headers.items() if masked_header(k, v, masker.text) == v
        }
        client.accounts[VISITOR] = Account({k: v for k, v in harmless.items() if "${" not in v})
        client.accounts[None] = Account(configured | _with_token(main.token, ()))
        api = Api("", [])
        try:
            api = await described()
        except NoSchema:
            if needs_schema and not settings.identity.can_sign_in:
                raise
        for role, user in users.items():
            account = await _account_of(user, client, api, stack, emit)
            account.headers = configured | account.headers
            masker.learn_sent(Request("GET", settings.url, "data", account.headers))
            client.accounts[role] = account
        if needs_schema and settings.identity.can_sign_in and not main.token:
            api = await described()  # a schema may show a visitor less
        if needs_schema:
            what = "traffic" if api.is_learned else "schema"
            size = counted(len(api.operations), "operation")
            emit(Notice(f"{size}, by the {what} in {masker.address(api.source)}."))
        headers = harmless | {k: v for k, v in config.headers.items() if "${" in v}
        name, form = accounts.token_header(main.token or "", api.schemes)
        headers.setdefault(
            name, form.format("${" + accounts.token_variable(config.role_name) + "}")
        )
        yield ApiSession(settings, config, client, emit_safely, api, run, headers)


def _with_token(token: str | None, schemes: accounts.Schemes) -> dict[str, str]:
    name, form = accounts.token_header(token or "", schemes)
    return {name: form.format(token)} if token else {}


async def _account_of(
    user: User, client: Client, api: Api, stack: contextlib.AsyncExitStack, emit: Listener
) -> Account:
    settings, engine = user.settings, user.engine
    if user.token:
        return Account(_with_token(user.token, api.schemes))
    account = await in_thread(client, accounts.without_browser, client, settings, api.schemes)
    if account and (account.headers or engine is None):
        return account
    if engine is None:
        from agent_test.engine.engine import open_engine  # slow to import

        emit(Notice("Signing in with a browser."))
        start = settings.identity.login_url or settings.url
        at_home = replace(
            settings, url=origin_of(start) + "/", origins=(*settings.origins, client.origin)
        )
        engine = await stack.enter_async_context(open_engine(at_home, emit, client.masker))
    return await accounts.as_its_pages(engine, settings.url)
