"""The running app, and the counters that show what a visitor did to it."""

import threading
from collections.abc import Collection
from typing import Self
from urllib.parse import urlencode

from agent_test.demo.faults import FAULTS, Fault
from agent_test.demo.layout import error_page
from agent_test.demo.seed import seed
from agent_test.demo.server import Server
from agent_test.demo.sessions import COOKIE, PASSWORD, Sessions
from agent_test.demo.views import router
from agent_test.demo.web import HttpError, Request, Response, Visit, as_json, redirect


class DemoApp:
    """Serves on 127.0.0.1 inside a `with` block. `faults` is all, none, or some of `FAULTS`."""

    def __init__(
        self, *, faults: bool | Collection[Fault] = True, password: str = PASSWORD, port: int = 0
    ) -> None:
        self.faults = frozenset(FAULTS if faults is True else faults or ())
        self.writes = 0  # as received: one that the app then refuses still counts
        self._shop = seed()
        self._sessions = Sessions(password)
        self._lock = threading.Lock()
        self._server = Server(port, self._answer)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self) -> Self:
        self._server.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    @property
    def sign_ins(self) -> int:
        return self._sessions.sign_ins

    @property
    def failed_sign_ins(self) -> int:
        return self._sessions.failed_sign_ins

    @property
    def sign_outs(self) -> int:
        return self._sessions.sign_outs

    def expire_sessions(self) -> None:
        with self._lock:
            self._sessions.expire()

    def _answer(self, request: Request) -> Response:
        with self._lock:
            if request.path == "/__stats":
                counters = ("writes", "sign_ins", "failed_sign_ins", "sign_outs")
                return as_json({name: getattr(self, name) for name in counters})
            visit = Visit(request, self._shop, self._sessions, self.faults)
            try:
                return self._dispatch(visit)
            except HttpError as error:
                if request.is_api:
                    return as_json({"message": error.message}, error.status)
                return error_page(error)

    def _dispatch(self, visit: Visit) -> Response:
        request = visit.request
        endpoint, arguments = router.match(request.method, request.path)
        if endpoint.writes:
            self.writes += 1
        if endpoint.public or request.cookies.get(COOKIE, "") in self._sessions:
            return endpoint.view(visit, **arguments)
        if request.is_api:
            raise HttpError(401, "Your session has ended. Sign in again.")
        if request.target == "/" or endpoint.writes:
            return redirect("/login")
        return redirect("/login?" + urlencode({"next": request.target}))
