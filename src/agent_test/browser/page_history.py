"""What the present document has been through, for the checks to weigh."""

from dataclasses import replace
from urllib.parse import urlsplit

from agent_test.browser.app_behavior import AppBehavior
from agent_test.model.observation import Observation
from agent_test.model.patterns import fold_ids

_MOST_ERRORS = 20
# Playwright keeps each request of a context, and the browser its last few documents.
_MOST_LOADS = 100
_HUGE_TEXT = 100_000  # characters


class PageHistory:
    def __init__(self, app_behavior: AppBehavior) -> None:
        self._app_behavior = app_behavior
        self.typed = False
        self.errors: list[str] = []  # in any document of this tab, for a `no-errors` assertion
        self.is_worn = False  # the context holds memory that only a new one gives back
        self._loads = 0
        self._deprived = False
        self._refused: frozenset[str] = frozenset()

    def account(self, seen: Observation, *, strict: bool) -> None:
        loaded = seen.in_app or seen.after.document != seen.before.document
        self._loads += seen.after.document != seen.before.document
        self.is_worn |= self._loads >= _MOST_LOADS or seen.after.text_length > _HUGE_TEXT
        seen.typed = self.typed
        if loaded:
            self.typed = self._deprived = False
            seen.typed &= seen.step.action != "navigate"
            self._refused = frozenset()
        seen.refused_before = self._refused
        self._refused |= {each.url for each in seen.exchanges if 400 <= (each.status or 0) < 500}
        for index, stop in enumerate(seen.stops):
            sent = stop.request
            key = (sent.method, fold_ids(urlsplit(sent.url).path), sent.operation)
            if stop.navigation or strict:
                continue
            if seen.step.action == "navigate":
                self._app_behavior.writes_on_load.add(key)
            if key in self._app_behavior.writes_on_load:
                seen.stops[index] = replace(stop, ambient=True)
                self._deprived |= stop.matters
        seen.deprived = self._deprived
        self.errors = list(dict.fromkeys([*self.errors, *_errors_in(seen)]))[:_MOST_ERRORS]


def _errors_in(seen: Observation) -> list[str]:
    errors = [f"uncaught {each.message}" for each in seen.complaints if each.uncaught and each.own]
    for each in seen.exchanges:
        if each.own and (each.status or 0) >= (400 if each.resource == "document" else 500):
            errors.append(f"{each.method} {urlsplit(each.url).path} answered {each.status}")
    return errors
