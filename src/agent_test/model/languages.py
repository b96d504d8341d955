"""Tells when a page is shown in another language, and what led into it."""

from agent_test.model.closing import Language
from agent_test.model.page import Snapshot
from agent_test.model.patterns import query_of, same_path
from agent_test.model.secrets.bodies import is_secret
from agent_test.model.secrets.detection import looks_random
from agent_test.model.steps import Steps

_FEWEST_NAMES = 3


def is_translated(page: Snapshot, other: Snapshot) -> bool:
    """Whether `other` is the same page in another language, by its markup or its wording."""
    if not same_path(page.url, other.url) or page.digest == other.digest:
        return False
    if page.language and other.language and page.language != other.language:
        return True
    names = {each.css: each.name for each in page.controls if each.name and not each.row}
    kept = [names[each.css] == each.name for each in other.controls if each.css in names]
    return len(kept) >= _FEWEST_NAMES and sum(kept) < len(kept) / 2


def language_after(steps: Steps, before: Snapshot, after: Snapshot) -> Language | None:
    """The language that the last of the steps has switched to, if it did."""
    if not is_translated(before, after):
        return None
    last = steps[-1]
    label = last.value or (last.locator.name if last.locator else "")
    name = after.language if after.language != before.language else label
    if query := query_of(after.url) - query_of(before.url):
        # It is stored, and added to every address.
        kept = (each for each in query if not (is_secret(*each) or looks_random(each[1])))
        if plain := tuple(sorted(kept)):
            return Language(name, query=plain)
    return Language(name, switch=steps)
