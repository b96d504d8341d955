"""What a person has done in one window, as steps, and the paths that lead to any moment of it."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step, navigate

_CAUSE_SECONDS = 5  # a later write is the page's own doing
_MAX_LOADS = 3  # that are tried as the start of a way


@dataclass(frozen=True)
class DocumentLoad:
    """One document, by the address at which it was loaded."""

    id: str
    url: str


@dataclass(eq=False)
class RecordedAction:
    """One step that the person took, and whether it wrote."""

    step: Step
    url: str  # of the page that it was done on
    load: DocumentLoad | None = None
    secret: str | None = field(default=None, repr=False)  # what was typed, if it is one
    at: float = field(default_factory=time.monotonic)
    wrote: bool = False
    stopped: set[str] = field(default_factory=set)  # the kinds of request
    page_writes: bool = False  # what it led to writes by itself

    @property
    def writes(self) -> bool:
        return self.wrote or bool(self.stopped)


class Journal:
    """The actions of a recording, in order. A moment is an index into them."""

    def __init__(self) -> None:
        self.actions: list[RecordedAction] = []
        self.load: DocumentLoad | None = None
        self._sealed = 0
        self._unprompted: set[str] = set()

    def mark(self) -> int:
        """Returns the current moment. Earlier actions are no longer merged with later ones."""
        self._sealed = len(self.actions)
        return self._sealed

    def add(self, step: Step, url: str, secret: str | None = None) -> None:
        """Adds a step, merging it with the last where they are one action.

        Keys that fill a field are one step, and so are the clicks of a double click.
        """
        absorbs = {"fill": ("fill", "click"), "select": ("select",), "dblclick": ("click",)}
        was_secret = False
        while (last := self._last()) and not last.writes and _on_one_element(last.step, step):
            if last.step.action not in absorbs.get(step.action, ()):
                break
            was_secret |= self.actions.pop().secret is not None
        if was_secret and secret is None:
            secret = step.value
        if secret is not None:
            step = step.model_copy(update={"value": MASK if secret else ""})
        self.actions.append(RecordedAction(step, url, self.load, secret))

    def undo(self, *actions: str) -> None:
        """Drops the last step if it is one of `actions`, such as a click that was declined."""
        if (last := self._last()) and last.step.action in actions and not last.writes:
            self.actions.pop()

    def note_write(self, kind: str, *, passed: bool) -> bool:
        """Records a write request. Returns whether the person's last step caused it."""
        last = self.actions[-1]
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

    def paths_to(self, moment: int, url: str) -> Iterator[list[RecordedAction]]:
        """Yields the lists of actions that may lead to a moment.

        Shortest first: the address alone, all since one of the last loads, the whole session.
        """
        actions = self.actions[:moment]
        yield [RecordedAction(navigate(url), url)]
        starts = [
            index
            for index, action in enumerate(actions)
            if index > 1
            and (action.step.action == "navigate" or action.load != actions[index - 1].load)
        ]
        typed = [index for index in starts if actions[index].step.action == "navigate"]
        for start in sorted({*starts[-_MAX_LOADS:], *typed[-1:]}, reverse=True):
            first = actions[start]
            if first.step.action == "navigate":
                yield actions[start:]
            elif first.load and actions[start - 1].step.action != "navigate":
                yield [RecordedAction(navigate(first.load.url), first.load.url), *actions[start:]]
        if len(actions) > 1:
            yield actions

    def _forget_tries_at(self, kind: str) -> None:
        """Drops the earlier, stopped attempts at a write that has now passed.

        A write that was stopped, and done again once allowed, must not be made twice later.
        """
        actions = self.actions
        for index in reversed(range(self._sealed, len(actions) - 1)):
            if (
                index < len(actions) - 1
                and kind in actions[index].stopped
                and not actions[index].wrote
            ):
                # The person may have begun anew, as when the first try closed a dialog.
                again = actions[index + 1].step
                before = (i for i in range(self._sealed, index) if actions[i].step == again)
                start = max(before, default=index)
                if any(action.wrote for action in actions[start:index]):
                    start = index
                del actions[start : index + 1]

    def _last(self) -> RecordedAction | None:
        return self.actions[-1] if len(self.actions) > self._sealed else None


def _on_one_element(one: Step, other: Step) -> bool:
    def place(step: Step) -> tuple[str | None, str | None] | None:
        locator = step.locator
        return (locator.css or locator.selector or locator.text, locator.frame) if locator else None

    return place(one) is not None and place(one) == place(other)


class SecretVariables:
    """Gives each secret that was typed the name of a variable."""

    def __init__(self, password_variable: str, password: str | None) -> None:
        self._password_variable = password_variable
        self._names = {password: password_variable} if password else {}

    @property
    def names(self) -> list[str]:
        return list(self._names.values())

    def steps(self, actions: Sequence[RecordedAction]) -> list[Step]:
        return [
            action.step.model_copy(update={"value": f"${{{self._name(action, action.secret)}}}"})
            if action.secret
            else action.step
            for action in actions
        ]

    def resolved(self, step: Step) -> Step:
        for value, name in self._names.items():
            if step.action == "fill" and step.value == f"${{{name}}}":
                return step.model_copy(update={"value": value})
        return step

    def _name(self, action: RecordedAction, secret: str) -> str:
        if secret not in self._names:
            label = action.step.locator.name if action.step.locator else ""
            word = "_".join(re.findall(r"[A-Z0-9]+", label.upper()))[:30] or "FIELD"
            base = self._password_variable if word == "PASSWORD" else f"SECRET_{word}"
            names = (base if n == 1 else f"{base}_{n}" for n in range(1, len(self._names) + 2))
            self._names[secret] = next(name for name in names if name not in self.names)
        return self._names[secret]
