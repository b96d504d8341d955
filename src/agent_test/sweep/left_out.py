"""Says what a step's checks did not get to see, because the page or a file was too large."""

from collections.abc import Iterator

from agent_test.checks.symptom import Scene


def left_out_of(scene: Scene, route: str) -> Iterator[str]:
    """The sentences name the limit and not the page, so that a report can join them."""
    seen, limits, page = scene.seen, scene.limits, scene.seen.after
    yield from seen.left_out
    read = [len(each.rows) for each in page.contents.lists if each.size > len(each.rows)]
    if (read or page.left_out) and scene.pattern(page.url) == route:
        yield from page.left_out
        yield from (f"sorts and filters were judged on a list's first {n} rows" for n in read)
    if any(each.unread for each in seen.exchanges):
        yield (
            f"a reply of over {limits.response_megabytes:g} MB was not searched for errors "
            "(limits.response_megabytes)"
        )
