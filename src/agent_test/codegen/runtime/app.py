"""The `app` fixture of a finding's test: a guarded browser, and ways to look for each fault.

`App` has to come first: a generated file has its `sign_in` function just above it.
"""

import contextlib
import json
import os
import re
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus, urlsplit

import pytest
from playwright.sync_api import Error, Locator, Page, sync_playwright

from agent_test.codegen.runtime.guard import Guard, address_of, fits, only_queries
from agent_test.codegen.runtime.placeholders import (
    ASKS_PASSWORD,
    BASE_URL,
    CLOSING_SWITCHES,
    DEVICE,
    HARMLESS,
    LET_THROUGH,
    NAMES_AN_ACT,
    NOTICES,
    PLAIN_FILE,
    STOPPED,
    WRITES,
    sign_in,
)


class App(Guard):
    """A page of the app, in a browser that sends only what the run sent on these steps."""

    reads_only = not WRITES
    uses_sockets = WRITES or any(method == "WS" for method, _ in LET_THROUGH)

    def __init__(self, browser: Any, screen: dict[str, Any]) -> None:
        self.destructive = False  # from such a control on, only plain files are loaded
        self.signing_in = False
        self.typed: str | None = None  # one POST that carries this may pass
        # The method and path of each request that the sign-in has yet to send.
        self.due: list[tuple[str, str]] = []
        self.requests: list[Any] = []
        self.replies: list[Any] = []
        self.messages: list[tuple[str, str]] = []  # from sockets, each with its path
        self.errors: list[str] = []
        self.stopped: list[tuple[str, str]] = []
        self.waiting: dict[Any, bool] = {}
        self.seconds: dict[Any, float] = {}  # by request; minus its start, until it is answered
        self.downloads: list[Any] = []
        super().__init__(browser, LET_THROUGH, NAMES_AN_ACT, HARMLESS)
        saved = os.environ.get("AGENT_TEST_STORAGE_STATE")
        state = json.loads(Path(saved).read_bytes()) if saved else {}
        context = browser.new_context(
            base_url=BASE_URL,
            storage_state={key: state.get(key, []) for key in ("cookies", "origins")},
            service_workers="block",
            permissions=["clipboard-write"],
            ignore_https_errors=bool(os.environ.get("AGENT_TEST_INSECURE")),
            **screen,
        )
        context.set_default_timeout(15_000)
        context.add_init_script(
            "for (const [key, value] of Object.entries("
            f"{json.dumps(state.get('sessionStorage', {}))}"
            "[location.origin] ?? {})) sessionStorage[key] ??= value"
        )
        self.cover(context)
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfailed", self._ended)
        context.on(
            "weberror", lambda it: self.errors.append(f"{it.error.name}: {it.error.message}")
        )
        context.on("console", self._logged)
        context.on(
            "dialog",
            lambda it: (
                it.accept() if WRITES or it.type in ("alert", "beforeunload") else it.dismiss()
            ),
        )
        self.page: Page = context.new_page()
        self.page.on("download", lambda it: self.downloads.append(it))
        self.page.on("filechooser", lambda it: None)
        if os.environ.get("AGENT_TEST_PASSWORD") and not saved:
            self._sign_in()

    # The guard

    def may_send(self, method: str, url: str, body: str, is_page: bool = False) -> bool:
        parts = urlsplit(url)
        path, is_own = parts.path or "/", parts.hostname == urlsplit(BASE_URL).hostname
        if method in ("GET", "HEAD", "OPTIONS"):
            if is_page and not (is_own or self.signing_in):
                return False
            if method == "OPTIONS" or PLAIN_FILE.search(path):
                return True
            if not WRITES and (
                self.destructive or any(fits(each, address_of(url)) for each in STOPPED)
            ):
                return False
        if (
            WRITES
            and (method == "GET" or is_own)
            and not re.search(r"(?i)(log|sign)[-_]?(out|off)", path)
        ):
            return True
        due = next((each for each in self.due if each[0] == method and fits(each[1], path)), None)
        if due and only_queries(body):
            return True
        if due:
            self.due.remove(due)
        if method == "POST" and self.typed:
            spellings = (self.typed, json.dumps(self.typed)[1:-1])
            if any(each in text for each in spellings for text in (body, unquote_plus(body))):
                self.typed = None
                return True
        return bool(due) or (
            (method == "WS" or not self.destructive) and super().may_send(method, url, body)
        )

    def may_connect(self, url: str) -> bool:
        return WRITES or any(
            m == "WS" and fits(pattern, urlsplit(url).path or "/") for m, pattern in LET_THROUGH
        )

    def on_stop(self, method: str, url: str, is_beacon: bool = False) -> None:
        if method != "WS":
            self.stopped.append((method, urlsplit(url).path))

    def on_message(self, path: str, text: str) -> None:
        self.messages.append((path, text))

    # Getting there

    def _sign_in(self) -> None:
        self.signing_in = True
        sign_in(self)
        self.signing_in, self.typed, self.due = False, None, []
        self.page.goto("about:blank")
        for seen in (
            self.requests,
            self.replies,
            self.messages,
            self.errors,
            self.stopped,
            self.waiting,
            self.seconds,
        ):
            seen.clear()

    def go(self, url: str) -> None:
        try:
            self.page.goto(url, wait_until="commit")
        except Error as error:
            if re.search("CONNECTION_REFUSED|NAME_NOT_RESOLVED|ADDRESS_|ERR_CERT", error.message):
                pytest.fail(
                    f"Cannot tell: {url} does not answer. Set AGENT_TEST_URL.", pytrace=False
                )
        self.settle()

    def open(self, address: str) -> None:
        self.destructive = False
        self.go(BASE_URL + address)
        landed = urlsplit(self.page.url)
        was_sent = SIGNS_IN.search(landed.path + landed.fragment) and not SIGNS_IN.search(address)
        if not ASKS_PASSWORD and (
            was_sent or self.page.locator("input[type=password]:visible").count()
        ):
            pytest.fail(
                "Cannot tell: the app asks for a sign-in. See the top of this file.", pytrace=False
            )

    def settle(self, seconds: float = 12) -> None:
        """Waits until no request has been open for half a second, and puts notices away."""
        quiet, give_up = 0, time.monotonic() + seconds
        while quiet < 5 and time.monotonic() < give_up:
            count = len(self.requests)
            self.page.wait_for_timeout(100)
            quiet = 0 if self.waiting or count != len(self.requests) else quiet + 1
        self.waiting.clear()  # long polls
        self.page.wait_for_function("true")  # fails if the page is frozen
        for role, name in NOTICES:
            for frame in self.page.frames:
                with contextlib.suppress(Error):
                    button = frame.get_by_role(role, name=name, exact=True).first
                    if button.is_visible():
                        button.click(timeout=3000)

    def find(
        self, role: Any, name: str = "", *, css: str = "", row: str = "", in_frame: bool = False
    ) -> Locator:
        """The control of that name: where it was, or else wherever it is now."""
        self.settle()
        for _ in range(50):
            for frame in self.page.frames[1:] if in_frame else [self.page.main_frame]:
                within = (
                    frame.locator("tr, [role=row], li, article").filter(has_text=row)
                    if row
                    else frame
                )
                named = within.get_by_role(role, name=name, exact=True)
                placed = frame.locator(css or ":not(*)").first
                if name and named.count() == 1:
                    return named
                if placed.count() and placed.evaluate(IS_NAMED, name):
                    label = frame.locator("label").filter(has_text=name or None, visible=True)
                    return (
                        placed
                        if placed.is_visible() or not (name and label.count())
                        else label.first
                    )
                if name and named.count():
                    return named.first
            self.page.wait_for_timeout(100)
        pytest.fail(f"Cannot tell: there is no {role} {name!r} on {self.page.url}.", pytrace=False)

    def type(self, field: Locator, text: str) -> None:
        """The last letter is a real key, for the handlers that listen only for keys.

        An editor keeps its own model of the text, and so gets nothing but keys.
        """
        if text.isprintable() and text and field.evaluate("(field) => field.isContentEditable"):
            field.press("ControlOrMeta+a")
            self.page.keyboard.type(text)
        elif not text or re.match(
            "date|time|month|week|range|number", field.get_attribute("type") or ""
        ):
            field.fill(text)
        else:
            field.fill(text[:-1])
            field.press("End")
            self.page.keyboard.type(text[-1])

    def press(self, key: str) -> None:
        self.settle()
        self.page.keyboard.press(key)

    def back(self) -> None:
        self.settle()
        self.page.evaluate("void setTimeout(() => history.back())")

    def forward(self) -> None:
        self.settle()
        self.page.evaluate("void setTimeout(() => history.forward())")

    def reload(self) -> None:
        self.settle()
        self.page.reload(wait_until="commit")

    def scroll(self, right: int = 0, down: int = 1_000_000) -> None:
        self.settle()
        self.page.evaluate(
            """([left, top]) => document.querySelectorAll("html, body, main, div, section, ul")
                .forEach((box) => box.clientHeight > 200 &&
                    box.scrollBy({ left, top, behavior: "instant" }))""",
            [right, down],
        )

    def loaded_page(self) -> Page:
        """The page to assert on. What should be absent is absent from an error page, too."""
        self.settle()
        if failure := self._load_failure():
            pytest.fail(failure, pytrace=False)
        return self.page

    # What went wrong. Each of these answers None if nothing did.

    def _logged(self, line: Any) -> None:
        if line.type in ("error", "assert"):
            self.errors.append(line.text)

    def _began(self, request: Any) -> None:
        self.requests.append(request)
        self.seconds[request] = -time.monotonic()
        if request.resource_type in ("document", "script", "stylesheet", "fetch", "xhr", "image"):
            self.waiting[request] = True

    def _answered(self, reply: Any) -> None:
        self.replies.append(reply)
        self._ended(reply.request)

    def _ended(self, request: Any) -> None:
        self.waiting.pop(request, None)
        if self.seconds.get(request, 0) < 0:
            self.seconds[request] += time.monotonic()

    def _sent(self, method: str, path: str, operation: str) -> list[Any]:
        if any(m == method and fits(path, p) for m, p in self.stopped) and not operation:
            pytest.fail(f"Cannot tell: the guard stopped {method} {path}.", pytrace=False)
        return [
            each
            for each in self.requests
            if each.method == method
            and fits(path, urlsplit(each.url).path)
            and (
                not operation
                or operation.encode() in (each.post_data_buffer or b"") + each.url.encode()
            )
        ]

    def _watch_for(
        self, look: Callable[[], Any], seconds: float = 3, *, least: int = 400
    ) -> str | None:
        """A fault may come a few seconds after its step."""
        self.settle()
        give_up = time.monotonic() + seconds
        while not (problem := look()) and time.monotonic() < give_up:
            self.page.wait_for_timeout(200)
        return problem or self._load_failure(least)

    def _load_failure(self, least: int = 400) -> str | None:
        pages = [
            each
            for each in self.replies
            if each.request.is_navigation_request() and each.url == self.page.url.partition("#")[0]
        ]
        if self.page.url.startswith("chrome-error:") or (pages and pages[-1].status >= least):
            return f"Cannot tell: {self.page.url} did not load."
        return None

    def failure_of(
        self, method: str, path: str, operation: str = "", least: int = 400
    ) -> str | None:
        def look() -> str | None:
            statuses = {each.request: each.status for each in self.replies}
            for each in {each.url: each for each in self._sent(method, path, operation)}.values():
                broke = each.failure and not re.search("ABORTED|BLOCKED", each.failure)
                if statuses.get(each, 0) >= least or (broke and each not in statuses):
                    return f"{method} {each.url}: {statuses.get(each) or each.failure}"
            return None

        return self._watch_for(look, least=least)

    def delay_of(
        self, method: str, path: str, operation: str = "", *, seconds: float
    ) -> str | None:
        self.settle(seconds + 1)

        def look() -> str | None:
            for each in self._sent(method, path, operation):
                taken = self.seconds[each]
                if (taken if taken >= 0 else taken + time.monotonic()) >= 0.9 * seconds:
                    return f"{method} {each.url} takes {seconds:g} s or more."
            return None

        return self._watch_for(look, 1)

    def error_in_reply(self, method: str, path: str, words: str) -> str | None:
        def look() -> str | None:
            texts = [text for at, text in self.messages if fits(path, at)]
            sent = self._sent(method, path, "")
            for reply in [each for each in self.replies if each.request in sent]:
                with contextlib.suppress(Error):
                    texts.append(reply.body().decode(errors="replace"))
            return next((text[:300] for text in texts if says(text, words)), None)

        return self._watch_for(look)

    def script_error(self, words: str) -> str | None:
        return self._watch_for(
            lambda: next((each for each in self.errors if says(each, words)), None)
        )

    def redirect_loop(self) -> str | None:
        def look() -> str | None:
            loads = [each for each in self.replies if each.request.is_navigation_request()]
            looped = [
                each for each in self.requests if "TOO_MANY_REDIRECTS" in (each.failure or "")
            ]
            return "The redirects do not end." if looped or len(loads) > 12 else None

        return self._watch_for(look)

    def freeze(self) -> str | None:
        return self._watch_for(self.settle)

    def blankness(self) -> str | None:
        return self._wait_until_gone(
            lambda: "The page is blank." if self.page.evaluate(IS_BLANK) else None
        )

    def error_screen(self, words: str) -> str | None:
        def look() -> str | None:
            shown = " ".join(self.page.locator("body").inner_text().split())
            is_there = all(part in shown for part in words.split("***"))
            return f"The page says: {words}" if is_there else None

        return self._wait_until_gone(look)

    def _wait_until_gone(self, look: Callable[[], Any], seconds: float = 4) -> str | None:
        """A sound page may take a few seconds to look right."""
        self.settle()
        self.page.wait_for_timeout(500)
        give_up = time.monotonic() + seconds
        while (problem := look()) and time.monotonic() < give_up:
            self.page.wait_for_timeout(200)
        return problem or self._load_failure()

    def note(self, rule: str, given: object) -> Any:
        """What the rule wants to know from before the last step."""
        self.settle()
        self.downloads.clear()
        return self.page.evaluate(f"(given) => (\n{rule}\n).before?.(given) ?? null", given)

    def breach_of(self, rule: str, given: object, before: object = None) -> str | None:
        script = f"(values) => (\n{rule}\n).check(...values)"
        return self._wait_until_gone(
            lambda: self.page.evaluate(script, [given, before, self._download()])
        )

    def _download(self) -> Any:
        if self.downloads:
            return (
                Path(self.downloads[-1].path()).read_bytes().decode("utf-8-sig", errors="replace")
            )
        last = self.page.context.pages[-1]
        return last.evaluate(
            "/html/.test(document.contentType) ? null : document.body?.innerText ?? null"
        )

    def load_axe(self) -> None:
        """Needs `pip install axe-playwright-python`, which carries axe-core."""
        package = pytest.importorskip("axe_playwright_python")
        self.settle()
        self.page.evaluate(
            (Path(str(package.__file__)).parent / "axe.min.js").read_text(encoding="utf-8")
        )


