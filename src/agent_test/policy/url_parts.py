"""A request's URL, taken apart once."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

_ID = re.compile(
    r"\d+|[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|(?=.*\d)[\da-fA-F]{8,}"
    r"|(?=(.*\d){2})[A-Za-z\d]{16,}|[a-z]{2,8}_(?=.*\d)[A-Za-z\d]{8,}|[A-Z]{1,6}-?\d[\d-]*"
)
_ANTI_FORGERY = re.compile(
    r"[cx]srf|nonce|sesskey|authenticity|verificationtoken|request_?token|form_?(key|hash|token)"
    r"|^_+token$|securitytoken|^(?!(access|page|user|auth|id|next)_)\w+_\w+_token$|^[\da-f]{32}$",
    re.I,
)


@dataclass(frozen=True)
class UrlParts:
    """The parts of a URL, with its path segments and query decoded."""

    scheme: str
    host: str
    path: str
    segments: tuple[str, ...]  # decoded, without empty ones or `;jsessionid=` tails
    query: tuple[tuple[str, str], ...]
    fragment: str

    @property
    def last(self) -> str:
        return self.segments[-1] if self.segments else ""

    def parameter(self, name: str) -> str | None:
        return next((value for key, value in self.query if key == name), None)


def parse_target(url: str) -> UrlParts:
    parts = urlsplit(url)
    segments = (segment.partition(";")[0] for segment in unquote(parts.path).split("/"))
    return UrlParts(
        scheme=parts.scheme,
        host=parts.hostname or "",
        path=parts.path or "/",
        segments=tuple(filter(None, segments)),
        query=tuple(parse_qsl(parts.query, keep_blank_values=True)),
        fragment=parts.fragment,
    )


def names_form_token(key: str) -> bool:
    """Whether a parameter holds an anti-forgery token."""
    return _ANTI_FORGERY.search(key) is not None


def may_be_id(segment: str) -> bool:
    """Whether a path segment may be a record's key. Routes are folded by other shapes."""
    return len(segment) <= 128 and _ID.fullmatch(segment) is not None
