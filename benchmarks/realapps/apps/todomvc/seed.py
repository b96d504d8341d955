"""Serve the static TodoMVC package. Its todos live in the browser, so there is nothing to seed."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import seedkit


def serve():
    handler = partial(SimpleHTTPRequestHandler, directory=seedkit.HOME / "node_modules/todomvc")
    ThreadingHTTPServer(("127.0.0.1", seedkit.PORT), handler).serve_forever()


seedkit.main(lambda: None, serve)
