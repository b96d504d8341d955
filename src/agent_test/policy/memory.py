"""What a run has learned of an app's requests. Every browser of the run shares it."""

from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urlsplit

from agent_test.model.patterns import fold_ids, is_id, query_of, route_path
from agent_test.model.traffic import Acted


@dataclass
class Memory:
    reads: set[str] = field(default_factory=set)  # the kinds that page loads send
    acted: dict[str, Acted] = field(default_factory=dict)  # GETs that may have, by their kind


@lru_cache(maxsize=8192)
def kind_of(url: str) -> str:
    """The same for the GETs that differ only in the record that they name."""
    query = sorted({f"{key}={'' if is_id(value) else value}" for key, value in query_of(url)})
    return f"{urlsplit(url).netloc}{fold_ids(route_path(url)).rstrip('/')}?{'&'.join(query)}"
