"""Where each language puts the verb of a command, and how it spells one."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

Side = Literal["first", "last"]

# The usual side comes first: Dutch has both "Pagina verwijderen" and "Verwijder pagina".
SIDES: dict[str, tuple[Side, ...]] = {
    **dict.fromkeys(("en", "fr", "es", "pt", "it", "pl", "sv", "da", "no"), ("first",)),
    **dict.fromkeys(("cs", "ru", "uk", "id"), ("first",)),
    **dict.fromkeys(("de", "nl"), ("last", "first")),
    **dict.fromkeys(("tr", "ja", "ko"), ("last",)),
    "zh": ("first",),
}
# These languages write a command as an infinitive, which its ending gives away.
INFINITIVES = {
    "de": re.compile(r"\w{2,}ieren|(ab|an|auf|aus|be|ein|ent|er|frei|ver|zu)\w{3,}(?<!ung)e[rl]?n"),
    "nl": re.compile(r"\w{3,}eren|(aan|af|be|goed|her|in|ont|op|uit|ver)\w{3,}(?<!ing)en"),
    "fr": re.compile(r"\w{3,}((?<!i)er|fier|(?<!o)ir)"),
    "es": re.compile(r"\w{2,}[aei]r(se|me)?"),
    "pt": re.compile(r"\w{2,}[aei]r"),
    "it": re.compile(r"\w{3,}(are|ire|izza|isci)"),
    "pl": re.compile(r"\w{3,}(uj|aj|ij)"),
    "sv": re.compile(r"\w{3,}era"),
    "cs": re.compile(r"\w{3,}([aiíěý]t|out)"),
    "ru": re.compile(r"\w{2,}[аеиуыя]ть(ся)?"),
    "uk": re.compile(r"\w{2,}[аиіуя]ти(ся|сь)?"),
    "id": re.compile(r"\w{3,}kan"),
}
# The endings of plurals and of nouns made from verbs.
NOUNS = {
    "de": re.compile(r".+(ung(en)?|[hk]eit(en)?|ion(en)?|daten|liste|[^e]r|er|[se])"),
    "nl": re.compile(r".+(ing(en)?|tie|heid|heden|s)"),
    **dict.fromkeys(("fr", "es", "pt"), re.compile(r".+(s|[ts]ion|ción|ção|ment[eo]?|age)")),
    "it": re.compile(r".+(zion[ei]|ment[oi]|[oe])"),
    "sv": re.compile(r".+([aeo]r|ing|ion|het|an)"),
    **dict.fromkeys(("da", "no"), re.compile(r".+(inger|ing|ion|jon|else|[^e]r|[^vs]er)")),
    "pl": re.compile(r".+([aeiyo]|ść)"),
    "cs": re.compile(r".+([aeiyíěů]|ost)"),
    **dict.fromkeys(("ru", "uk"), re.compile(r".+([аеиыіяо]|ость|ість)")),
    "tr": re.compile(r".+(l[ae]r[iı]?|[sl][iuü]k?)"),
    "id": re.compile(r"(pe|ke).+|.+(?<!k)an|.+si"),
}
_ALIASES = {"nb": "no", "nn": "no"}
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_POLITE = re.compile("(?<=..)(する|します|하기|합니다)$|^(立即|批量|全部|一键)(?=..)")
# Japanese and Korean verbs in their plain form.
PLAIN_FORM = re.compile(".+[るすむく]|.+하기")


def language_of(tag: str) -> str:
    """Returns `pt` for `pt-BR`, and "" for a language that the lexicon lacks."""
    code = re.split("[-_]", tag.strip().lower())[0]
    code = _ALIASES.get(code, code)
    return code if code in SIDES else ""


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


def joined(words: Sequence[str]) -> str:
    """Joins the words as the table spells them."""
    text = " ".join(words).removeprefix("tout ")  # "Tout accepter"
    return _POLITE.sub("", text.replace(" ", "")) if is_unspaced(text) else text


def edges(text: str, side: Side) -> Iterator[str]:
    """Yields the phrases at one end of a text that may be its verb, longest first."""
    units, gap, sizes = (
        (list(text), "", range(min(len(text), 8), min(len(text), 2) - 1, -1))
        if is_unspaced(text)
        else (text.split(), " ", range(min(text.count(" ") + 1, 4), 0, -1))
    )
    for size in sizes:
        yield gap.join(units[:size] if side == "first" else units[-size:])
