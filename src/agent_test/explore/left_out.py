"""Says what a step's checks did not get to see, because the page or a file was too large."""

from collections.abc import Iterator

from agent_test.core.observation import Observation
from agent_test.core.settings import Limits


def left_out_of(seen: Observation, limits: Limits) -> Iterator[str]:
    """The sentences name the limit and not the page, so that a report can join them."""
    yield from seen.left_out
    yield from seen.after.left_out
    for listing in seen.after.contents.lists:
        if listing.size > len(listing.rows):
            yield f"sorts and filters were judged on a list's first {len(listing.rows)} rows"
    if any(each.unread for each in seen.exchanges):
        yield (
            f"a reply of over {limits.response_megabytes:g} MB was not searched for errors "
            "(limits.response_megabytes)"
        )