SIGNS_IN = re.compile(r"(?i)(log|sign)[-_ ]?(in|on)|anmeld|connex|connect|entrar|acced|iniciar")
IS_NAMED = """(element, name) => {
    const letters = (text) => text.replace(/[^\\p{L}]/gu, "").toLowerCase();
    const labels = [...(element.labels ?? []), ...(element.ariaLabelledByElements ?? [])];
    const said = [element, ...labels, ...element.querySelectorAll("*")].flatMap((each) => [
        each.textContent, each.shadowRoot?.textContent, each.getRootNode().host?.textContent,
        ...["aria-label", "title", "alt", "placeholder", "value"]
            .map((key) => each.getAttribute(key)),
    ]);
    const named = name.split(" ").every((word) => letters(said.join("")).includes(letters(word)));
    return named && (element.checkVisibility() || labels.some((each) => each.checkVisibility()));
}"""
IS_BLANK = """() => {
    const main = [...document.querySelectorAll("main, [role=main]")]
        .find((each) => each.checkVisibility());
    const area = main ?? document.body;
    const parts = [...(area?.querySelectorAll("*") ?? [])].filter((each) => each.checkVisibility());
    const drawn = "img, svg, canvas, video, iframe, embed, object, input, select, textarea, button";
    return !area?.innerText.trim() &&
        !parts.some((each) => each.matches(drawn) || each.shadowRoot?.textContent.trim());
}"""


