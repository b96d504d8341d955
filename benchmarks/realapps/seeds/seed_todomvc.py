"""Serve the static TodoMVC package. Its todos live in the browser, so there is nothing to seed."""

import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

handler = partial(
    SimpleHTTPRequestHandler, directory=Path(os.environ["APP_HOME"], "node_modules/todomvc")
)
Path(".seeded").touch()
ThreadingHTTPServer(("127.0.0.1", int(os.environ["APP_PORT"])), handler).serve_forever()
