"""The path that an app lives under, such as `/admin/`."""

from agent_test.engine.exclusions import exclusion
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path, segments_of
from agent_test.model.urls import origin_of


def base_path(start_url: str, home: Snapshot) -> str:
    """The deepest folder of the start URL that holds most of its page's links.

    `/admin/` is a base, as its links stay under it. `/dashboard/` is only a page, as they do not.
    """
    hrefs = [control.href for control in home.controls if control.href] + [*home.hidden_links]
    own = [href for href in hrefs if origin_of(href) == origin_of(home.url) and not exclusion(href)]
    links = {segments_of(_document(href)) for href in (*own, home.url)}
    path = _document(start_url)
    segments = segments_of(path)
    for length in range(len(segments), 0, -1):
        prefix = segments[:length]
        inside = [link for link in links if link[:length] == prefix]
        # A root link is the way out of a mounted app ("View site"), and no sign against one.
        outside = {link[:length] for link in links if link and link[:length] != prefix}
        is_folder = length < len(segments) or path.endswith("/") or "#" in home.url
        if segments_of(_document(home.url))[:length] != prefix:
            continue
        if (is_folder and len(inside) > 2 * len(outside)) or len(inside) > max(2, 3 * len(outside)):
            return (
                "/" + "/".join(segments_of(route_path(start_url).partition("#")[0])[:length]) + "/"
            )
    return "/"


def _document(url: str) -> str:
    return fold_ids(route_path(url).partition("#")[0])
