"""A target's destructive verbs, as the browser and the plan look for them."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent_test.model.text import split_words


@dataclass(frozen=True)
class BarredVerbs:
    """A control that names one of `verbs` is destructive. If `bars`, it is not used at all."""

    verbs: tuple[str, ...] = ()
    bars: bool = False

    def verb_in(self, texts: Iterable[str], *, prose: bool = False) -> str | None:
        """By whole words: "Payments" does not name "pay". Only prose inflects its verbs."""
        said = [split_words(text) for text in texts] if self.verbs else []
        return next((v for v in self.verbs if any(_names(each, v, prose) for each in said)), None)


def _names(said: list[str], verb: str, inflected: bool) -> bool:
    wanted = "".join(split_words(verb))
    if not wanted:
        return False
    if wanted == wanted.upper():  # a script with no capitals may have no spaces either
        return wanted in "".join(said)
    forms = {wanted, f"{wanted}s", f"{wanted.removesuffix('e')}ing"} if inflected else {wanted}
    most = len(verb.split()) + 1  # "Check out" is "checkout" too
    runs = (said[at : at + size] for at in range(len(said)) for size in range(1, most + 1))
    return any("".join(run) in forms for run in runs)
