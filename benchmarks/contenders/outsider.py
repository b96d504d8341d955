"""What the contenders that do not use our engine share. Each is a process with one `Task`.

They have no write protection, so their browser can reach the app's port and nothing else.
"""

import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from contenders.scoring import folded

WINDOW = {"width": 1280, "height": 800}  # that of our own run
CONTROLS = (
    "a[href], button, input:not([type=hidden]), select, textarea, summary, "
    "[role=button], [role=tab], [role=menuitem], [role=option]"
)
NAME_OF = """(control) => control.tagName + ' ' + (
  control.getAttribute('aria-label') || control.name || control.textContent.trim().slice(0, 60) ||
  control.id || control.getAttribute('href'))"""


@dataclass
class Task:
    url: str
    seconds: float
    cookies: list[dict[str, str]]
    browser: str
    modules: str
    folder: str
    began: float = field(default_factory=time.monotonic)
    used: set[tuple[str, str]] = field(default_factory=set)
    seen: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def given(cls) -> "Task":
        return cls(**json.loads(Path(sys.argv[1]).read_bytes()))

    @property
    def left(self) -> float:
        return self.began + self.seconds - time.monotonic()

    @property
    def browser_flags(self) -> list[str]:
        app = urlsplit(self.url).netloc
        return [
            f"--host-resolver-rules=MAP {app} {app}, MAP * ~NOTFOUND",
            "--no-proxy-server",
            "--disable-quic",
            "--disable-background-networking",
        ]

    def owns(self, url: str) -> bool:
        return urlsplit(url).netloc == urlsplit(self.url).netloc

    def key(self, url: str, name: str) -> tuple[str, str]:
        return folded(urlsplit(url).path), folded(name)

    def use(self, url: str, name: str, *, repeats_count: bool = False) -> None:
        if (key := self.key(url, name)) not in self.used or repeats_count:
            self.used.add(key)
            print(json.dumps({"control": key}), flush=True)

    def report(self, url: str, text: str) -> None:
        if (url, text) not in self.seen:
            self.seen.add((url, text))
            print(json.dumps({"url": url, "text": text}), flush=True)
