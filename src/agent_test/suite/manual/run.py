"""`suite explore --manual`: a person uses the app behind the firewall, and a toolbar records."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from agent_test.browser.page.window import Window
from agent_test.browser.recorder.call_log import CallLog
from agent_test.browser.recorder.capture import capture_page, markup_of, record_page, shows
from agent_test.browser.recorder.har import HarEntry
from agent_test.browser.recorder.journal import SecretVariables
from agent_test.browser.recorder.toolbar import Toolbar, ToolbarView
from agent_test.browser.recorder.window import Recorder
from agent_test.browser.tab import Tab
from agent_test.config.credentials import PASSWORD
from agent_test.engine.engine import Engine
from agent_test.model.errors import AgentTestError, BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.steps import expect, navigate
from agent_test.model.text import command_word, counted, printable
from agent_test.model.traffic import Mode, Request, SentWrite
from agent_test.model.urls import address_of
from agent_test.policy.gate import WriteGate
from agent_test.suite.manual.files import RecordingFolder
from agent_test.suite.manual.saving import (
    MarkedCheckpoint,
    MarkedPage,
    MarkedUseCase,
    RecordingSaver,
    suggested_assertions,
)

_CALLS_ON_SHOW = 100
_REDRAW_SECONDS = 0.1

Person = Callable[[Window, Toolbar], Awaitable[None]]


async def explore_by_hand(
    engine: Engine,
    target: str,
    folder: Path,
    emit: Listener,
    *,
    password_variable: str = PASSWORD,
    person: Person | None = None,
) -> None:
    """Ends when the person does. `person` stands in for one, and needs no screen."""
    if not (engine.settings.headed or person):
        raise BadInput("--manual needs a window to work in. Add --headed.")

    def objection(request: Request, _: str | None) -> str | None:
        return session.recorder.barred if engine.owns(request.url) else "it writes to another site"

    gate = WriteGate(engine.check_write_host, objection)
    secrets = SecretVariables(password_variable, engine.settings.identity.password)
    async with engine.own_browser(gate, None) as new_tab:
        tab = await new_tab()
        files = RecordingFolder(folder, target)
        session = _RecordingSession(
            engine, tab, await tab.hand_over(), gate, files, secrets, target, emit
        )
        await session.run(person)
    await session.replay_all()


class _RecordingSession:
    def __init__(
        self,
        engine: Engine,
        tab: Tab,
        window: Window,
        gate: WriteGate,
        files: RecordingFolder,
        secrets: SecretVariables,
        target: str,
        emit: Listener,
    ) -> None:
        self._engine, self._tab, self._window, self._gate = engine, tab, window, gate
        self._files, self._emit = files, emit
        self._stale, self._finished = asyncio.Event(), asyncio.Event()
        self._view = ToolbarView(target)
        self.recorder = Recorder(
            window, gate, engine.owns, engine.settings.guardrail_verbs, self._stale.set, self._warn
        )
        self._journal = self.recorder.journal
        self._saver = RecordingSaver(engine, files, self._journal, secrets)
        self._calls = CallLog(window.context, self._on_call)
        self._consent = contextlib.ExitStack()
        self._lock = asyncio.Lock()
        self._checkpoints: list[MarkedCheckpoint] = []
        self._use_cases: list[MarkedUseCase] = []
        self._current: MarkedUseCase | None = None

    async def run(self, person: Person | None) -> None:
        engine = self._engine
        await self.recorder.install(engine.url)
        await self._tab.perform(navigate(engine.url))
        self.recorder.follow()
        self._toolbar = await Toolbar.open(self._window, self._command, self._finished.set)
        if engine.settings.safe_to_mutate:
            await self._writes({"on": "on"})
        await self._draw()
        self._emit(Notice("Use the app, and record in the toolbar. Finish there, or close it."))
        drawing = asyncio.create_task(self._keep_drawing())
        try:
            if person:
                await person(self._window, self._toolbar)
            await self._finished.wait()
            async with self._lock:
                if self._current:
                    await self._stop({})
        finally:
            drawing.cancel()
            self._consent.close()
            if self._current:  # after Ctrl-C, too, nothing is lost
                self._close(self._current)
            if not self._use_cases and self._calls.latest:
                self._saver.save_har(None, list(self._calls.latest))

    async def replay_all(self) -> None:
        if self._checkpoints or self._use_cases:
            self._emit(Notice("Replaying what you recorded, with writes stopped."))
        for checkpoint in self._checkpoints:
            path = command_word(self._files.checkpoint_file(checkpoint.name))
            if await self._saver.replay_checkpoint(checkpoint):
                self._say(f"Checkpoint {checkpoint.name}: `agent-test run --checkpoint {path}`")
            else:
                self._say(f"Checkpoint {checkpoint.name} cannot be reached read-only. See {path}.")
        for use_case in self._use_cases:
            case = await self._saver.replay_use_case(use_case)
            outcome = {"passed": "replays", "failed": "does NOT replay"}.get(case.replay, "writes")
            path = command_word(self._files.scenario_file(use_case.name))
            self._say(f"Use case {use_case.name} {outcome}: `agent-test scenario {path}`")
            for note in case.notes:
                self._say(f"  {note}")

    async def _command(self, name: str, given: Mapping[str, str]) -> bool:
        handlers = {
            "checkpoint": self._checkpoint,
            "start": self._start,
            "expect": self._expect,
            "stop": self._stop,
            "discard": self._discard,
            "writes": self._writes,
        }
        if name == "finish":
            self._finished.set()
            return True
        async with self._lock:
            try:
                self._view.message, self._view.trouble = await handlers[name](given), False
            except AgentTestError as error:
                self._warn(str(error))
            await self._draw()
            return not self._view.trouble

    async def _writes(self, given: Mapping[str, str]) -> str:
        self._consent.close()
        if given:
            self._engine.check_write_host(self._engine.url)
            self._consent.enter_context(self._gate.opened(self._on_write, ()))
            self._window.guarded.mode = Mode.READ
        return ""

    async def _checkpoint(self, given: Mapping[str, str]) -> str:
        name = _name_in(given)
        if self._files.checkpoint_file(name).exists():
            raise BadInput(f"There is a checkpoint named {name}. Choose another name.")
        checkpoint = MarkedCheckpoint(
            name, await self._mark(), "common" in given, len(self._checkpoints)
        )
        picture, markup = await self._tab.picture(), await markup_of(self._tab)
        self._saver.save_checkpoint(checkpoint)
        self._files.save_page(name, self._engine.masker.text(markup), picture)
        self._checkpoints.append(checkpoint)
        await self._toolbar.preview(name, picture)
        return f"Saved the checkpoint {name}."

    async def _start(self, given: Mapping[str, str]) -> str:
        name = _name_in(given)
        if self._current:
            raise BadInput(f"{self._current.name} is being recorded. Stop it first.")
        if self._files.has_use_case(name):
            raise BadInput(f"There is a use case named {name}. Choose another name.")
        self._current = MarkedUseCase(
            name, printable(given.get("description", "")), await self._mark()
        )
        return ""

    async def _expect(self, given: Mapping[str, str]) -> str:
        text = printable(given["text"]) or await self.recorder.selected_text()
        if not text:
            raise BadInput("Type the text that the page should show, or select it there.")
        step = expect("text", text)
        if not await shows(self._tab, step):
            raise BadInput("The page does not show that text now.")
        self._journal.add(step, self._window.page.url)
        return ""

    async def _stop(self, _: Mapping[str, str]) -> str:
        use_case = self._current
        if use_case is None:
            return ""
        with contextlib.suppress(BadInput):
            use_case.end = await self._mark()
            actions = self._journal.actions[use_case.start.index :]
            assertions = suggested_assertions(
                use_case.start.capture.page, use_case.end.capture.page, actions
            )
            use_case.assertions = [each for each in assertions if await shows(self._tab, each)]
        await self._calls.complete()
        if not self._close(use_case):
            return f"Nothing was done, so {use_case.name} is not saved."
        return f"Saved the use case {use_case.name}."

    async def _discard(self, _: Mapping[str, str]) -> str:
        self._current = None
        return "Discarded."

    def _close(self, use_case: MarkedUseCase) -> bool:
        first = use_case.start.index
        use_case.actions = self._journal.actions[first : self._journal.mark()]
        use_case.notes = list(dict.fromkeys(gap for at, gap in self.recorder.gaps if at >= first))
        if use_case.actions:
            self._saver.save_use_case(use_case)
            self._use_cases.append(use_case)
            mode = "writes" if any(action.writes for action in use_case.actions) else "reads"
            self._view.use_cases.append(
                f"{use_case.name}: {counted(len(use_case.actions), 'step')}, {mode}"
            )
        self._current = None
        return bool(use_case.actions)

    async def _mark(self) -> MarkedPage:
        capture = await capture_page(self._tab)
        if capture is None or not self._engine.owns(capture.page.url):
            raise BadInput("The window is not on a page of the app, or a dialog is open.")
        return MarkedPage(self._journal.mark(), capture, await record_page(self._tab, capture.page))

    def _on_call(self, call: HarEntry | None) -> None:
        if call and self._current:
            self._current.calls.append(call)
        self._stale.set()

    def _on_write(self, write: SentWrite) -> None:
        self._say(f"Let through: {write.key}")

    def _say(self, text: str) -> None:
        self._emit(Notice(self._engine.masker.text(text)))

    def _warn(self, text: str) -> None:
        self._view.message, self._view.trouble = self._engine.masker.text(text), True
        self._stale.set()

    async def _keep_drawing(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            self._window.events.clear()  # no observation is made of it, and a session may be long
            await self._draw()
            await asyncio.sleep(_REDRAW_SECONDS)

    async def _draw(self) -> None:
        view, use_case, mask = self._view, self._current, self._engine.masker.text
        view.writes = self._gate.is_open
        view.recording = use_case.name if use_case else None
        actions = self._journal.actions[use_case.start.index :] if use_case else []
        view.steps = [mask(action.step.describe()) for action in actions]
        view.calls = [self._row(call) for call in list(self._calls.latest)[:-_CALLS_ON_SHOW:-1]]
        await self._toolbar.show(view)

    def _row(self, call: HarEntry) -> tuple[str, str, str, bool]:
        address = address_of(call.url) if self._engine.owns(call.url) else call.url
        outcome = "stopped" if call.stopped else "failed" if call.failure else call.status or "…"
        is_bad = call.failure is not None or call.status >= 400
        return call.method, self._engine.masker.text(address)[:300], str(outcome), is_bad


def _name_in(given: Mapping[str, str]) -> str:
    if not (name := printable(given["name"])):
        raise BadInput("Give it a name.")
    return name
