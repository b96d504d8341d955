"""Follows what a dev server is building for one tab, so that the app is not blamed for it."""

import time
from collections.abc import Callable

from agent_test.browser import dev_servers
from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.model.observation import Exchange

_CODE = ("document", "frame", "script", "style")


class DevBuilds:
    """Tracks which of a tab's requests are waiting for a dev server to compile."""

    def __init__(self, app_behavior: AppBehavior, key: Callable[[Exchange], str]) -> None:
        self._key = key
        self._app_behavior = app_behavior
        self._sockets = dev_servers.DevSockets()
        self._is_building = False
        self._bundles: dict[str, str] = {}  # by the path of each package that the page has loaded
        self.ended_at = 0.0
        self.outdated = False  # modules that the page loads now do not fit those that it has

    def on_server_message(self, url: str, message: str | bytes) -> bool:
        """Notes a server's socket message. Returns whether it is the dev server's own."""
        self._app_behavior.compiles_on_demand |= dev_servers.compiles_on_demand(url)
        self.outdated |= dev_servers.outdates_modules(message)
        if (building := dev_servers.is_building(url, message)) is not None:
            if self._is_building and not building:
                self.ended_at = time.monotonic()
            self._is_building = building
        return self._sockets.is_of_the_server(url, message)

    def began(self, exchange: Exchange) -> None:
        if not exchange.own:
            return
        app_behavior = self._app_behavior
        app_behavior.compiles_on_demand |= dev_servers.compiles_on_demand(exchange.url)
        if exchange.resource == "document":
            self.outdated, self._bundles = False, {}
        elif exchange.resource == "script" and dev_servers.is_bundled(exchange.url):
            # A page whose socket was still connecting has missed the server's message.
            path, versioned, bundle = exchange.url.partition("?v=")
            self.outdated |= bool(versioned) and self._bundles.setdefault(path, bundle) != bundle
        # Until its first page has come, nothing tells what kind of server this is.
        may_compile = app_behavior.compiles_on_demand or not app_behavior.built
        is_code = exchange.resource in _CODE or "_rsc=" in exchange.url
        exchange.compiling = (
            may_compile and is_code and self._key(exchange) not in app_behavior.built
        )

    def holds_up(self, exchange: Exchange) -> bool:
        return exchange.compiling or (exchange.own and self._is_building)

    def ended(self, exchange: Exchange) -> None:
        """Takes note that a request has ended, or was given up.

        A request gets the time for a compile only once.
        """
        if exchange.compiling and not exchange.failure:
            self._app_behavior.built.add(self._key(exchange))
        exchange.compiling = self.holds_up(exchange) or exchange.began < self.ended_at
        if exchange.resource == "document" and exchange.status == 200:
            self._is_building = (
                False  # the socket that would tell of its end went with the old page
            )

    def give_up(self) -> None:
        self._is_building = False

    def update(self, exchanges: list[Exchange]) -> None:
        for exchange in exchanges:
            exchange.compiling &= self._app_behavior.compiles_on_demand
