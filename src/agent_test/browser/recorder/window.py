"""Follows a person in a guarded window: their steps go to a journal, and the firewall holds."""

import contextlib
import json
import re
import secrets
import time
from collections.abc import Callable
from typing import Any

from playwright.async_api import Error

from agent_test.browser.page.scanner import read_control
from agent_test.browser.page.window import Window
from agent_test.browser.recorder.journal import DocumentLoad, Journal
from agent_test.browser.scripts import read_script
from agent_test.model.page import Control
from agent_test.model.secrets.detection import names_secret
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.text import read_page_json
from agent_test.model.traffic import Cause, Mode, Request, Verdict
from agent_test.policy.controls import cause_of, is_destructive
from agent_test.policy.gate import WriteGate, request_kind
from agent_test.policy.guardrails import GuardrailVerbs

_SECRET_AUTOCOMPLETE = re.compile(r"password|one-time-code|cc-(number|csc)")
_OWN_DOING_SECONDS = 1  # in which a step's own script may go back or reload


class Recorder:
    """Turns what a person does in a window into steps.

    `changed` is told of each step; `warn` of what the person should know.
    """

    def __init__(
        self,
        window: Window,
        gate: WriteGate,
        owns: Callable[[str], bool],
        guardrail_verbs: GuardrailVerbs,
        changed: Callable[[], None],
        warn: Callable[[str], None],
    ) -> None:
        self.journal = Journal()
        self.gaps: list[tuple[int, str]] = []  # what could not be recorded, and at which moment
        self._window, self._gate, self._owns = window, gate, owns
        self.barred: str | None = None  # why the last step may not write, even with consent
        self._guardrail_verbs, self._changed, self._warn = guardrail_verbs, changed, warn
        self._visited: list[str] = []
        self._asked_by_page: str | None = None
        self._typed_elsewhere: str | None = None  # an address of which no step was made
        self._last_led_away = False
        self._asks = ""  # the kind of native dialog that is open

    async def install(self, url: str) -> None:
        """Adds the recording script. Call it before the first page, `url`, is loaded."""
        window, channel = self._window, f"_{secrets.token_hex(8)}"
        self.journal.add(navigate(url), url)
        window.cdp.on("Runtime.bindingCalled", self._on_binding)
        await window.cdp.send("Runtime.enable")
        await window.cdp.send("Runtime.addBinding", {"name": channel})
        await window.context.add_init_script(f"({read_script('record')})({json.dumps(channel)})")
        on_verdict = window.guarded.on_verdict

        def judged(request: Request, verdict: Verdict) -> None:
            on_verdict(request, verdict)
            self._judged(request, verdict)

        window.guarded.on_verdict = judged
        window.cdp.on("Page.frameNavigated", self._loaded)
        window.cdp.on("Page.navigatedWithinDocument", self._moved)

    def follow(self) -> None:
        """Starts recording. Call it once the first page has loaded."""
        window = self._window
        del self._visited[:-1]
        del self.journal.actions[1:]  # the answers to cookie notices, which every replay gives
        self.journal.mark()
        window.cdp.on("Page.frameRequestedNavigation", self._requested)
        window.cdp.on("Page.frameStartedNavigating", self._navigating)
        window.cdp.on("Page.javascriptDialogOpening", lambda e: setattr(self, "_asks", e["type"]))
        window.cdp.on("Page.javascriptDialogClosed", self._answered)
        window.page.on("popup", lambda _: self._gap("what is done in another tab"))

    async def selected_text(self) -> str:
        with contextlib.suppress(Error, TimeoutError):
            asking = self._window.page.evaluate("String(getSelection())")
            return " ".join(str(await self._window.with_timeout(asking)).split())
        return ""

    def _on_binding(self, event: dict[str, Any]) -> None:
        # A page can spoil what our script relies on, and so what it says.
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            self._on_action(read_page_json(event["payload"]))

    def _on_action(self, event: dict[str, Any]) -> None:
        if not self._owns(event["url"]):
            return
        if event["action"] == "unrecorded":
            self._gap(str(event["value"]))
            return
        control = event["control"] and read_control({**event["control"], "frame": event["frame"]})
        locator = control.locator() if control else None
        if named := event.get("named"):
            locator = Locator(
                selector=named.get("selector"), text=named.get("text"), frame=event["frame"]
            )
        step = Step(action=event["action"], locator=locator, value=event.get("value"))
        if event.get("line_break"):
            self.journal.undo("press")
        is_secret = step.action == "fill" and (event["password"] or _takes_secret(control))
        self.journal.add(step, event["url"], step.value if is_secret else None)
        self._last_led_away = False
        labels = _labels_of(control, step)
        guarded = self._window.guarded
        guarded.cause = (
            cause_of(step, control, labels, event["url"], guarded.cause) if control else Cause()
        )
        if step.action not in ("hover", "fill"):
            self._guard(control, labels)
        self._changed()

    def _guard(self, control: Control | None, labels: list[str]) -> None:
        """Sets the firewall's mode. As in a sweep, a destructive control may send nothing."""
        verb = self._guardrail_verbs.verb_in(labels)
        self.barred = (
            f'the guardrails block "{verb}"' if verb and self._guardrail_verbs.blocks else None
        )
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
                self.journal.undo("click", "navigate")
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
        just_now = time.monotonic() - self.journal.actions[-1].at < _OWN_DOING_SECONDS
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
            self.journal.load = DocumentLoad(frame["loaderId"], url)
            self._visit(url)

    def _moved(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._window.target_id:
            self._visit(event["url"])

    def _visit(self, url: str) -> None:
        self._last_led_away = True
        if self._visited[-1:] != [url]:
            self._visited.append(url)

    def _answered(self, event: dict[str, Any]) -> None:
        """Records the answer to a native dialog.

        A replay says yes to `confirm` only where it may write, and no to every `prompt`.
        """
        if self._asks in ("confirm", "prompt") and not event["result"]:
            self.journal.undo("click")
            self._window.guarded.mode = Mode.READ
        elif self._asks == "confirm":
            self.journal.actions[-1].at = time.monotonic()
            self.journal.note_write("confirm", passed=True)
        elif self._asks == "prompt":
            self._gap("the answer to a native prompt")
        self._changed()

    def _gap(self, what: str) -> None:
        self.gaps.append((len(self.journal.actions), f"Not recorded: {what}."))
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
