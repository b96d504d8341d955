"""An Electron app: its command, and the address under which its local pages are known."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from agent_test.model.errors import BadInput
from agent_test.model.urls import origin_of

ALIAS = "http://electron.localhost"
_WEB_SCHEME = re.compile(r"(https?|wss?|about|blob|data|chrome[\w-]*|devtools):")


@dataclass(frozen=True)
class ElectronCommand:
    """The program and arguments that start an Electron app."""

    executable: Path
    args: tuple[str, ...] = ()


def parse_electron_command(command: str) -> ElectronCommand:
    """Parses `--electron`: an existing path, spaces and all, or else a program and arguments."""
    try:
        words = [command] if os.path.exists(command) else _words(command)  # noqa: PTH110
    except ValueError:
        raise BadInput("--electron: a quote is not closed.") from None
    if not words:
        raise BadInput("--electron needs the app's executable.")
    program = Path(shutil.which(words[0]) or words[0]).expanduser().absolute()
    return ElectronCommand(program, tuple(words[1:]))


def _words(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def root_of(url: str) -> str | None:
    """Returns the URL prefix that ALIAS stands for, given the first window's URL.

    It is None if that window shows a web page.
    """
    if url.startswith("file:"):
        return re.split("[?#]", url)[0].rpartition("/")[0]
    return None if _WEB_SCHEME.match(url) else origin_of(url) or None


@dataclass
class UrlAliases:
    """Shows `file:` and `app:` pages as ALIAS, so that routes and ids hold on any machine."""

    roots: set[str] = field(default_factory=set)  # an AppImage has another at each start

    def shown(self, text: str) -> str:
        """Replaces the app's local URL prefixes in `text` with ALIAS."""
        for root in self.roots:
            text = text.replace(f"{root}/", f"{ALIAS}/")
        return text

    def for_firewall(self, url: str) -> str:
        """Returns the URL that the firewall judges. Other local URLs count as another site's."""
        url = self.shown(url)
        if not self.roots or _WEB_SCHEME.match(url):
            return url
        return re.sub(r"^[\w+.-]+://([^/]*)", r"http://\1.local.invalid", url).replace(
            "//.", "//", 1
        )
