"""What belongs to a dev server, as opposed to the app that it serves."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

_TOOL = re.compile(
    r"/(__nextjs\w*[\w-]*|__(nuxt_)?devtools__|__inspect|__vite_ping|__webpack_hmr|__tsd|__reload__"
    r"|__open-[\w-]*editor|webpack-dev-server|browser-sync|livereload(\.js)?|__debug__|_debugbar"
    r"|_debug_toolbar|_profiler|_wdt|_ignition|__better_errors|__web_console|__cypress"
    r"|mini-profiler-resources)(/|\?|$)|/rails/info/|[?&]__debugger__=|\.hot-update\.js(on)?(\?|$)"
    r"|virtual:vue-(devtools|inspector)|/vite-plugin-(vue-devtools|vue-inspector|checker)"
    r"|/@nuxt/devtools/|/static/(debug_toolbar|django-browser-reload)/"
)
_COMPILES_ON_DEMAND = re.compile(
    r"/@vite/client$|/_next/static/(development|webpack)/|/_next/.*(hmr|react-refresh)"
    r"|/__nextjs_|/lazy-compilation-using-"
)
_NEXT_SOCKET = re.compile(r"/_next/([\w-]+-)?hmr$")
_RELOADER_SOCKET = re.compile(r"/(livereload|browser-sync|phoenix/live_reload|__parcel_hmr)(/|$)")
_RELOADER_ORDER = re.compile(
    r'"command":\s*"reload"|"(browser|file):reload"|"assets_change"|"type":\s*"(update|reload)"'
)
# The rest of what Next.js sends is needed: without it, the page's code never runs.
_NEXT_CHANGES = frozenset(
    """building built turbopack-message serverComponentChanges staticParamsChanged reloadPage
    addedPage removedPage middlewareChanges clientChanges serverOnlyChanges""".split()  # noqa: SIM905
)
_WEBPACK_CHANGES = ("invalid", "ok", "warnings", "static-changed", "content-changed")
_BUILD_HASH = re.compile(r"[0-9a-f]{16,32}")


def is_dev_tool(url: str) -> bool:
    """Whether the address is that of a toolbar, an inspector, an overlay or a reloader."""
    parts = urlsplit(url)
    return _TOOL.search(f"{parts.path}?{parts.query}") is not None


def compiles_on_demand(url: str) -> bool:
    """Whether only a server that builds each page when it is first asked for has this address."""
    return _COMPILES_ON_DEMAND.search(urlsplit(url).path) is not None


def is_outdated(status: int, status_text: str, url: str) -> bool:
    """Whether Vite refuses a module because it has bundled the dependencies anew."""
    # HTTP/2 has no status text.
    bundled = not status_text and is_bundled(url)
    return status == 504 and (status_text.startswith("Outdated") or bundled)


def is_bundled(url: str) -> bool:
    """Whether it is a package as Vite has bundled it. Its query names the bundle."""
    return "/node_modules/" in url and "/deps/" in url


def is_hot_reload(url: str, message: str | bytes) -> bool:
    """Whether a message from the server would reload the page or swap its code."""
    if not isinstance(message, str):
        return False
    if _RELOADER_SOCKET.search(urlsplit(url).path):
        return _RELOADER_ORDER.search(message) is not None
    if _NEXT_SOCKET.search(urlsplit(url).path):
        return _kind(message) in _NEXT_CHANGES
    # Vite's socket may have any address, so its messages are known by their whole shape.
    kind = _kind(message)
    if kind == "update":
        return re.search(r'"type":\s*"(js|css)-update"|"updates":\s*\[\]', message) is not None
    return kind in ("full-reload", "bundled-dev-update") or (
        kind == "prune" and set(_parsed(message)) == {"type", "paths"}
    )


def outdates_modules(message: str | bytes) -> bool:
    """Whether Vite says that modules loaded from now on do not fit those that the page has."""
    return _kind(message) == "full-reload" and _parsed(message) == {
        "type": "full-reload",
        "path": "*",
    }


def is_building(url: str, message: str | bytes) -> bool | None:
    """Whether Next.js has begun a build or ended one; None if the message says neither."""
    if not _NEXT_SOCKET.search(urlsplit(url).path):
        return None
    return {"building": True, "built": False}.get(_kind(message))


class DevSockets:
    """Tells a dev server's sockets from the app's. It is shown every message from a server."""

    def __init__(self) -> None:
        # webpack's `{"type": "ok"}` could be any app's, but for the build hash that comes first.
        self._of_webpack: set[str] = set()

    def is_hot_reload(self, url: str, message: str | bytes) -> bool:
        kind = _kind(message)
        if kind == "hash" and _BUILD_HASH.fullmatch(str(_parsed(message).get("data"))):
            self._of_webpack.add(url)
        return (url in self._of_webpack and kind in _WEBPACK_CHANGES) or is_hot_reload(url, message)

    def is_of_the_server(self, url: str, message: str | bytes) -> bool:
        """Whether the message is the dev server's own, and not the app's."""
        path, kind = urlsplit(url).path, _kind(message)
        return bool(
            self.is_hot_reload(url, message)
            or url in self._of_webpack
            or _NEXT_SOCKET.search(path)
            or _RELOADER_SOCKET.search(path)
            or (kind == "error" and set(_parsed(message)) == {"type", "err"})
            or (kind == "custom" and "event" in _parsed(message))
        )


def _kind(message: str | bytes) -> str:
    """Returns a message's type. It reads only the start, since it is run on every message."""
    found = isinstance(message, str) and re.match(r'\{\s*"(?:type|action)":\s*"([\w-]+)"', message)
    return found[1] if found else ""


def _parsed(message: str | bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(message))
    except (ValueError, RecursionError):
        return {}
