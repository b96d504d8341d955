"""Apps behind a sign-in: one rendered by its server, and a single page with tokens."""

import secrets
import threading
from collections.abc import Callable, Sequence

import pyotp

from agent_test.model.identity import Credentials
from agent_test.model.sign_in_fields import SignInField
from tests.site_kit import Answer, Call, Reply, Routes, Site, as_json, page, redirect

USER, PASSWORD = "ann@example.com", 'marker-p@ss "7"&é'
TOTP_SECRET = pyotp.random_base32()
CREDENTIALS = Credentials(USER, PASSWORD, TOTP_SECRET)
# What a generated test needs in its environment to sign in, and must not hold in its code.
SECRET_VARIABLES = {
    "AGENT_TEST_USERNAME": USER,
    "AGENT_TEST_PASSWORD": PASSWORD,
    "AGENT_TEST_TOTP_SECRET": TOTP_SECRET,
    "CLUB": "marker-club-7",
}

USER_FIELD = "<label>Email <input name=user></label>"
PASSWORD_FIELD = "<label>Password <input name=pw type=password></label>"
PAGES = ("/", "/boats", "/crews", "/docks")

Serve = Callable[[Routes], Site]


def form(fields: str, button: str = "Sign in", action: str = "/login") -> str:
    return f"<form method=post action={action}>{fields}<button>{button}</button></form>"


def _navigation(pages: Sequence[str], sign_out: str) -> str:
    links = " ".join(f"<a href={path}>{path[1:].title() or 'Home'}</a>" for path in pages)
    return f"<nav>{links} {sign_out}</nav>"


class ServerApp:
    """Has a session cookie. Tests change its ways through `site.routes` and these attributes."""

    def __init__(self, serve: Serve, pages: Sequence[str] = PAGES) -> None:
        self.pages = pages
        self.sessions: set[str] = set()
        self.passwords: list[str] = []  # every one that was tried
        self.code_form: str | None = None  # asked after the password
        self.landing = "/"
        self.when_signed_out: Callable[[Call], Answer] = lambda _: redirect("/login")
        self.site = serve(
            {
                **{path: self.private(self.content(path)) for path in pages},
                "GET /login": page(form(USER_FIELD + PASSWORD_FIELD), title="Welcome back"),
                "POST /login": self.check_password,
                "GET /verify": lambda _: page(self.code_form or "", title="One more step"),
                "POST /verify": self._check_code,
                "/logout": lambda _: self.sessions.clear() or redirect("/login"),
            }
        )

    def content(self, path: str, body: str = "", script: str = "") -> str:
        menu = _navigation(self.pages, "<a href=/logout>Sign out</a>")
        return page(f"{menu}<p>The list of {path}.</p>{body}", script)

    def private(self, answer: Answer) -> Callable[[Call], Answer]:
        return lambda call: answer if self.knows(call) else self.when_signed_out(call)

    def knows(self, call: Call) -> bool:
        return call.cookies.get("sid") in self.sessions

    def check_password(self, call: Call) -> Answer:
        self.passwords.append(call.data["pw"])
        if (call.data["user"], call.data["pw"]) != (USER, PASSWORD):
            return page("<p role=alert>Wrong password</p>" + form(USER_FIELD + PASSWORD_FIELD))
        return redirect("/verify") if self.code_form else self.admit()

    def admit(self) -> Reply:
        return redirect(self.landing, f"sid={self.new_session()}")

    def new_session(self) -> str:
        self.sessions.add(session := secrets.token_hex(16))
        return session

    def _check_code(self, call: Call) -> Answer:
        good = pyotp.TOTP(TOTP_SECRET).verify("".join(call.data.values()), valid_window=2)
        return self.admit() if good else redirect("/verify")


CLUB_FIELDS = (
    SignInField("club", "marker-club-7", "CLUB"),
    SignInField("Port", "Bergen"),
    SignInField("I am on duty", "true", "DUTY"),
)


def club(app: ServerApp) -> ServerApp:
    """Its form also wants a text, a choice and a tick, and is readonly until it has the focus."""
    fields = (
        f"{USER_FIELD}<label>Club * <input name=org required></label>{PASSWORD_FIELD}"
    ).replace("<input", "<input readonly onfocus='this.readOnly = false'")
    fields += (
        "<label>Port <select name=port required><option><option value=1>Oslo"
        "<option value=2>Bergen</select></label>"
        "<label><input type=checkbox name=duty required>I am on duty</label>"
        "<label><input type=checkbox name=stay>Remember me</label>"
    )

    def check(call: Call) -> Answer:
        rest = {key: value for key, value in call.data.items() if key not in ("user", "pw")}
        is_right = rest == {"org": "marker-club-7", "port": "2", "duty": "on"}
        return app.check_password(call) if is_right else redirect("/login")

    app.site.routes |= {"GET /login": page(form(fields)), "POST /login": check}
    return app


def with_a_code(app: ServerApp) -> ServerApp:
    """After the password it wants a one-time code, in six boxes whose labels give nothing away."""
    digits = "".join(f"<input name=d{number} size=1>" for number in range(6))
    app.code_form = form(digits, "Vahvista", "/verify")
    return app


def with_a_popup(app: ServerApp) -> ServerApp:
    """The form is in a window of its own, and only its opener can finish the sign-in."""
    opens = "<button onclick=\"open('/id', 'id', 'width=500,height=500')\">Sign in</button>"
    listens = "onmessage = ({data}) => { document.cookie = `sid=${data}`; location = '/' }"
    app.site.routes["/id"] = app.site.routes["GET /login"]
    app.site.routes["GET /login"] = page(opens, listens)
    tells = "opener.postMessage('{}'); close()"
    app.admit = lambda: Reply(page("", tells.format(app.new_session())))
    return app


