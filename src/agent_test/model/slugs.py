"""A route's name on disk: short, portable, and unlike any other file of the run."""

import hashlib
import re
import unicodedata
from collections.abc import Container
from urllib.parse import unquote

MAX_LENGTH = 60

_SHAPE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul"} | {
    f"{port}{digit}" for port in ("com", "lpt") for digit in range(10)
}
_RESERVED = _WINDOWS_DEVICES | {"findings", "final-report"}


def slug_for(route: str, taken: Container[str] = ()) -> str:
    """Returns a unique file name for the route.

    `taken` holds the slugs in use, in lower case, as many disks ignore case.
    """
    text = unicodedata.normalize("NFKD", unquote(route))
    segments = (re.sub(r"[^A-Za-z0-9_-]+", "-", _unaccented(part)) for part in text.split("/"))
    readable = "_".join(filter(None, (segment.strip("-_") for segment in segments)))
    if not readable:
        readable = "root" if text.strip("/#!") == "" else "page"
    # Without a digest, routes in other scripts would be told apart only by their order.
    lost_letters = any(char.isalnum() and not char.isascii() for char in text)
    slug, attempt = readable, 0
    while not is_usable(slug, taken) or (lost_letters and attempt == 0):
        digest = hashlib.sha256(f"{attempt}:{route}".encode(errors="replace")).hexdigest()[:6]
        slug, attempt = f"{readable[: MAX_LENGTH - 7]}-{digest}", attempt + 1
    return slug


def is_usable(slug: str, taken: Container[str] = ()) -> bool:
    folded = slug.lower()
    return (
        len(slug) <= MAX_LENGTH
        and _SHAPE.fullmatch(slug) is not None
        and folded not in _RESERVED
        and not folded.endswith("-bugs")
        and folded not in taken
    )


def _unaccented(text: str) -> str:
    return "".join(char for char in text if not unicodedata.combining(char))
