"""The files through which `next` and `submit` talk to a run's background engine.

They lie in the user's state folder, where no one else can read them, and work on any system.
"""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_test.config import private
from agent_test.config.files import writing

# Written by `next`.
ORDER = "order"  # the flags that the engine starts with
KEPT = "kept"  # the flags that the next engine will start from
ENGINE = "engine"  # its process
ASKED = "asked"  # when the host last called, and from which conversation
STOP = "stop"
TAKEN = "taken"  # followed by a job's id
RETURNED = "returned"  # likewise
# Written by `submit`.
INBOX = "inbox"  # followed by a job's id and a ticket
# Written by the engine.
VERDICT = "verdict"  # followed by that ticket
BOARD = "board"  # the open jobs and the latest notices
OUTCOME = "outcome"  # its last word


class HostMailbox:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._kind = f"desk-{hashlib.sha256(bytes(out)).hexdigest()[:16]}"
        self._folder = private.state_folder() / self._kind
        self.log = self._folder / "engine.log"

    def read(self, *name: str) -> dict[str, Any] | None:
        return private.read_private(self._kind, ".".join(name))

    def write(self, value: dict[str, Any], *name: str) -> None:
        with writing(self._folder):
            private.write_private(self._kind, ".".join(name), value)

    def remove(self, *name: str) -> None:
        private.remove_private(self._kind, ".".join(name))

    def names(self, *start: str) -> list[str]:
        """The last part of each name that begins so."""
        prefix = ".".join([*start, ""])
        names = sorted(private.names_in(self._kind))
        return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

    def clear(self) -> None:
        """Removes all that belongs to an engine that has ended."""
        for name in private.names_in(self._kind):
            if name not in (KEPT, ASKED):
                self.remove(name)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Keeps two calls of `next` from starting two engines, or taking the same job."""
        import filelock  # slow to import, and `submit` needs none

        with writing(self._folder):
            private.state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
        with filelock.FileLock(self._folder / "turn.lock"):
            yield
