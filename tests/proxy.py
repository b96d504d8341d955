"""A corporate proxy on loopback. It alone knows where NAME is, and it goes nowhere else."""

import base64
import contextlib
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit

NAME = "staging.harbour.invalid"


class Proxy(socketserver.ThreadingTCPServer):
    """Forwards to `ports` on this machine. With an `account`, it asks for that password."""

    daemon_threads = True

    def __init__(self, ports, account=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.ports = ports
        self.account = account
        self.asked = []
        self.refusals = 0
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(OSError, ValueError):
            method, target, version = self.rfile.readline().decode().split()
            headers = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
            parts = urlsplit(f"//{target}" if method == "CONNECT" else target)
            if not self._is_admitted(headers):
                self._refuse('407 Who\r\nProxy-Authenticate: Basic realm="corp"')
            elif parts.hostname != NAME or parts.port not in self.server.ports:
                self.server.asked.append(f"refused {parts.netloc}")
                self._refuse("502 Unknown")
            else:
                self.server.asked.append(f"{method} {parts.path}".strip())
                with socket.create_connection(("127.0.0.1", parts.port)) as app:
                    if method == "CONNECT":
                        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    else:
                        kept = [each for each in headers if not each.lower().startswith("proxy-")]
                        line = f"{method} {parts.path}?{parts.query} {version}"
                        app.sendall(
                            "\r\n".join([line, *kept, "Connection: close\r\n\r\n"]).encode()
                        )
                    self._pump(app)

    def _is_admitted(self, headers):
        if self.server.account is None:
            return True
        given = [each.split()[-1] for each in headers if each.lower().startswith("proxy-auth")]
        admitted = given == [base64.b64encode(self.server.account.encode()).decode()]
        self.server.refusals += bool(given) and not admitted
        return admitted

    def _refuse(self, status):
        head = f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
        self.wfile.write(head.encode())

    def _pump(self, app):
        other = {app: self.connection, self.connection: app}
        while True:
            for end in select.select(list(other), [], [])[0]:
                if not (data := end.recv(65536)):
                    return
                other[end].sendall(data)
