"""Serve the Harbourline API on 127.0.0.1."""

import argparse
import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import api  # noqa: F401  (importing it fills the table of operations)
import seed
from routing import Refusal, document, match, read_body, read_params

TOKEN = "demo-token-1234"
FAULTS = [f"F{n:02}" for n in range(1, 21)]
JSON = "application/json"
MOST_BYTES = 1_000_000


def error(status, message, headers=None):
    body = json.dumps({"error": {"status": status, "message": message}}).encode()
    return status, body, {"Content-Type": JSON, **(headers or {})}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"
    disable_nagle_algorithm = True
    timeout = 120

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def version_string(self):
        return "Harbourline"

    def log_message(self, *args):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def send_error(self, code, message=None, explain=None):
        self.close_connection = True
        self.reply(*error(int(code) if code < 500 else 400, "The request could not be read"))

    def serve(self):
        try:
            result = self.answer()
        except Refusal as refusal:
            result = error(refusal.status, refusal.message, refusal.headers)
        except OSError:
            raise
        except Exception:
            result = error(500, "Internal server error")
        self.reply(*result)

    def take(self, count, base, so_far=0):
        if not re.fullmatch("[0-9]{1,18}" if base == 10 else "[0-9a-fA-F]{1,16}", count):
            raise Refusal(400, "The length of the body is not valid")
        if so_far + int(count, base) > MOST_BYTES:
            raise Refusal(413, "The body is too large")
        return self.rfile.read(int(count, base))

    def receive(self):
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.take(self.headers.get("Content-Length", "0").strip(), 10)
        raw = b""
        while True:
            count = self.rfile.readline(200).decode("latin-1").split(";")[0].strip()
            if not (chunk := self.take(count, 16, len(raw))):
                break
            raw += chunk
            self.rfile.readline(2)
        while self.rfile.readline(1000).strip():
            pass
        return raw

    def answer(self):
        try:
            raw = self.receive()
        except Refusal:
            self.close_connection = True
            raise
        path, _, query_text = self.path.partition("?")
        method = "GET" if self.command == "HEAD" else self.command
        if path == "/openapi.json":
            if method != "GET":
                raise Refusal(405, "This method is not allowed here", {"Allow": "GET, HEAD"})
            return 200, self.server.schema, {"Content-Type": JSON}
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or token.strip() != TOKEN:
            raise Refusal(401, "A valid bearer token is needed", {"WWW-Authenticate": "Bearer"})
        entry, segments = match(method, path)
        params = read_params(entry, segments, query_text)
        body = read_body(entry, self.headers.get_content_type(), raw) if entry.body else None
        call = SimpleNamespace(
            p=params, body=body, db=self.server.db, headers={}, on=self.server.faults.__contains__
        )
        with self.server.data_lock:
            result = entry.handler(call)
            if entry.status == 204:
                return 204, b"", {}
            if entry.media == JSON:
                result = json.dumps(result, ensure_ascii=False)
        media = JSON if entry.media == JSON else f"{entry.media}; charset=utf-8"
        return entry.status, result.encode(), {"Content-Type": media, **call.headers}

    def reply(self, status, body, headers):
        if self.server.log:
            target = self.path if self.command else "-"
            with self.server.log_lock:
                self.server.log.write(f"{self.command or '-'} {target} {status}\n")
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if status != 204:
            self.send_header("Content-Length", str(len(body)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        if body and self.command != "HEAD":
            self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port, faults, log):
        super().__init__(("127.0.0.1", port), Handler)
        self.faults, self.log, self.db = set(faults), log, seed.build()
        self.data_lock, self.log_lock = threading.Lock(), threading.Lock()
        self.schema = json.dumps(document(), indent=1).encode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--log", metavar="FILE", help="add one line per request to this file")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--sound", action="store_true", help="serve with no fault")
    mode.add_argument("--only", metavar="ID", choices=FAULTS, help="turn on one fault alone")
    args = parser.parse_args()
    faults = [] if args.sound else [args.only] if args.only else FAULTS
    with contextlib.ExitStack() as stack:
        log = None
        if args.log:
            log = stack.enter_context(Path(args.log).open("a", buffering=1, encoding="utf-8"))
        server = stack.enter_context(Server(args.port, faults, log))
        print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
