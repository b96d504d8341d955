"""Decides which addresses are one route, by where they are linked and by what their pages show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container
from itertools import islice

from agent_test.model.patterns import PARAMETER, Segments, path_part
from agent_test.routes.depths import fold_depths, start_of_data
from agent_test.routes.families import Family
from agent_test.routes.members import Gap, Members, Place
from agent_test.routes.outlines import Likeness, Load

_MAX_MODELS = 6  # that one page is compared with
_MAX_MISSES = 8  # pages of one family that are loaded in vain; the rest are loaded as routes
_LEAST_SAMPLE, _MOST_SAMPLE, _ONE_IN = 3, 10, 20  # of a list, before all of it counts as records


class Folding:
    """Compares the pages of addresses that differ in a segment or two, and folds those alike."""

    def __init__(
        self, members: Members, most_siblings: int, on_crowd: Callable[[Segments], None]
    ) -> None:
        """`on_crowd` hears of a prefix that was folded only for having over `most_siblings`."""
        self._members = members
        self._most_siblings = most_siblings
        self._on_crowd = on_crowd
        self._misses: Counter[Gap] = Counter()
        # For each list: how alike each of its pages that was compared has proved to be.
        self._samples: defaultdict[tuple[Gap, Place], dict[Segments, Likeness]] = defaultdict(dict)

    async def settle(self, load: Load) -> None:
        """Folds what can be folded, from the left: a record's pages come with the record."""
        members, starts = self._members, dict[Segments, None]()
        while (due := members.take_due()) or starts:
            gaps = {gap: None for key in due for gap in members.gaps_in(key)}
            for gap in sorted(gaps, key=lambda gap: (len(gap.prefix), len(gap.suffix), gap.width)):
                if len(members.by_gap.get(gap, ())) > 1:
                    await self._fold_family(Family(gap, members, self._most_siblings), due, load)
            starts |= {start: None for key in due if (start := start_of_data(key, members))}
            if not due:  # all that has one depth is done
                await fold_depths(starts.popitem()[0], members, load)

    async def _fold_family(self, family: Family, due: Container[Segments], load: Load) -> None:
        members, folded = self._members, family.folded
        waiting = [key for key in family.keys if key != folded and (key in due or folded in due)]
        for key in waiting:
            if key not in members.by_key or self._join_with_its_list(family, key, waiting):
                continue
            others = (each for each in family.keys if each not in (key, folded))
            models = (
                each for part in ([folded], others) for each in part if each in members.by_key
            )
            needs = ((model, need) for model in models if (need := family.need(key, model)))
            for model, need in list(islice(needs, _MAX_MODELS)):
                if await self._join(family, key, model, need, load):
                    break
        # A record whose page fails is still one of its list.
        if (records := members.by_key.get(folded)) and members.keys.has_slugs(family.gap.prefix):
            left = (key for key in waiting if key in members.by_key and members.was_loaded(key))
            listed = (key for key in left if members.by_key[key].places.keys() & records.places)
            failed = [key for key in listed if not members.outline_of(key)]
            self._fold(family, failed, Likeness.BARE)

    async def _join(
        self, family: Family, key: Segments, model: Segments, need: Likeness, load: Load
    ) -> bool:
        """Compares the two, and folds them if they are alike enough."""
        members, gap, is_first = self._members, family.gap, model != family.folded
        unloaded = sum(not members.was_loaded(each) for each in (key, model))
        if unloaded and is_first and self._misses[gap] >= _MAX_MISSES:
            return False
        found, pages = await members.compare(key, model, load)
        if not pages and family.is_marked(key):
            found = Likeness.BARE  # neither is a page, as with the files of a folder
        if found < need or (pages and family.are_sections((key, model), pages, found)):
            found = Likeness.DIFFERENT
        for each in (key, model) if found and is_first else (key,):
            for place in members.by_key[each].places if len(pages) != 1 else ():
                self._samples[gap, place][each] = found
        if not found:
            self._misses[gap] += unloaded
            return False
        if is_first and family.is_crowd:
            self._on_crowd(gap.prefix)
        self._fold(family, [key, model], found)
        return True

    def _join_with_its_list(self, family: Family, key: Segments, waiting: list[Segments]) -> bool:
        """Folds the rest of a list unseen, once a sample of it has shown that it has records."""
        members = self._members
        if family.gap.width > 1 or members.outline_of(key) or family.is_in_menu(key):
            return False
        for place, row in members.by_key[key].places.items():
            sample = self._samples.get((family.gap, place), {}).values()
            size = row.size if row else len(waiting)
            alike = sum(map(bool, sample))
            if alike < min(_LEAST_SAMPLE + size // _ONE_IN, _MOST_SAMPLE):
                continue
            # With an odd one in it, each page is compared, unless there are too many for that.
            if alike == len(sample) or (size > self._most_siblings and 2 * alike > len(sample)):
                left = (each for each in waiting if each in members.by_key)
                listed = (each for each in left if place in members.by_key[each].places)
                unseen = (each for each in listed if not members.outline_of(each))
                records = [each for each in unseen if not family.is_in_menu(each)]
                self._fold(family, records, min(sample))
                return True
        return False

    def _fold(self, family: Family, keys: list[Segments], found: Likeness) -> None:
        if not keys:
            return
        members, gap = self._members, family.gap
        members.doubt(key for key in keys if not family.is_sure(key, found))
        for offset in range(gap.width):
            values = (gap.values(key)[offset] for key in keys)
            members.keys.fold((*gap.prefix, *[PARAMETER] * offset), values)
        firsts = {PARAMETER, *(gap.values(key)[0] for key in keys)}
        members.key_again(k for k in members.below(path_part(gap.prefix)) if firsts.intersection(k))
