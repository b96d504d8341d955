"""A target's destructive verbs, as the browser and the plan look for them."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent_test.model.text import split_words


@dataclass(frozen=True)
class GuardrailVerbs:
    """The verbs that make a control destructive. If `blocks`, such a control is not used."""

    verbs: tuple[str, ...] = ()
    blocks: bool = False

    def verb_in(self, texts: Iterable[str], *, prose: bool = False) -> str | None:
        """Returns the first of the verbs that the texts contain.

        Only whole words count: "Payments" does not name "pay". In `prose`, inflected forms do.
        """
        words = [split_words(text) for text in texts] if self.verbs else []
        return next((v for v in self.verbs if any(_names(each, v, prose) for each in words)), None)


def _names(words: list[str], verb: str, inflected: bool) -> bool:
    wanted = "".join(split_words(verb))
    if not wanted:
        return False
    if wanted == wanted.upper():  # a script with no capitals may have no spaces either
        return wanted in "".join(words)
    forms = {wanted, f"{wanted}s", f"{wanted.removesuffix('e')}ing"} if inflected else {wanted}
    most = len(verb.split()) + 1  # "Check out" is "checkout" too
    runs = (words[at : at + size] for at in range(len(words)) for size in range(1, most + 1))
    return any("".join(run) in forms for run in runs)
