"""The files through which a host's calls and `submit` talk to a run's background process.

They lie in the user's state folder, where no one else can read them, and work on any system.
"""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_test.config import private
from agent_test.config.files import writing

# The names of the files. Written by a host's call:
START_FLAGS = "order"  # the flags that the background process was started with
KEPT_FLAGS = "kept"  # the flags that the next one will start from
PROCESS = "engine"  # its id and its start time
LAST_CALL = "asked"  # when the host last called, and from which conversation
STOP = "stop"
ISSUED = "taken"  # followed by a job's id: the host has been given that job
RECALLED = "returned"  # likewise: the job is to be issued again
# Written by `submit`:
INBOX = "inbox"  # followed by a job's id and a ticket: that job's result
# Written by the background process:
VERDICT = "verdict"  # followed by that ticket: whether the result is accepted
OPEN_JOBS = "board"  # with the latest notices
OUTCOME = "outcome"  # the last reply


class HostMailbox:
    """The files of the run in the folder `out`. Each holds one JSON object."""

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
        """Removes all that belongs to a background process that has ended."""
        for name in private.names_in(self._kind):
            if name not in (KEPT_FLAGS, LAST_CALL):
                self.remove(name)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps two calls from starting two processes, or from being issued the same job."""
        import filelock  # slow to import, and `submit` needs none

        with writing(self._folder):
            private.state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
        with filelock.FileLock(self._folder / "turn.lock"):
            yield
