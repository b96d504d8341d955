"""Reads a saved sign-in, and carries the cookies that the app replaces over to later runs."""

import contextlib
import hashlib
from pathlib import Path

from agent_test.browser.storage import Storage
from agent_test.config.private import COOKIES, read_private, write_private


def read_saved_sign_in(path: Path, *, as_saved: bool = False) -> Storage:
    """With the newest cookies that earlier runs were given, unless `as_saved`.

    The file may be another tool's and is never changed, so those are kept in the state folder.
    """
    storage = Storage.read(path)
    name = hashlib.sha256(storage.to_json().encode()).hexdigest()
    if not as_saved and (saved := read_private(COOKIES, name)):
        storage.jar.resume(saved)

    def keep() -> None:
        with contextlib.suppress(OSError):  # this run has them in memory all the same
            write_private(COOKIES, name, storage.jar.saved())

    storage.jar.on_change = keep
    return storage
