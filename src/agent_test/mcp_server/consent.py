"""What a tool may do beyond reading a local app. Only the user's flags or answers allow it."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from agent_test.config.config import CONFIG_NAME, Config
from agent_test.engine import permitted_hosts
from agent_test.mcp_server.asking import ask, can_ask, checkbox
from agent_test.mcp_server.options import McpOptions
from agent_test.model.errors import BadInput
from agent_test.model.urls import host_of, is_local, origin_of, parse_start_url


class Consent:
    """Turns what a tool call wants into a command's flags, or raises BadInput."""

    def __init__(self, options: McpOptions) -> None:
        self._options = options
        self._readable: set[str] = set()  # the hosts that the user has allowed in an answer
        self.start = options.app.start  # or the command that they have chosen in one

    def usual_flags(self) -> dict[str, Any]:
        """Those of the server that every command gets. They allow no write."""
        options = self._options
        app = options.app.values() | {"start": self.start, "sandbox": False}
        if options.app.sandbox:
            app["database"] = None  # it names what is to be copied
        return options.sign_in.values() | options.network.values() | app

    def standing_writes(self) -> dict[str, Any]:
        """The flags for writing, if the server was started with one."""
        if (app := self._options.app).sandbox:
            return {"sandbox": True, "database": app.database}
        return {"safe_to_mutate": True} if self._options.safe_to_mutate else {}

    async def flags_for(
        self, urls: Iterable[str], config: Config, *, writes: str = ""
    ) -> dict[str, Any]:
        """The flags to open these addresses. `writes` says what would change data, if anything."""
        urls = list(dict.fromkeys(origin_of(parse_start_url(url)) for url in urls))
        flags = self.usual_flags()
        # A run would use the config's command by itself, and stop the app before its replay.
        if not self.start and config.path and config.path.parent == Path.cwd():
            flags["start"] = config.start
        if urls and not any(is_local(host_of(url)) for url in urls):
            flags["start"] = None
        for url in urls:
            await self._allow_reading(host_of(url), config)
        if writes:
            flags |= await self._allow_writing(urls, writes, config)
        checks = permitted_hosts.for_writing if writes else permitted_hosts.for_reading
        try:
            for url in urls:
                checks(config, False)(url)
        except BadInput:
            flags["allow_host"] = True
        return flags

    def _is_named(self, host: str, config: Config) -> bool:
        """A name such as staging.example.com is not enough: the sign-in would be sent there."""
        patterns = (*(self._options.allow_host or ()), *config.allow_hosts)
        names = (host_of(each if "//" in each else f"//{each}") for each in patterns)
        return is_local(host) or any(fnmatchcase(host, name) for name in names)

    async def _allow_reading(self, host: str, config: Config) -> None:
        is_configured = config.env == "any" or (config.url and _is_testable(host, config))
        if self._is_named(host, config) or is_configured or host in self._readable:
            return
        await _confirm(
            f"agent-test is asked to test {host}, which is not this machine. It would send "
            "requests there, and sign in with your test account if it has one. Allow it only if "
            "you are entitled to test that host.",
            f"Test {host}",
            f"{host} is not a local host",
            f"--allow-host {host}, or list it under allow_hosts in {CONFIG_NAME}",
        )
        self._readable.add(host)

    async def _allow_writing(self, urls: list[str], what: str, config: Config) -> dict[str, Any]:
        """An answer holds for one call."""
        unnamed = [host for host in map(host_of, urls) if not self._is_named(host, config)]
        if (standing := self.standing_writes()) and not unnamed:
            return standing
        await _confirm(
            f"{what} would create, change and delete data in {', '.join(urls) or Path.cwd().name}. "
            "Allow it on test data only.",
            "Change data",
            f"{what} would change data",
            "--safe-to-mutate or --sandbox" + "".join(f", and --allow-host {h}" for h in unnamed),
        )
        return standing or {"safe_to_mutate": True}


def _is_testable(host: str, config: Config) -> bool:
    """Whether it is the config's own app, and a run at a terminal would need no flag for it."""
    url = parse_start_url(config.url or "")
    try:
        permitted_hosts.for_reading(config, False)(url)
    except BadInput:
        return False
    return host == host_of(url)


async def _confirm(question: str, label: str, cause: str, flags: str) -> None:
    answer = await ask(question, {"allow": checkbox(label)})
    if not (answer and answer.get("allow") is True):
        why = "the user has not allowed it" if can_ask() else "this client cannot ask the user"
        raise BadInput(
            f"{cause}, and {why}. Nothing was started. Only the user can allow it: they start the "
            f"server with {flags}."
        )
