"""Folds addresses of any depth into one route: the paths of files, and the anchors of a page."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, product

from agent_test.model.patterns import (
    REST,
    Segments,
    is_id,
    is_open,
    path_part,
    route_path,
    segments_of,
)
from agent_test.routes.keys import is_punctuated
from agent_test.routes.members import Members
from agent_test.routes.outlines import Likeness, Load, are_anchors_in
from agent_test.sweep.links import FoundLink

_DEPTHS, _PER_DEPTH = 3, 3  # to compare
_LEAST_ANCHORS = 8


def start_of_data(key: Segments, members: Members) -> Segments | None:
    """What comes before the records at the key's end, or before a path of any depth."""
    keys = members.keys
    for at in range(members.base_length + 1, len(key)) if path_part(key) == key else ():
        if keys.has_rest(key[:at]) or (
            not is_open(key[at - 1]) and all(map(keys.is_data, key[at:]))
        ):
            return key[:at]
    return None


async def fold_depths(prefix: Segments, members: Members, load: Load) -> None:
    """Folds `/files/a` and `/files/b/c` into `/files/:path*`, if one template shows both."""
    keys = [key for key in members.below(prefix) if path_part(key) == key]
    if (whole := (*prefix, REST)) in members.by_key:
        for key in keys:
            if key != whole and key in members.by_key and not members.by_key[key].in_navigation:
                found, _ = await members.compare(key, whole, load)
                if found is Likeness.TEMPLATE:
                    members.keys.data.update(key[len(prefix) :])
        return
    paths = [key for key in keys if all(map(members.keys.is_data, key[len(prefix) :]))]
    # Nothing fixed lies below a path of any depth.
    if 2 * len(paths) <= len(keys) or any(members.by_key[key].in_navigation for key in keys):
        return
    if found := await _likeness_across_depths(paths, members, load):
        members.doubt(paths if found is Likeness.BARE else ())
        members.keys.fold_rest(prefix)
        members.key_again(keys)


async def _likeness_across_depths(paths: list[Segments], members: Members, load: Load) -> Likeness:
    by_depth = defaultdict(list)
    for key in paths:
        by_depth[len(key)].append(key)
    depths = [by_depth[depth][:_PER_DEPTH] for depth in sorted(by_depth)[:_DEPTHS]]
    for pair in (each for two in combinations(depths, 2) for each in product(*two)):
        ends = [segments_of(route_path(members.by_key[key].urls[0]))[-1] for key in pair]
        if is_id(ends[1]):
            continue  # as the day is in `/calendar/2024/5/3`
        found, pages = await members.compare(pair[0], pair[1], load)
        are_files = all(map(is_punctuated, ends))
        if found is Likeness.TEMPLATE or (found and (are_files or len(depths) > 2)):
            return found
        if are_files and not pages:
            return Likeness.BARE
    return Likeness.DIFFERENT


async def fold_anchors(links: Iterable[FoundLink], members: Members, load: Load) -> None:
    """Folds a page's many `#/…` links, if each only unfolds a part of that same page."""
    by_page: defaultdict[str, dict[Segments, str]] = defaultdict(dict)
    for link in links:
        page, is_hash, _ = link.url.partition("#/")
        if is_hash and page == link.source and not link.in_navigation:
            by_page[page][members.keys.key(link.url)] = link.url
    for page, urls in by_page.items():
        if len(urls) < _LEAST_ANCHORS:
            continue
        middle, *_, last = list(urls.values())[len(urls) // 2 :]
        whole, *opened = [await members.outlines.load(url, load) for url in (page, middle, last)]
        if whole and all(opened) and are_anchors_in(whole, [each for each in opened if each]):
            key = members.keys.key(last)
            prefix = key[: next(at for at, each in enumerate(key) if "#" in each) + 1]
            members.keys.fold_rest(prefix)
            members.key_again(members.below(prefix))
