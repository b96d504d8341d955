"""The apps that scenarios run against: each is opened once, and signed in to if need be."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent_test.browser.tab import Tab
from agent_test.command.base import Context
from agent_test.command.settings import build_settings
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import Engine, open_engine
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.traffic import Mode, Request
from agent_test.model.urls import origin_of
from agent_test.policy import Policy, judge_request
from agent_test.policy.gate import WriteGate
from agent_test.scenarios.attempt import AttemptRunner
from agent_test.scenarios.binding import BoundScenario
from agent_test.scenarios.options import ScenarioOptions
from agent_test.scenarios.visual import Baselines


@dataclass(frozen=True)
class _App:
    engine: Engine
    gate: WriteGate
    writers_tab: Callable[[], Awaitable[Tab]]


class Apps(contextlib.AsyncExitStack):
    """The open browsers of a `scenario` run: one for each origin, signed in or not."""

    def __init__(
        self,
        scenarios: Sequence[BoundScenario],
        options: ScenarioOptions,
        context: Context[Any],
        masker: Masker,
    ) -> None:
        super().__init__()
        self._masker, self._emit, self._sandbox = masker, context.emit, context.sandbox
        self._check_host = permitted_hosts.for_writing(context.config, options.allow_host)
        self._apps: dict[tuple[str, bool], _App | Blocked] = {}
        self._only_sign_in: Policy | None = None  # while a scenario that may not write is on
        self._settings: dict[str, Settings] = {}
        context = replace(context, ask_credentials=None)
        for origin in dict.fromkeys(origin_of(each.start) for each in scenarios):
            its = [each for each in scenarios if origin_of(each.start) == origin]
            settings = build_settings(its[0].start, options, context, credentials_optional=True)
            origins = {*settings.origins, *(name for each in its for name in each.origins)}
            waits = [step.timeout or 0 for each in its for step in each.scenario.steps]
            longest_wait = max(settings.limits.hang_seconds, *waits)
            self._settings[origin] = replace(
                settings,
                follows_steps=True,
                origins=tuple(origins),
                limits=settings.limits.model_copy(update={"hang_seconds": longest_wait}),
            )

    def why_no_writes(self, bound: BoundScenario) -> str | None:
        try:
            self._check_host(bound.start)
        except BadInput as refusal:
            return str(refusal)
        return None

    @contextlib.asynccontextmanager
    async def new_attempt(
        self, bound: BoundScenario, folder: Path, baselines: Baselines, *, may_write: bool
    ) -> AsyncIterator[AttemptRunner]:
        """Raises Blocked if the app does not answer, or does not let us in."""
        settings, signed_in = self._settings[origin_of(bound.start)], bound.scenario.sign_in
        if signed_in is None:
            can = settings.identity.can_sign_in or bool(bound.scenario.mode)
            signed_in = can and not bound.signs_in_itself
        # On a copy, each attempt starts from the same data.
        may_be_signed_out = self._sandbox is not None and await self._sandbox.reset()
        app = await self._open(replace(settings, url=bound.start), signed_in)
        if may_be_signed_out:
            await app.engine.user.check(quietly=True)
        # To sign in needs no consent, in a scenario as in a run.
        signs_in = bound.scenario.mode is None and bound.signs_in_itself and not signed_in
        self._only_sign_in = None if may_write else Policy(bound.origins, secrets=bound.secrets)
        async with contextlib.AsyncExitStack() as stack:
            if may_write or signs_in:
                stack.push_async_callback((tab := await app.writers_tab()).close)
            else:
                tab = await stack.enter_async_context(app.engine.tab())
            check = app.engine.site.check_session if signed_in else None
            gate = app.gate if may_write or signs_in else None
            yield AttemptRunner(bound, folder, tab, self._masker, baselines, gate, may_write, check)

    def _why_stop(self, request: Request, _operation: str | None) -> str | None:
        policy = self._only_sign_in
        if policy is None or judge_request(request, policy, Mode.SIGN_IN).category == "sign-in":
            return None
        return "it is no part of signing in"

    async def _open(self, settings: Settings, signed_in: bool) -> _App:
        key = (origin_of(settings.url), signed_in)
        if key not in self._apps:
            if not signed_in:
                settings = replace(settings, identity=settings.identity.signed_out())
            if password := settings.identity.password:
                self._masker.add(password)
            try:
                engine = await self.enter_async_context(
                    open_engine(settings, self._emit, self._masker)
                )
            except Blocked as error:
                self._apps[key] = error
            else:
                gate = WriteGate(self._check_host, self._why_stop)
                new_tab = await self.enter_async_context(engine.own_browser(gate, None))
                self._apps[key] = _App(engine, gate, new_tab)
        if isinstance(app := self._apps[key], Blocked):
            raise app
        return app
