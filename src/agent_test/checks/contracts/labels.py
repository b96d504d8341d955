"""What the controls and texts around a list are called. The patterns match `plain` text."""

import re

from agent_test.checks.contracts.values import plain
from agent_test.model.page import Control
from agent_test.policy.lexicon.browsing import NEXT, PREVIOUS, SEARCH, pattern

ALL = pattern(
    r"""^(show |view |see )?(all|any|every\w*|alle[sn]?|tou[st]|toutes|tod[oa]s|tutt[ie]|wszystkie|
    все)\b|^(全部|すべて|전체)"""
)
CLEAR = pattern(
    r"""^(clear|reset|remove)( all| the)?( filters?| search)?$|zurücksetzen|réinitialiser|
    ^(limpiar|limpar|restablecer|azzera|сбросить|重置|清除|クリア)"""
)
APPLY = pattern(
    r"""^(apply|filter|search|find|go|show results|anwenden|filtern|suchen|appliquer|filtrer|
    rechercher|aplicar|filtrar|buscar|cerca|zoeken|搜索|查询|検索)( filt\w+| search)?$"""
)
SENDS = pattern(r"^(update|run|submit|generate|refresh|load|show|view|ok|save|send|preview)\b")
SORT = pattern(r"\bsort|order ?by|ordering|\btrier|\btri\b|\borden|\bordina|сортир|排序|並び")
UP = pattern(r"\basc(ending)?\b|low\w* (to )?high|\ba (to )?z\b|lowest|cheapest|oldest|aufsteig")
DOWN = pattern(r"\bdesc(ending)?\b|high\w* (to )?low|\bz (to )?a\b|highest|newest|latest|absteig")
EXPORT = pattern(r"export|download|\b[ct]sv\b|herunterladen|télécharger|descargar|esporta|导出")
BACK = pattern(r"^(go )?back\b|^return to|^zurück|^retour|^volver|^voltar|^返回|^戻る")
OPENS = pattern(
    r"""^(view|open|show|edit|details?|inspect|preview|quick|manage|more|see|read|anzeigen|öffnen|
    bearbeiten|voir|ouvrir|modifier|détails|ver|abrir|editar|detalles)\b"""
)
NAMES = pattern(
    r"""^((full|first|last|product|customer|company|file|display|user) ?)?name$|
    ^(title|subject|nom|nombre|nome|naam|titel|titre|título|名称|名前)$"""
)
ONLY = pattern(r"\b(only|nur|seulement|uniquement|s[oó]lo|somente|apenas|alleen|tylko|только)\b")
HIDES = pattern(r"\b(hide|exclude|ausblenden|masquer|ocultar|nascondi|verberg|ukryj|скрыть)\b")
# A record in such a state may be left out of counts and of views.
ENDED = pattern(
    r"archiv|cancel|delet|inactive|disabled|done|complet|closed|resolved|expired|out of stock|sold"
)
# Of a parameter that tells a place in a list:
POSITION = pattern(r"^(p|page[ds]?|page (no|num\w*)|offset|start|skip|cursor|next|after)$")
_PAGE_NUMBER = pattern(r"(?:go to )?(?:page |seite |página )?(\d{1,4})")


def turns_on(control: Control) -> bool:
    if name := plain(control.name):
        return NEXT.fullmatch(name) is not None
    icon = re.search(r"(?<!double.)(next|(chevron|caret|angle).?right)", control.hint, re.I)
    return control.name in ("›", ">", "→", "»", "❯") or icon is not None


def turns_back(control: Control) -> bool:
    return PREVIOUS.fullmatch(plain(control.name)) is not None or control.name in ("‹", "<", "←")


def page_number(control: Control) -> int | None:
    found = _PAGE_NUMBER.fullmatch(plain(control.name))
    return int(found[1]) if found and control.gesture == "click" else None


def searches(control: Control) -> bool:
    entry = control.entry
    if entry is None or control.gesture != "fill" or entry.type not in ("text", "search"):
        return False
    # A field that only its markup calls a filter may be one part of a condition.
    said = SEARCH.search(plain(f"{control.name} {entry.placeholder}"))
    keyed = re.fullmatch(r"q|query|search( (box|bar|input|term|text))?", plain(entry.key))
    return control.role == "searchbox" or bool(said or keyed)


def prompt_of(control: Control) -> str:
    entry = control.entry
    return plain(f"{control.name} {entry.key} {entry.placeholder}" if entry else control.name)


def without_count(label: str) -> str:
    """The value that a choice such as "Open (12)" or "Only open" stands for."""
    bare = re.sub(r"(?<=\D)\s*[(\[]\d[\d,.]*[)\]]\s*$|(?<=[^\W\d])\s+\d{1,3}$", "", label)
    return re.sub(r"^(show |only )+| only$", "", plain(bare))


def stems(text: str) -> set[str]:
    """Its words, alike in the singular and the plural."""
    return {re.sub(r"(ies|es|s|e|y)$", "", word) for word in plain(text).split() if len(word) > 2}
