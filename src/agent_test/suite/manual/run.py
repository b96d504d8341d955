"""`suite explore --manual`: a person uses the app behind the firewall, and a toolbar records."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from agent_test.browser.har import HarEntry
from agent_test.browser.recorder.call_log import CallLog
from agent_test.browser.recorder.capture import markup_of, moment_of, shows, sight_of
from agent_test.browser.recorder.journal import Secrets
from agent_test.browser.recorder.toolbar import Toolbar, ToolbarView
from agent_test.browser.recorder.window import Recorder
from agent_test.browser.tab import Tab
from agent_test.browser.window import Window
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
from agent_test.suite.manual.saving import Mark, MarkedCheckpoint, MarkedUseCase, Saver, guesses_for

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
    secrets = Secrets(password_variable, engine.settings.identity.password)
    async with engine.own_browser(gate, None) as new_tab:
        tab = await new_tab()
        files = RecordingFolder(folder, target)
        session = _Session(engine, tab, await tab.hand_over(), gate, files, secrets, target, emit)
        await session.run(person)
    await session.prove()


class _Session:
    def __init__(
        self,
        engine: Engine,
        tab: Tab,
        window: Window,
        gate: WriteGate,
        files: RecordingFolder,
        secrets: Secrets,
        target: str,
        emit: Listener,
    ) -> None:
        self._engine, self._tab, self._window, self._gate = engine, tab, window, gate
        self._files, self._emit = files, emit
        self._stale, self._finished = asyncio.Event(), asyncio.Event()
        self._view = ToolbarView(target)
        self.recorder = Recorder(
            window, gate, engine.owns, engine.settings.barred_verbs, self._stale.set, self._warn
        )
        self._journal = self.recorder.journal
        self._saver = Saver(engine, files, self._journal, secrets)
        self._calls = CallLog(window.context, self._heard)
        self._consent = contextlib.ExitStack()
        self._turn = asyncio.Lock()
        self._stops: list[MarkedCheckpoint] = []
        self._takes: list[MarkedUseCase] = []
        self._take: MarkedUseCase | None = None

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
            async with self._turn:
                if self._take:
                    await self._stop({})
        finally:
            drawing.cancel()
            self._consent.close()
            if self._take:  # after Ctrl-C, too, nothing is lost
                self._close(self._take)
            if not self._takes and self._calls.latest:
                self._saver.save_har(None, list(self._calls.latest))

    async def prove(self) -> None:
        if self._stops or self._takes:
            self._emit(Notice("Replaying what you recorded, with writes stopped."))
        for stop in self._stops:
            path = command_word(self._files.checkpoint_file(stop.name))
            if await self._saver.prove_checkpoint(stop):
                self._say(f"Checkpoint {stop.name}: `agent-test run --checkpoint {path}`")
            else:
                self._say(f"Checkpoint {stop.name} cannot be reached read-only. See {path}.")
        for take in self._takes:
            case = await self._saver.prove_use_case(take)
            outcome = {"passed": "replays", "failed": "does NOT replay"}.get(case.replay, "writes")
            path = command_word(self._files.scenario_file(take.name))
            self._say(f"Use case {take.name} {outcome}: `agent-test scenario {path}`")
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
        async with self._turn:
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
            self._consent.enter_context(self._gate.opened(self._wrote, ()))
            self._window.guarded.mode = Mode.READ
        return ""

    async def _checkpoint(self, given: Mapping[str, str]) -> str:
        name = _name_in(given)
        if self._files.checkpoint_file(name).exists():
            raise BadInput(f"There is a checkpoint named {name}. Choose another name.")
        stop = MarkedCheckpoint(name, await self._mark(), "common" in given, len(self._stops))
        picture, markup = await self._tab.picture(), await markup_of(self._tab)
        self._saver.save_checkpoint(stop)
        self._files.save_page(name, self._engine.masker.text(markup), picture)
        self._stops.append(stop)
        await self._toolbar.preview(name, picture)
        return f"Saved the checkpoint {name}."

    async def _start(self, given: Mapping[str, str]) -> str:
        name = _name_in(given)
        if self._take:
            raise BadInput(f"{self._take.name} is being recorded. Stop it first.")
        if self._files.has_use_case(name):
            raise BadInput(f"There is a use case named {name}. Choose another name.")
        self._take = MarkedUseCase(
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
        take = self._take
        if take is None:
            return ""
        with contextlib.suppress(BadInput):
            take.end = await self._mark()
            deeds = self._journal.deeds[take.start.index :]
            guesses = guesses_for(take.start.moment.page, take.end.moment.page, deeds)
            take.guesses = [each for each in guesses if await shows(self._tab, each)]
        await self._calls.complete()
        if not self._close(take):
            return f"Nothing was done, so {take.name} is not saved."
        return f"Saved the use case {take.name}."

    async def _discard(self, _: Mapping[str, str]) -> str:
        self._take = None
        return "Discarded."

    def _close(self, take: MarkedUseCase) -> bool:
        first = take.start.index
        take.deeds = self._journal.deeds[first : self._journal.mark()]
        take.notes = list(dict.fromkeys(gap for at, gap in self.recorder.gaps if at >= first))
        if take.deeds:
            self._saver.save_use_case(take)
            self._takes.append(take)
            mode = "writes" if any(deed.writes for deed in take.deeds) else "reads"
            self._view.use_cases.append(f"{take.name}: {counted(len(take.deeds), 'step')}, {mode}")
        self._take = None
        return bool(take.deeds)

    async def _mark(self) -> Mark:
        moment = await moment_of(self._tab)
        if moment is None or not self._engine.owns(moment.page.url):
            raise BadInput("The window is not on a page of the app, or a dialog is open.")
        return Mark(self._journal.mark(), moment, await sight_of(self._tab, moment.page))

    def _heard(self, call: HarEntry | None) -> None:
        if call and self._take:
            self._take.calls.append(call)
        self._stale.set()

    def _wrote(self, passage: SentWrite) -> None:
        self._say(f"Let through: {passage.key}")

    def _say(self, text: str) -> None:
        self._emit(Notice(self._engine.masker.text(text)))

    def _warn(self, text: str) -> None:
        self._view.message, self._view.trouble = self._engine.masker.text(text), True
        self._stale.set()

    async def _keep_drawing(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            self._window.watch.clear()  # no observation is made of it, and a session may be long
            await self._draw()
            await asyncio.sleep(_REDRAW_SECONDS)

    async def _draw(self) -> None:
        view, take, mask = self._view, self._take, self._engine.masker.text
        view.writes = self._gate.is_open
        view.recording = take.name if take else None
        deeds = self._journal.deeds[take.start.index :] if take else []
        view.steps = [mask(deed.step.describe()) for deed in deeds]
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
