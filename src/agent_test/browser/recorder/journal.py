"""What a person has done in one window, as steps, and the ways back to any moment of it."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step, navigate

_CAUSE_SECONDS = 5  # a later write is the page's own doing
_MOST_LOADS = 3  # that are tried as the start of a way


@dataclass(frozen=True)
class Load:
    """One document, by the address at which it was loaded."""

    id: str
    url: str


@dataclass(eq=False)
class RecordedAction:
    step: Step
    url: str  # of the page that it was done on
    load: Load | None = None
    secret: str | None = field(default=None, repr=False)  # what was typed, if it is one
    at: float = field(default_factory=time.monotonic)
    wrote: bool = False
    stopped: set[str] = field(default_factory=set)  # the kinds of request
    page_writes: bool = False  # what it led to writes by itself

    @property
    def writes(self) -> bool:
        return self.wrote or bool(self.stopped)


class Journal:
    def __init__(self) -> None:
        self.deeds: list[RecordedAction] = []
        self.load: Load | None = None
        self._sealed = 0
        self._unprompted: set[str] = set()

    def mark(self) -> int:
        """This moment. What came before it is no longer merged with what follows."""
        self._sealed = len(self.deeds)
        return self._sealed

    def add(self, step: Step, url: str, secret: str | None = None) -> None:
        """Keys that fill a field are one step, and so are the clicks of a double click."""
        absorbs = {"fill": ("fill", "click"), "select": ("select",), "dblclick": ("click",)}
        was_secret = False
        while (last := self._last()) and not last.writes and _on_one_element(last.step, step):
            if last.step.action not in absorbs.get(step.action, ()):
                break
            was_secret |= self.deeds.pop().secret is not None
        if was_secret and secret is None:
            secret = step.value
        if secret is not None:
            step = step.model_copy(update={"value": MASK if secret else ""})
        self.deeds.append(RecordedAction(step, url, self.load, secret))

    def take_back(self, *actions: str) -> None:
        """The last step has proved to be none, as a click whose question was declined."""
        if (last := self._last()) and last.step.action in actions and not last.writes:
            self.deeds.pop()

    def note_write(self, kind: str, *, passed: bool) -> bool:
        """Whether the person's last step caused it."""
        last = self.deeds[-1]
        late = time.monotonic() - last.at > _CAUSE_SECONDS
        if late or last.load != self.load or kind in self._unprompted:
            self._unprompted.add(kind)
            last.page_writes = True
            return False
        if passed:
            last.wrote = True
            self._forget_tries_at(kind)
        else:
            last.stopped.add(kind)
        return True

    def ways_to(self, moment: int, url: str) -> Iterator[list[RecordedAction]]:
        """Shortest first: the address alone, all since one of the last loads, the whole session."""
        deeds = self.deeds[:moment]
        yield [RecordedAction(navigate(url), url)]
        starts = [
            index
            for index, deed in enumerate(deeds)
            if index > 1 and (deed.step.action == "navigate" or deed.load != deeds[index - 1].load)
        ]
        typed = [index for index in starts if deeds[index].step.action == "navigate"]
        for start in sorted({*starts[-_MOST_LOADS:], *typed[-1:]}, reverse=True):
            first = deeds[start]
            if first.step.action == "navigate":
                yield deeds[start:]
            elif first.load and deeds[start - 1].step.action != "navigate":
                yield [RecordedAction(navigate(first.load.url), first.load.url), *deeds[start:]]
        if len(deeds) > 1:
            yield deeds

    def _forget_tries_at(self, kind: str) -> None:
        """A write that was stopped, and done again once allowed, must not be made twice later."""
        deeds = self.deeds
        for index in reversed(range(self._sealed, len(deeds) - 1)):
            if index < len(deeds) - 1 and kind in deeds[index].stopped and not deeds[index].wrote:
                # The person may have begun anew, as when the first try closed a dialog.
                again = deeds[index + 1].step
                before = (i for i in range(self._sealed, index) if deeds[i].step == again)
                start = max(before, default=index)
                if any(deed.wrote for deed in deeds[start:index]):
                    start = index
                del deeds[start : index + 1]

    def _last(self) -> RecordedAction | None:
        return self.deeds[-1] if len(self.deeds) > self._sealed else None


def _on_one_element(one: Step, other: Step) -> bool:
    def place(step: Step) -> tuple[str | None, str | None] | None:
        locator = step.locator
        return (locator.css or locator.selector or locator.text, locator.frame) if locator else None

    return place(one) is not None and place(one) == place(other)


class Secrets:
    """Gives each secret that was typed the name of a variable."""

    def __init__(self, password_variable: str, password: str | None) -> None:
        self._password_variable = password_variable
        self._names = {password: password_variable} if password else {}

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def steps(self, deeds: Sequence[RecordedAction]) -> list[Step]:
        return [
            deed.step.model_copy(update={"value": f"${{{self._name(deed, deed.secret)}}}"})
            if deed.secret
            else deed.step
            for deed in deeds
        ]

    def resolved(self, step: Step) -> Step:
        for value, name in self._names.items():
            if step.action == "fill" and step.value == f"${{{name}}}":
                return step.model_copy(update={"value": value})
        return step

    def _name(self, deed: RecordedAction, secret: str) -> str:
        if secret not in self._names:
            label = deed.step.locator.name if deed.step.locator else ""
            word = "_".join(re.findall(r"[A-Z0-9]+", label.upper()))[:30] or "FIELD"
            base = self._password_variable if word == "PASSWORD" else f"SECRET_{word}"
            names = (base if n == 1 else f"{base}_{n}" for n in range(1, len(self._names) + 2))
            self._names[secret] = next(name for name in names if name not in self.names)
        return self._names[secret]
