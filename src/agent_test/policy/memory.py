"""What a run has learned of an app's requests. Every browser of the run shares it."""

from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urlsplit

from agent_test.model.patterns import fold_ids, is_id, query_of, route_path
from agent_test.model.traffic import SuspectGet
from agent_test.policy.url_parts import names_form_token


@dataclass
class RequestMemory:
    """The kinds of request that are known to read, and the GETs that seem to have written."""

    reads: set[str] = field(default_factory=set)  # the kinds that page loads send
    acted: dict[str, SuspectGet] = field(default_factory=dict)  # GETs that may have written


def kind_of_request(method: str, url: str, operation: str | None) -> str:
    """As `kind_of`, for any method."""
    return kind_of(url) if method == "GET" else f"{method} {kind_of(url)} {operation or ''}"


@lru_cache(maxsize=8192)
def kind_of(url: str) -> str:
    """Returns a key that is the same for GETs which differ only in their ids and tokens."""
    query = sorted(
        {
            f"{key}={'' if is_id(value) or names_form_token(key) else value}"
            for key, value in query_of(url)
        }
    )
    return f"{urlsplit(url).netloc}{fold_ids(route_path(url)).rstrip('/')}?{'&'.join(query)}"
