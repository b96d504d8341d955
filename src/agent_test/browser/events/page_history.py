"""What has happened in a tab since its page was loaded, which the checks take into account."""

from dataclasses import replace
from urllib.parse import urlsplit

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.model.locate import locate
from agent_test.model.made_up import AddressPart, parts_of
from agent_test.model.observation import Observation
from agent_test.model.patterns import fold_ids

_MAX_ERRORS = 20
# Playwright keeps each request of a context, and the browser its last few documents.
_MAX_LOADS = 100
# While functions are counted, the browser lets go of no script that a document has run.
_MAX_SCRIPT_BYTES = 20_000_000
_HUGE_TEXT = 100_000  # characters


class PageHistory:
    """Remembers typed input, errors and stopped requests from one step of a tab to the next."""

    def __init__(self, app_behavior: AppBehavior) -> None:
        self._app_behavior = app_behavior
        self.typed = False
        self.errors: list[str] = []  # in any document of this tab, for a `no-errors` assertion
        self.needs_new_context = False  # the context holds memory that only a new one gives back
        self._loads = self._script_bytes = 0
        self._load_request_stopped = False
        self._refused: frozenset[str] = frozenset()
        self._entered: set[str] = set()  # storage and cookies may keep these from page to page
        self._offered: set[AddressPart] = set()  # the app had these before we typed

    def note_input(self, observation: Observation) -> None:
        """Notes the value that a `fill` has typed."""
        page, field = observation.before, locate(observation.step, observation.before)
        if not self.typed:
            urls = {page.url, *(each.href for each in page.controls if each.href)}
            self._offered = {part for url in urls for part in parts_of(url)}
        self.typed = True
        is_secret = field and field.entry and field.entry.type == "password"
        if observation.step.value and not is_secret:
            self._entered.add(observation.step.value)

    def forget_stored(self) -> None:
        """For when the tab's storage has been cleared."""
        self.errors.clear()
        self._entered.clear()

    def _follow_input(self, observation: Observation) -> None:
        carried, step = self._app_behavior.carried, observation.step
        urls = {observation.after.url, *(each.url for each in observation.documents)}
        if self.typed and step.action != "navigate":
            parts = {part for url in urls for part in parts_of(url)} - self._offered
            # A link that a search has brought up leads to the app's own page for that word.
            by_a_link = step.locator is not None and step.locator.role in ("link", "option")
            carried.learn((p for p in parts if not (by_a_link and p[0][:1] == "/")), self._entered)
        observation.made_up = tuple(sorted(self._entered.union(*map(carried.values_in, urls))))

    def update(self, observation: Observation, *, strict: bool) -> None:
        """Adds the observation to the history, and fills in its fields that depend on earlier
        steps.
        """
        loaded = observation.in_app or observation.after.document != observation.before.document
        if observation.after.document != observation.before.document:
            self._loads += 1
            self._script_bytes += observation.after.script_bytes
        self.needs_new_context |= (
            self._loads >= _MAX_LOADS
            or self._script_bytes > _MAX_SCRIPT_BYTES
            or observation.after.text_length > _HUGE_TEXT
        )
        observation.typed = self.typed
        self._follow_input(observation)
        if loaded:
            self.typed = self._load_request_stopped = False
            observation.typed &= observation.step.action != "navigate"
            self._refused = frozenset()
        observation.refused_before = self._refused
        self._refused |= {
            each.url for each in observation.exchanges if 400 <= (each.status or 0) < 500
        }
        for index, stop in enumerate(observation.stops):
            sent = stop.request
            key = (sent.method, fold_ids(urlsplit(sent.url).path), sent.operation)
            if stop.navigation or strict:
                continue
            if observation.step.action == "navigate":
                self._app_behavior.writes_on_load.add(key)
            if key in self._app_behavior.writes_on_load:
                observation.stops[index] = replace(stop, ambient=True)
                self._load_request_stopped |= stop.matters
        observation.load_request_stopped = self._load_request_stopped
        self.errors = list(dict.fromkeys([*self.errors, *_errors_in(observation)]))[:_MAX_ERRORS]


def _errors_in(observation: Observation) -> list[str]:
    errors = [
        f"uncaught {each.message}" for each in observation.complaints if each.uncaught and each.own
    ]
    for each in observation.exchanges:
        if each.own and (each.status or 0) >= (400 if each.resource == "document" else 500):
            errors.append(f"{each.method} {urlsplit(each.url).path} answered {each.status}")
    return errors