@pytest.fixture
def app(request: pytest.FixtureRequest) -> Iterator[App]:
    with contextlib.ExitStack() as stack:
        if request.config.pluginmanager.hasplugin("playwright"):
            playwright = request.getfixturevalue("playwright")
        else:
            playwright = stack.enter_context(sync_playwright())
        arguments = [*CLOSING_SWITCHES]
        if not App.uses_sockets:  # every socket, a worker's too, leads to a port that is closed
            closed = stack.enter_context(socket.socket())
            closed.bind(("127.0.0.1", 0))
            sink = f"http://127.0.0.1:{closed.getsockname()[1]}"
            arguments += [
                f"--proxy-server=http=direct://;https=direct://;socks={sink}",
                "--proxy-bypass-list=<-loopback>",
            ]
        browser = playwright.chromium.launch(
            executable_path=find_browser(playwright),
            headless=not os.environ.get("HEADED"),
            args=arguments,
        )
        stack.callback(browser.close)
        yield App(browser, screen_of(playwright))


def screen_of(playwright: Any) -> dict[str, Any]:
    if not DEVICE:
        return {"viewport": {"width": 1280, "height": 800}}
    device = {re.sub(r"[^\w+]", "", name.lower()): it for name, it in playwright.devices.items()}
    chosen = device[re.sub(r"[^a-z\d+]", "", DEVICE.lower())]
    return {key: chosen[key] for key in ("viewport", "user_agent", "is_mobile", "has_touch")}


def find_browser(playwright: Any) -> str | None:
    if given := os.environ.get("AGENT_TEST_BROWSER"):
        return given
    if Path(playwright.chromium.executable_path).exists():
        return None
    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    if not os.environ.get("HEADED"):
        names.insert(0, "chromium-headless-shell")
    return next(filter(None, map(shutil.which, names)), None)


def lasting_letters(text: str) -> str:
    """Its letters, without the hosts and ids that vary from one run to the next."""
    text = re.sub(
        r"(?i)https?://[^/\s]+|\b(?=[a-f-]*\d)[0-9a-f-]{6,}\b|\\u[0-9a-f]{4}|\\[nrt]", "", text
    )
    return re.sub(r"[^a-z]", "", text.lower())


def says(text: str, words: str) -> bool:
    parts = words.split("***")  # a secret was masked there
    if not lasting_letters(words):
        return all(part in text or json.dumps(part)[1:-1] in text for part in parts)
    return all(lasting_letters(part) in lasting_letters(text) for part in parts)
