"""Finds two routes that are one page, as `/posts` and `/posts?type=post` may be."""

import re
from collections.abc import Iterable, Iterator

from agent_test.model.patterns import Segments, is_open, path_part
from agent_test.routes.outlines import Outline

_FOLDERS_OWN = re.compile(r"(index|default)(\.\w+)?", re.IGNORECASE)


def twins_of(key: Segments, keys: Iterable[Segments]) -> Iterator[Segments]:
    """The keys that say no more than this one does by default, or the other way round."""
    shorter = set(_shortened(key))
    return (each for each in keys if each in shorter or key in _shortened(each))


def are_one_page(keys: tuple[Segments, Segments], one: Outline, other: Outline) -> bool:
    """Any page may be the fallback for a path below it, so there it has to be a detailed one."""
    short, long = sorted(map(path_part, keys), key=len)
    is_named = short == long or _FOLDERS_OWN.fullmatch(long[-1])
    return (
        bool(one.digest and (is_named or (short and one.is_rich and one.fields)))
        and (one.digest, one.title) == (other.digest, other.title)
        and (one.controls, one.skeleton) == (other.controls, other.skeleton)
    )


def _shortened(key: Segments) -> Iterator[Segments]:
    """Without one parameter, or its last segment, or the script that serves its folder."""
    path = path_part(key)
    for at in range(len(path), len(key), 2):
        if not is_open(key[at + 1]):
            yield (shorter := key[:at] + key[at + 2 :])
            if shorter == path and path and _FOLDERS_OWN.fullmatch(path[-1]):
                yield path[:-1]
    if key and key == path and not is_open(key[-1]):
        yield key[:-1]
