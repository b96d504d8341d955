"""Tells a password, key or token from other values: by its name, its place and its shape."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from agent_test.model.text import split_words

_PASSWORD_NAME = re.compile(
    r"(passw(or)?[dt]|pwd|passphrase|passcode|kennwort|motdepasse|contrase[nñ]a|senha"
    r"|wachtwoord)\d?$|^(user|login)?(pass|pw|psw|mdp)$"
)
_TOKEN_NAME = re.compile(
    r"(token|secret|signature|credential|jwt|sess(ion)?id|samlresponse|authorization|[cx]srf"
    r"|(api|access|secret|private|auth|license|app|subscription|session)key)\d?$|^(otp|totp|sig)$"
)
_PAGING_NAME = re.compile("page|next|continuation|cursor")
_MAYBE_SECRET_NAMES = frozenset({"key", "code", "auth", "session", "sid"})
_SESSION_NAME = re.compile(r"\b(session|sess|sid|auth|bearer|ticket|remember( me)?)$")
_SIGN_IN_NAME = re.compile(r"auth(?!or\b|ors\b)|token|session|credential|secret|oidc|msal|login")
_ID_NAME = re.compile(r"\b(u?u?ids?|guid|slug|hash|sha|version|sub|etag)$")
_PLAIN_HEADER = re.compile(
    r"accept|user-agent|referer|origin|sec-|content-|if-|next-|trace|sentry-|baggage|cache-"
)

_SCHEME = re.compile(r"^(bearer|basic|token|jwt|api-?key) +", re.IGNORECASE)
_TOKEN_SHAPE = re.compile(r"(?!/|\w+://)[\w.~+/=|:$!*#-]{8,4096}", re.ASCII)
_RUN = re.compile(r"[A-Za-z0-9]{6,}")
# A UUID, an ObjectId, a ULID, a cuid, or one with a prefix as Stripe's have.
_RECORD_ID = re.compile(
    r"(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})|[\da-f]{24}|[\dA-Z]{26}|c[\da-z]{24}"
    r"|[a-z]{2,8}_[^\W_]{10,26}"
)
_LONGEST_ID = 30  # of any other kind
# What an address does with the token that follows.
_GRANTS = re.compile(
    r"\b(s|shared?|sharing|invite|invitation|join|reset|recover|recovery|token|verify"
    r"|verification|confirm|confirmation|activate|activation|magic|unsubscribe|webhook|hook"
    r"|secret|key|apikey|auth|login|signin|sso|signed|session|feed|ical|teilen|freigabe"
    r"|einladung|partage|compartir|convite)(?P<plural>s?)\b"
)
_ASSET = re.compile(r"\.([cm]?[jt]sx?|css|map|vue|png|jpe?g|gif|svg|webp|avif|woff2?|wasm|html)$")
_MAX_LEVELS = 12


class FoundSecret(NamedTuple):
    """A value in a cookie, header or stored item that looks like a secret."""

    value: str
    is_sure: bool  # if not, it may as well be the id of a record


def names_secret(name: str, value: str) -> bool:
    """Whether a parameter, field or header of this name and value holds a secret."""
    name = _words(name).replace(" ", "")
    if name in _MAYBE_SECRET_NAMES:
        mixed = re.search(r"\d", value) and re.search("[a-z]", value)
        return len(value) >= 20 or bool(mixed and len(value) >= 6)
    is_named = _PASSWORD_NAME.search(name) or _TOKEN_NAME.search(name)
    return bool(is_named) and not _PAGING_NAME.search(name)


def looks_random(value: str) -> bool:
    """Whether the value mixes letters with digits or is very long, unlike words and dates."""
    runs = _RUN.findall(value)
    return any(len(run) >= 20 or not (run.isalpha() or run.isdigit()) for run in runs)


def is_path_token(before: Sequence[str], segment: str) -> bool:
    """Whether a path segment is a token that grants access, as in `/share/…`, and not an id."""
    if len(segment) < 16 or not looks_random(segment) or _ASSET.search(segment):
        return False
    if len(re.findall(r"(?:^|[-_])[a-z]{3,}(?=[-_])", segment)) > 1:  # a slug
        return False
    # A user's id may stand between, as in `/reset/Mg/…`.
    near = before[-2:] if before and not before[-1].islower() else before[-1:]
    if grant := _GRANTS.search(_words(" ".join(near))):
        return not (grant["plural"] and _RECORD_ID.fullmatch(segment))
    in_collection = bool(before) and before[-1].endswith("s")
    is_mixed = all(re.search(kind, segment) for kind in ("[a-z]", "[A-Z]", r"\d"))
    is_long = len(segment) >= 32 and any(len(run) >= 16 for run in _RUN.findall(segment))
    return is_long and is_mixed and not in_collection and not _is_encoded_text(segment)


def secrets_in_header(name: str, value: str) -> Iterator[FoundSecret]:
    """Yields the secrets in a request header. `name` is in lower case."""
    if name == "cookie":
        for cookie in value.split(";"):
            key, _, content = cookie.strip().partition("=")
            yield from secrets_in(key, content)
    elif not _PLAIN_HEADER.match(name):
        yield from secrets_in(name, value)


@lru_cache(maxsize=1024)  # most requests bring the same ones again
def secrets_in(name: str, value: str) -> tuple[FoundSecret, ...]:
    """Returns the secrets in a cookie, a header or a stored item, whose value may be JSON."""
    return tuple(_in_data(name, unquote(value), suspect=True, level=0))


def _in_data(name: str, data: Any, *, suspect: bool, level: int) -> Iterator[FoundSecret]:
    """Searches nested JSON. Where `suspect`, any random value counts, whatever its name."""
    if isinstance(data, str):
        try:
            data = json.loads(data) if data.startswith(("{", "[", '"')) else data
        except (ValueError, RecursionError):
            return
    if isinstance(data, str):
        yield from _in_text(name, _SCHEME.sub("", data), suspect=suspect)
    elif isinstance(data, dict | list) and level < _MAX_LEVELS:
        suspect = (suspect and level > 0) or bool(_SIGN_IN_NAME.search(_words(name)))
        for key, item in _members(name, data):
            yield from _in_data(key, item, suspect=suspect, level=level + 1)


def _members(name: str, data: dict[str, Any] | list[Any]) -> list[tuple[str, Any]]:
    if isinstance(data, list):
        return [(name, item) for item in data]
    # A record such as {"key": "token", "value": …} holds its own name.
    own = next((data[key] for key in ("k", "key", "name", "id") if key in data), None)
    label = own if isinstance(own, str) else name
    return [(label if key in ("v", "value") else key, item) for key, item in data.items()]


def _in_text(name: str, value: str, *, suspect: bool) -> Iterator[FoundSecret]:
    if not _TOKEN_SHAPE.fullmatch(value):
        return
    words, is_random = _words(name), looks_random(value)
    if names_secret(name, ""):
        if not is_random and re.fullmatch(r"[A-Za-z][a-z]*|[\d.:TZ-]+", value):
            return
        yield FoundSecret(value, is_sure=True)
    elif is_random and _SESSION_NAME.search(words):
        yield FoundSecret(value, is_sure=True)
    elif is_random and suspect and len(value) >= 16 and not _ID_NAME.search(words):
        yield _by_shape(value)
    else:
        return
    # A signed cookie is `s:id.signature`, and the server may repeat only the id.
    parts = re.split("[.|:]", value)
    yield from (_by_shape(p) for p in parts if 16 <= len(p) < len(value) and looks_random(p))


def _by_shape(value: str) -> FoundSecret:
    is_long = any(len(run) >= 16 for run in _RUN.findall(value))
    may_be_id = _RECORD_ID.fullmatch(value) or (len(value) <= _LONGEST_ID and value.isalnum())
    return FoundSecret(value, is_sure=is_long and not may_be_id)


def _is_encoded_text(segment: str) -> bool:
    """Whether the segment is text in base64, as GraphQL's global ids are (`Order:7`)."""
    try:
        text = base64.urlsafe_b64decode(unquote(segment) + "==").decode("ascii")
    except ValueError:
        return False
    return text.isprintable()


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return " ".join(split_words(re.sub("%5[BbDd]", " ", name)))
