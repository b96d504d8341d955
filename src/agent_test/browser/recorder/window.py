"""Follows a person in a guarded window: their steps go to a journal, and the firewall holds."""

import contextlib
import json
import re
import secrets
import time
from collections.abc import Callable
from typing import Any

from playwright.async_api import Error

from agent_test.browser.recorder.journal import Journal, Load
from agent_test.browser.scanner import read_control
from agent_test.browser.scripts import read_script
from agent_test.browser.window import Window
from agent_test.model.page import Control
from agent_test.model.secrets.signs import names_secret
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.text import read_page_json
from agent_test.model.traffic import Cause, Mode, Request, Verdict
from agent_test.policy.controls import cause_of, is_destructive
from agent_test.policy.gate import WriteGate, request_kind
from agent_test.policy.guardrails import BarredVerbs

_SECRET_AUTOCOMPLETE = re.compile(r"password|one-time-code|cc-(number|csc)")
_OWN_DOING_SECONDS = 1  # in which a step's own script may go back or reload


class Recorder:
    """`changed` is told of each step; `warn` of what the person should know."""

    def __init__(
        self,
        window: Window,
        gate: WriteGate,
        owns: Callable[[str], bool],
        barred_verbs: BarredVerbs,
        changed: Callable[[], None],
        warn: Callable[[str], None],
    ) -> None:
        self.journal = Journal()
        self.gaps: list[tuple[int, str]] = []  # what could not be recorded, and at which moment
        self._window, self._gate, self._owns = window, gate, owns
        self.barred: str | None = None  # why the last step may not write, even with consent
        self._barred_verbs, self._changed, self._warn = barred_verbs, changed, warn
        self._visited: list[str] = []
        self._asked_by_page: str | None = None
        self._typed_elsewhere: str | None = None  # an address of which no step was made
        self._last_led_away = False
        self._asks = ""  # the kind of native dialog that is open

    async def install(self, url: str) -> None:
        """Call before the first page, `url`, is loaded."""
        window, channel = self._window, f"_{secrets.token_hex(8)}"
        self.journal.add(navigate(url), url)
        window.cdp.on("Runtime.bindingCalled", self._hear)
        await window.cdp.send("Runtime.enable")
        await window.cdp.send("Runtime.addBinding", {"name": channel})
        await window.context.add_init_script(f"({read_script('record')})({json.dumps(channel)})")
        watch = window.guarded.on_verdict

        def judged(request: Request, verdict: Verdict) -> None:
            watch(request, verdict)
            self._judged(request, verdict)

        window.guarded.on_verdict = judged
        window.cdp.on("Page.frameNavigated", self._loaded)
        window.cdp.on("Page.navigatedWithinDocument", self._moved)

    def follow(self) -> None:
        """Call once the first page is there: from now on, what happens is the person's doing."""
        window = self._window
        del self._visited[:-1]
        del self.journal.deeds[1:]  # the answers to cookie notices, which every replay gives
        self.journal.mark()
        window.cdp.on("Page.frameRequestedNavigation", self._requested)
        window.cdp.on("Page.frameStartedNavigating", self._navigating)
        window.cdp.on("Page.javascriptDialogOpening", lambda e: setattr(self, "_asks", e["type"]))
        window.cdp.on("Page.javascriptDialogClosed", self._answered)
        window.page.on("popup", lambda _: self._gap("what is done in another tab"))

    async def selected_text(self) -> str:
        with contextlib.suppress(Error, TimeoutError):
            asking = self._window.page.evaluate("String(getSelection())")
            return " ".join(str(await self._window.bounded(asking)).split())
        return ""

    def _hear(self, event: dict[str, Any]) -> None:
        # A page can spoil what our script relies on, and so what it says.
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            self._take(read_page_json(event["payload"]))

    def _take(self, said: dict[str, Any]) -> None:
        if not self._owns(said["url"]):
            return
        if said["action"] == "unrecorded":
            self._gap(str(said["value"]))
            return
        control = said["control"] and read_control({**said["control"], "frame": said["frame"]})
        locator = control.locator() if control else None
        if named := said.get("named"):
            locator = Locator(
                selector=named.get("selector"), text=named.get("text"), frame=said["frame"]
            )
        step = Step(action=said["action"], locator=locator, value=said.get("value"))
        if said.get("line_break"):
            self.journal.take_back("press")
        is_secret = step.action == "fill" and (said["password"] or _takes_secret(control))
        self.journal.add(step, said["url"], step.value if is_secret else None)
        self._last_led_away = False
        labels = _labels_of(control, step)
        guarded = self._window.guarded
        guarded.cause = (
            cause_of(step, control, labels, said["url"], guarded.cause) if control else Cause()
        )
        if step.action not in ("hover", "fill"):
            self._guard(control, labels)
        self._changed()

    def _guard(self, control: Control | None, labels: list[str]) -> None:
        """As for any other hands, a destructive control sends nothing at all, not even a GET."""
        verb = self._barred_verbs.verb_in(labels)
        self.barred = f'the guardrails block "{verb}"' if verb and self._barred_verbs.bars else None
        destroys = verb or (control and labels and is_destructive(control, labels))
        strict = self.barred or (destroys and not self._gate.is_open)
        self._window.guarded.mode = Mode.STRICT if strict else Mode.READ

    def _judged(self, request: Request, verdict: Verdict) -> None:
        kind = request_kind(request.method, request.url, verdict.operation)
        if verdict.category in ("write", "destructive", "confirmed"):
            caused = self.journal.note_write(kind, passed=verdict.allowed)
            if caused and not verdict.allowed:
                fix = "" if self._gate.is_open else " To let it pass, allow writes and do it again."
                self._warn(f"Stopped {kind}: {verdict.reason}.{fix}")
        elif verdict.category == "sign-out" or (
            verdict.category == "external" and request.resource == "document"
        ):
            if request.url != self._typed_elsewhere:
                self.journal.take_back("click", "navigate")
            self._warn(f"Stopped {kind}: {verdict.reason}.")

    def _requested(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._window.target_id:
            self._asked_by_page = event["url"]

    def _navigating(self, event: dict[str, Any]) -> None:
        """Records the browser's own controls: the address bar, back, forward and reload."""
        if event["frameId"] != self._window.target_id:
            return
        url, asked, self._asked_by_page = event["url"], self._asked_by_page, None
        traverses = event["navigationType"].startswith("history")
        just_now = time.monotonic() - self.journal.deeds[-1].at < _OWN_DOING_SECONDS
        if url == asked or (traverses and just_now and not self._last_led_away):
            return
        self._window.guarded.mode = Mode.READ
        if not self._owns(url):
            self._typed_elsewhere = url.partition("#")[0]
        else:
            goes_back = traverses and self._visited[-2:-1] == [url]
            self.journal.add(Step(action="back") if goes_back else navigate(url), self._visited[-1])
            del self._visited[len(self._visited) - 2 * goes_back :]
            self._changed()

    def _loaded(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if frame["id"] == self._window.target_id:
            url = frame["url"] + frame.get("urlFragment", "")
            self.journal.load = Load(frame["loaderId"], url)
            self._visit(url)

    def _moved(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._window.target_id:
            self._visit(event["url"])

    def _visit(self, url: str) -> None:
        self._last_led_away = True
        if self._visited[-1:] != [url]:
            self._visited.append(url)

    def _answered(self, event: dict[str, Any]) -> None:
        """A replay says yes to `confirm` only where it may write, and no to every `prompt`."""
        if self._asks in ("confirm", "prompt") and not event["result"]:
            self.journal.take_back("click")
            self._window.guarded.mode = Mode.READ
        elif self._asks == "confirm":
            self.journal.deeds[-1].at = time.monotonic()
            self.journal.note_write("confirm", passed=True)
        elif self._asks == "prompt":
            self._gap("the answer to a native prompt")
        self._changed()

    def _gap(self, what: str) -> None:
        self.gaps.append((len(self.journal.deeds), f"Not recorded: {what}."))
        self._warn(self.gaps[-1][1])


def _labels_of(control: Control | None, step: Step) -> list[str]:
    if control is None or control.gesture == "fill":
        return []
    labels = [step.value] if step.action == "select" else [control.name, control.hint]
    return [each for each in labels if each]


def _takes_secret(control: Control | None) -> bool:
    if control is None or control.entry is None:
        return False
    named = any(names_secret(name, "") for name in (control.entry.key, control.name))
    return named or _SECRET_AUTOCOMPLETE.search(control.entry.autocomplete) is not None
