"""Git Bash passes `/orders` on as `C:/Program Files/Git/orders`. A route is given back as typed."""

import itertools
import os
import re
import shutil

_BEFORE_A_ROUTE = ("--route", "open")
_ON_A_DRIVE = re.compile(r"(--route=)?([A-Z]):(/.*)")


def as_typed(words: list[str]) -> list[str]:
    if "MSYSTEM" not in os.environ:
        return words
    return [_restored(word, before) for before, word in itertools.pairwise(["", *words])]


def _restored(word: str, before: str) -> str:
    found = _ON_A_DRIVE.fullmatch(word)
    if not (found and (found[1] or before in _BEFORE_A_ROUTE)):
        return word
    flag, drive, rest = found.groups("")
    # What the shell calls `/` is the folder that holds usr/bin/cygpath.
    root = (shutil.which("cygpath") or "").replace("\\", "/").rpartition("usr/bin/")[0]
    path = f"{drive}:{rest}"
    if root and path.lower().startswith(root.lower()):
        return f"{flag}/{path[len(root) :]}"
    return f"{flag}/{drive.lower()}{rest.rstrip('/')}"  # it takes `/a/b` for `A:/b`
