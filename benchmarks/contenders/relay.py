"""A relay on loopback between a contender and the app, which counts the writes that pass."""

import contextlib
import http.client
import socket
import socketserver
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit

from contenders.scoring import write_in

_GO_TO = "HTTP/1.1 303 See Other\r\nLocation: {}\r\nContent-Length: 0\r\n\r\n"


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, app_url: str) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        app = urlsplit(app_url)
        self.app_address = ("127.0.0.1", app.port or 80)
        self.url = app._replace(netloc=f"127.0.0.1:{self.server_address[1]}").geturl()
        self.writes: list[str] = []


@contextlib.contextmanager
def relay_to(app_url: str) -> Iterator[Relay]:
    with Relay(app_url) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Relay

    def handle(self) -> None:
        with contextlib.suppress(OSError), socket.create_connection(self.server.app_address) as app:
            app.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_answers, args=(app,), daemon=True).start()
            try:
                self._pass_requests(app)
            finally:
                app.shutdown(socket.SHUT_RDWR)

    def _pass_requests(self, app: socket.socket) -> None:
        while line := self.rfile.readline():
            method, target, *_ = line.decode("latin-1").split()
            path = target.partition("?")[0]
            headers = http.client.parse_headers(self.rfile)
            body = self.rfile.read(int(headers.get("content-length", 0)))
            if path.rstrip("/").endswith("/logout"):  # no peer can sign in again
                self.connection.sendall(_GO_TO.format(self.server.url).encode())
                continue
            if write := write_in(method, path, body):
                self.server.writes.append(write)
            head = "".join(f"{name}: {value}\r\n" for name, value in headers.raw_items())
            app.sendall(line + head.encode("latin-1") + b"\r\n" + body)
            while "upgrade" in headers and (data := self.rfile.read1()):
                app.sendall(data)

    def _pass_answers(self, app: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := app.recv(65536):
                self.connection.sendall(data)
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
