"""Notes what can be done on a route's page, to tell an app from a page that blocks it."""

from urllib.parse import urlsplit

from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.fingerprints import fingerprint, fingerprint_anywhere, headline
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.results import PageReach
from agent_test.model.steps import navigate
from agent_test.policy.login_form import is_sign_in_address, is_sign_in_page
from agent_test.sweep.move import Move
from agent_test.sweep.walls import ENOUGH_CONTROLS

_MAX_KEPT = 8
_MAX_PLACED = 200


class Survey:
    """Collects a route's `PageReach`: which of its controls work, and which pages they lead to."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._home: Snapshot | None = None
        self._reach = PageReach()
        self._regions: dict[str, str] = {}  # by selector
        self._working: list[Control] = []
        self._stopped_forms: set[int] = set()

    async def begin(self, page: Snapshot, tab: Tab) -> None:
        """Takes the first page of the route, while the tab shows it."""
        if self._home:
            return
        self._home = page
        selectors = [control.css for control in page.controls[:_MAX_PLACED]]
        regions = await tab.evaluate(read_script("regions"), selectors)
        self._regions = dict(zip(selectors, regions or (), strict=False))
        links = (c.href for c in page.controls if c.href and self._regions.get(c.css) != "footer")
        self._reach = PageReach(
            page=fingerprint(page),
            headline=headline(page),
            is_start=route_path(page.url) == self._site.start_path,
            has_records=page.info.row_count > 1,
            is_barred=any(
                is_sign_in_address(url) and not self._site.contains(url) for url in links
            ),
        )

    def note(self, move: Move, observation: Observation, *, is_walkable: bool) -> None:
        """`observation` is of the move's last step. `is_walkable`: it led to a working page."""
        control, reach, root = move.control, self._reach, move
        while root.opener:
            root = root.opener
        if not (control and root.control and self._home):
            return
        region = self._regions.get(root.control.css) or ("menu" if root.control.shared else "")
        page = observation.after
        if move.node.outcome == "stopped" or (observation.arrived and is_sign_in_page(page)):
            self._stopped_forms.add(control.form)
            goes_on = observation.arrived or any(stop.navigation for stop in observation.stops)
            reach.is_barred |= goes_on and region != "footer"
        elif not self._site.patterns.is_one_page(page.url, self._home.url):
            pages = {"footer": reach.footer, "menu": reach.menu}.get(region, reach.linked)
            if is_walkable and len(pages) < _MAX_KEPT and fingerprint(page) not in pages:
                pages.append(fingerprint(page))
        elif root.control.gesture == "hover" and urlsplit(control.href or "").fragment:
            # A framework gives every heading a link to itself, which a hover shows.
            self._working = [each for each in self._working if each is not root.control]
        elif region != "footer" and _had_an_effect(move, control, observation):
            # The items of a menu are one choice, as the options of a select are.
            self._working.append(root.control if move.node.type == "dropdown_item" else control)

    def so_far(self, earlier: PageReach | None) -> PageReach | None:
        """With what the earlier walks of the route have noted."""
        if self._home is None:
            return earlier
        reach = self._reach.model_copy()
        # To fill in a form that cannot be sent is to do nothing.
        stopped = self._stopped_forms - {0}
        names = {c.css: c.name for c in self._working if not (c.entry and c.form in stopped)}
        reach.working = list(names.values())[:_MAX_KEPT]
        if earlier:
            reach.is_barred |= earlier.is_barred
            for name in ("working", "menu", "footer", "linked"):
                known = getattr(earlier, name)
                new = [each for each in getattr(reach, name) if each not in known]
                setattr(reach, name, [*known, *new][:_MAX_KEPT])
        return reach

    async def finish(self, tab: Tab, earlier: PageReach | None) -> PageReach | None:
        reach, site = self.so_far(earlier), self._site
        if reach is None or self._home is None:
            return reach
        goes_on = {*reach.menu, *reach.linked} - {reach.page}
        reach.is_beside_start = self._is_beside_start(self._home)
        may_be_an_app = reach.working or reach.footer or reach.is_beside_start
        if may_be_an_app and len(reach.working) < ENOUGH_CONTROLS and not goes_on:
            if site.sweep.unknown_page is None:
                observation = await tab.perform(navigate(site.made_up_url))
                site.sweep.unknown_page = (
                    fingerprint_anywhere(observation.after) if observation.arrived else ""
                )
            reach.is_everywhere = site.sweep.unknown_page == fingerprint_anywhere(self._home)
        return reach

    def _is_beside_start(self, page: Snapshot) -> bool:
        """Whether the start page, which is not swept, is another page and has something to use."""
        site, start = self._site, self._site.sweep.unswept_start
        if start is None or fingerprint_anywhere(start) == fingerprint_anywhere(page):
            return False
        links = (c.href for c in start.controls if c.href and site.contains(c.href))
        goes_on = any(route_path(url) != site.start_path for url in links)
        return goes_on or len(start.controls) >= ENOUGH_CONTROLS


def _had_an_effect(move: Move, control: Control, observation: Observation) -> bool:
    """To load the same page again is none, except for the page's own entry in a menu."""
    before, after = observation.before, observation.after
    if after.document != before.document and fingerprint(after) == fingerprint(before):
        is_other_data = after.url != before.url and after.digest != before.digest
        return is_other_data or bool(control.href and control.name == headline(after))
    return move.node.action_result != "no_response" or any(
        each.own for each in observation.exchanges
    )
