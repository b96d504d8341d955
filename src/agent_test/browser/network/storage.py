"""What a browser holds once it is signed in."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from agent_test.browser.network.cookie_jar import Cookie, CookieJar
from agent_test.config.json_text import parse_json
from agent_test.model.errors import BadInput
from agent_test.model.secrets.detection import secrets_in

_SESSION_KEY = "sessionStorage"


@dataclass(frozen=True)
class Storage:
    """Playwright's storage state, and the sessionStorage that it leaves out."""

    state: dict[str, Any] = field(default_factory=lambda: {"cookies": [], "origins": []})
    session: dict[str, dict[str, str]] = field(default_factory=dict)  # by origin
    profile: Path | None = None  # an Electron app's folder, for as long as the run lasts

    def __repr__(self) -> str:
        return "Storage(...)"

    def __copy__(self) -> Self:
        """A copy on this machine shares the jar."""
        copied = replace(self)
        vars(copied)["jar"] = self.jar
        return copied

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another machine has the current cookies, and starts a jar of its own."""
        return type(self), (self.state, self.session, self.profile)

    def with_cookies(self, cookies: list[Cookie]) -> Self:
        """The same sign-in, with the session data that a tab had in these cookies."""
        copied = replace(self, state=self.state | {"cookies": self.jar.with_own(cookies)})
        vars(copied)["jar"] = self.jar
        return copied

    @cached_property
    def jar(self) -> CookieJar:
        """Shared by all tabs that start from this. It keeps the cookies in `state` current."""
        return CookieJar(self.state["cookies"])

    @classmethod
    def read(cls, path: Path) -> Self:
        fix = "Make one with `agent-test login URL`, or Playwright's `storage_state()`."
        try:
            data = parse_json(path.read_bytes(), f"The sign-in {path}", fix)
        except OSError as error:
            raise BadInput(f"Cannot read the sign-in {path}: {error.strerror}. {fix}") from None
        try:
            state = {key: list(data.get(key, [])) for key in ("cookies", "origins")}
            storage = cls(state, dict(data.get(_SESSION_KEY, {})))
            storage.secrets()
            if not {"cookies", "origins"} & data.keys():
                raise KeyError("cookies")
        except (AttributeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{path} is not a storage state. {fix}") from None
        return storage

    def to_json(self) -> str:
        return json.dumps({**self.state, _SESSION_KEY: self.session}, indent=2)

    def web_storage(self) -> dict[str, dict[str, dict[str, str]]]:
        """By origin, then `localStorage` or `sessionStorage`."""
        result = {origin: {_SESSION_KEY: items} for origin, items in self.session.items()}
        for entry in self.state["origins"]:
            items = {item["name"]: item["value"] for item in entry.get("localStorage", [])}
            result.setdefault(entry["origin"], {})["localStorage"] = items
        return result

    def secrets(self) -> list[str]:
        """The keys and tokens in it."""
        return [kept.value for item in self._items() for kept in secrets_in(*item) if kept.is_sure]

    def _items(self) -> Iterator[tuple[str, str]]:
        yield from ((cookie["name"], cookie["value"]) for cookie in self.state["cookies"])
        for kinds in self.web_storage().values():
            for items in kinds.values():
                yield from items.items()
        databases = (each for entry in self.state["origins"] for each in entry.get("indexedDB", []))
        for store in (store for database in databases for store in database["stores"]):
            for record in store["records"]:
                value = record.get("value") or _decoded(record.get("valueEncoded"))
                yield f"{store['name']} {record.get('key', '')}", json.dumps(value)


def _decoded(value: Any) -> Any:
    """Playwright may spell an object that JSON cannot hold as `["o", name, value, name, …]`."""
    if not isinstance(value, list):
        return value
    items = [_decoded(each) for each in value]
    is_object = items[:1] == ["o"]
    return dict(zip(map(str, items[1::2]), items[2::2], strict=False)) if is_object else items