_KEEPERS = {
    "localStorage": "const get = (k) => localStorage[k], put = (k, v) => { localStorage[k] = v };",
    "sessionStorage": """const get = (k) => sessionStorage[k],
      put = (k, v) => { sessionStorage[k] = v };""",
    "IndexedDB": """
      const done = (job) => new Promise((go) => { job.onsuccess = () => go(job.result) });
      const opening = indexedDB.open('app');
      opening.onupgradeneeded = () => opening.result.createObjectStore('kv');
      const db = done(opening);
      const store = async () => (await db).transaction('kv', 'readwrite').objectStore('kv');
      const get = async (k) => done((await store()).get(k));
      const put = async (k, v) => done((await store()).put(v, k));""",
}
_SCRIPT = """
  const view = document.getElementById('view');
  const post = (path, body) => fetch(API + path, {method: 'POST', body: JSON.stringify(body)});
  async function keep(reply) {
    const tokens = await reply.json();
    await put('a', tokens.access); await put('r', tokens.refresh_token ?? '');
  }
  async function api(path, retry = true) {
    const reply = await fetch(API + path, {headers: {authorization: `Bearer ${await get('a')}`}});
    if (reply.status !== 401 || !retry) return reply;
    const renewed = await post('/auth/refresh', {refresh_token: await get('r')});
    if (!renewed.ok) return reply;
    await keep(renewed);
    return api(path, false);
  }
  function askUser() {
    view.innerHTML = `<h2>Sign in</h2>${USER_FIELD}<button id=go>Next</button>`;
    go.onclick = () => askPassword(view.querySelector('input').value);
  }
  function askPassword(known) {
    view.innerHTML = `<h2>Sign in</h2>${known ? '' : USER_FIELD}${PASSWORD_FIELD}
      <button id=go>Sign in</button><p id=said role=alert></p>`;
    go.onclick = async () => {
      const typed = (name) => view.querySelector(`[name=${name}]`).value;
      const reply = await post('/sessions', {user: known || typed('user'), pw: typed('pw')});
      if (!reply.ok) return said.append('Wrong password');
      said.append('Welcome');
      await keep(reply);
      let ticks = 0;
      const timer = setInterval(() => ++ticks > 3 && (clearInterval(timer), draw()), 150);
    };
  }
  async function draw() {
    if (!(await get('a'))) return STEPS > 1 ? askUser() : askPassword();
    const reply = await api(`/data${location.pathname}`);
    view.innerHTML = MENU + (reply.ok ? await reply.json() : '<p>Could not load the list.');
  }
  draw();
"""


class TokenApp:
    """Its API is on another port. A refresh token that is used twice ends the sign-in."""

    def __init__(
        self,
        serve: Serve,
        keeper: str = "localStorage",
        steps: int = 1,
        *,
        cookie: bool = False,
        pages: Sequence[str] = PAGES,
    ) -> None:
        self.passwords: list[str] = []
        self.access: dict[str, int] = {}  # how many more requests each token is good for
        self.refresh: set[str] = set()
        self.reused = 0
        self.lifetime = 10_000
        self.extra = ""  # HTML for each page
        self._cookie = cookie  # holds the refresh token, in place of the page
        self._lock = threading.Lock()
        self.api = serve({"*": self._serve_api})
        self.site = self.api if cookie else serve({})
        menu = _navigation(pages, '<button onclick=\'put("a", "")\'>Log out</button>')
        constants = (
            f"const API = '{self.api.url}', STEPS = {steps}, MENU = `{menu}`,"
            f"USER_FIELD = `{USER_FIELD}`, PASSWORD_FIELD = `{PASSWORD_FIELD}`;"
        )
        shell = page("<div id=view></div>", constants + _KEEPERS[keeper] + _SCRIPT)
        self.site.routes |= dict.fromkeys(pages, shell)

    def expire(self) -> None:
        self.access.clear()
        self.refresh.clear()

    def _serve_api(self, call: Call) -> Reply:
        with self._lock:
            data, status, headers = self._answer(call)
        cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "authorization"}
        return as_json(data, status, cors | headers)

    def _answer(self, call: Call) -> tuple[object, int, dict[str, str]]:
        if call.method == "OPTIONS":
            return "", 200, {}
        if call.path == "/sessions":
            self.passwords.append(call.data["pw"])
            return self._issue() if call.data == {"user": USER, "pw": PASSWORD} else ("", 401, {})
        if call.path == "/auth/refresh":
            token = call.cookies.get("rt") if self._cookie else call.data["refresh_token"]
            if token in self.refresh:
                self.refresh.remove(token)
                return self._issue()
            self.reused += 1
            return "", 401, {}
        if not call.path.startswith("/data/"):
            return "", 404, {}
        token = call.headers.get("authorization", "").removeprefix("Bearer ")
        if self.access.get(token, 0) <= 0:
            return "", 401, {}
        self.access[token] -= 1
        if call.path == "/data/broken":
            return "", 500, {}
        return f"<p>The list of {call.path}.</p>{self.extra}", 200, {}

    def _issue(self) -> tuple[object, int, dict[str, str]]:
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        self.access[access] = self.lifetime
        self.refresh.add(refresh)
        if self._cookie:
            return {"access": access}, 200, {"Set-Cookie": f"rt={refresh}; Path=/; HttpOnly"}
        return {"access": access, "refresh_token": refresh}, 200, {}
