"""Finds the secrets whose values are known. An app may issue a new one with each request."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from urllib.parse import unquote

from agent_test.model.secrets.detection import looks_random
from agent_test.model.secrets.encodings import base64_forms, base64_pattern, escaped_pattern

_KEY_LENGTH = 6  # letters and digits in a row, by which a secret is looked up
_KEYS = re.compile(rf"(?=([a-z0-9]{{{_KEY_LENGTH}}}))")
_CUT = re.compile(r"…|\.\.\.|\Z")
_LONGEST_CUT = 400
_USUAL_WORD = re.compile(
    "account|administrator|customer|default|developer|editor|example|manager|master|member"
    "|operator|password|public|sample|secret|server|staging|student|superuser|support|system"
    "|teacher|tester|testing|viewer|welcome",
    re.IGNORECASE,
)


class Rarity(Enum):
    """How likely a secret's value is to appear by chance, which decides where it is masked."""

    UNIQUE = auto()  # it stands nowhere by chance
    WORD = auto()  # such as "Sunflower"
    COMMON = auto()  # such as "admin", "1234", or what may be a record's id


def rarity_of(secret: str) -> Rarity:
    if len(secret) > 3 and not re.fullmatch(r"[A-Za-z][a-z]{0,12}|\d{1,6}", secret):
        return Rarity.UNIQUE
    is_common = len(secret) <= 5 or secret.isdigit() or _USUAL_WORD.fullmatch(secret)
    return Rarity.COMMON if is_common else Rarity.WORD


@dataclass(eq=False)
class Secret:
    """A known secret, with the patterns that find it in text."""

    value: str
    rarity: Rarity

    @cached_property
    def plain(self) -> re.Pattern[str]:
        """Matches the value with any escapes. A long random value also matches in any case."""
        pattern = escaped_pattern(self.value)
        if self.rarity is Rarity.UNIQUE:
            any_case = len(self.value) >= 12 and looks_random(self.value)
            return re.compile(pattern, re.IGNORECASE if any_case else 0)
        if self.rarity is Rarity.WORD:
            return re.compile(rf"(?:(?<![^\W_])|(?<=%[\dA-F]{{2}})|(?<=\\n)){pattern}(?![^\W_])")
        return re.compile(rf"(?<![\w/-])(?<!\w\.){pattern}(?![\w/-]|\.\w)")

    @cached_property
    def encoded(self) -> re.Pattern[str]:
        return re.compile(base64_pattern(self.value))


class KnownSecrets:
    """An index of secrets, which quickly finds the few that a text may hold."""

    def __init__(self) -> None:
        self._all: dict[str, Secret] = {}
        self._by_key: defaultdict[str, list[Secret]] = defaultdict(list)
        self._without_key: list[Secret] = []
        self._by_start: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, value: str, rarity: Rarity) -> None:
        known = self._all.get(value)
        if known and not (rarity is Rarity.UNIQUE and known.rarity is not rarity):
            return
        secret = self._all[value] = Secret(value, rarity)
        keys = [_KEYS.findall(form.lower()) for form in (value, *base64_forms(value))]
        if all(keys):
            for key in {each[-1] for each in keys}:
                self._by_key[key].append(secret)
        else:
            self._without_key.append(secret)
        if rarity is Rarity.UNIQUE:
            self._by_start[value[:_KEY_LENGTH]].append(value)

    def suspected_in(self, text: str) -> list[Secret]:
        """Returns the secrets that the text may hold, the longest first."""
        found = set(self._without_key)
        if self._by_key:
            for form in {text, unquote(text)}:
                for key in self._by_key.keys() & _KEYS.findall(form.lower()):
                    found.update(self._by_key[key])
        return sorted(found, key=lambda secret: (-len(secret.value), secret.value))

    def cut_short_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields the spans, last first, where the text was truncated in the middle of a secret."""
        for cut in reversed(list(_CUT.finditer(text))) if self._by_start else ():
            end = cut.start()
            tail = text[max(0, end - _LONGEST_CUT) : end]
            tail = tail[max(map(tail.rfind, (" ", "…", ".."))) + 1 :]
            for at in range(len(tail) - _KEY_LENGTH + 1):
                values, part = self._by_start.get(tail[at : at + _KEY_LENGTH], ()), tail[at:]
                if any(value.startswith(part) for value in values):
                    if cut[0] or (len(part) >= 12 and looks_random(part)):
                        yield end - len(part), end
                    break
