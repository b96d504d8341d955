"""A page should show its content: not nothing, and not an error in its place."""

import re
from collections.abc import Iterator

from agent_test.checks.flaws import flaw_of, got_an_http_error, route_at_fault
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.findings import Expectation
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path

_ERROR_TITLE = re.compile(
    r"""\W*((oops|whoops|sorry|uh.oh|o?ups|hoppla|vaya)\W*)?
    (looks\ like\ )?(error\W*)?([45]\d\d\W*)?(
        something(\ has)?\ (went|gone)\ wrong | (internal\ )?server\ error
      | (unexpected\ )?application\ error | unhandled\ (runtime\ error|exception)
      | an?\ (unexpected\ |internal\ |unknown\ )?error\ (has\ )?occurred | unexpected\ error
      | (this\ )?page\ (not\ found|expired|could\ not\ be\ found|does\ not\ exist)
      | we(.re|\ are)\ sorry,\ but\ something\ went\ wrong | fatal\ error
      | service\ unavailable | bad\ gateway | whitelabel\ error\ page
      | traceback\ \(most\ recent\ call\ last\) | etwas\ ist\ schief\ ?gelaufen
      | une\ erreur\ (est\ survenue|s.est\ produite) | algo\ (salió\ mal|deu\ errado)
      | (this\ page|the\ page|the\ app(lication)?)\ (has\ )?(crashed|could\ ?n.t\ (be\ )?load(ed)?)
      | we\ (hit|ran\ into|encountered)\ an?\ (unexpected\ )?(error|problem|snag)
      | there\ (was|has\ been)\ an?\ (critical\ |unexpected\ )?error | something\ broke
      | (uncaught|unexpected)\ exception | gateway\ time-?out | database\ error
      | error\ establishing\ a\ database\ connection
      | (es\ ist\ )?ein\ (unerwarteter\ )?fehler\ (ist\ )?aufgetreten | interner\ serverfehler
      | (da|es)\ ist\ etwas\ schief\ ?(gelaufen|gegangen) | seite\ nicht\ gefunden
      | une\ erreur\ (inattendue|interne)(\ est\ survenue|\ s.est\ produite)?
      | erreur\ (interne\ )?(du\ )?serveur | page\ (introuvable|non\ trouvée)
      | quelque\ chose\ s.est\ mal\ passé | algo\ (ha\ (salido|ido)|correu)\ mal
      | (se\ ha\ producido|se\ produjo|ha\ ocurrido|ocurrió)\ un\ error(\ inesperado)?
      | erro(r)?\ interno\ d(el|o)\ servidor | página\ (no|não)\ encontrada
      | ocorreu\ um\ erro(\ inesperado)? | qualcosa\ è\ andato\ storto | pagina\ non\ trovata
      | si\ è\ verificato\ un\ errore | errore\ interno\ del\ server
      | er\ (is\ iets\ (mis|fout)\ ?gegaan|ging\ iets\ (mis|fout)|is\ een\ fout\ opgetreden)
      | coś\ poszło\ nie\ tak | wystąpił\ (nieoczekiwany\ )?błąd | något\ gick\ fel
      | noget\ gik\ galt | noe\ gikk\ galt | bir\ (hata\ oluştu|şeyler\ ters\ gitti)
      | что-то\ пошло\ не\ так | произошла\ ошибка | внутренняя\ ошибка\ сервера
      | страница\ не\ найдена | щось\ пішло\ не\ так | (页面)?出错了 | 服务器(内部)?错误 | 發生錯誤
      | 发生错误 | (予期しない|予期せぬ)?(エラー|問題)が発生しました | (오류|문제)가\ 발생했습니다
    )(\W*$ | \s*[.!:(—–-] | \ (while|when|on|loading)\b)
    | \W*(error\W*)?(404|500)\W*(not\ found|error)?\W*$ | \W*(not\ found|whoops|error)\W*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
ERROR_WORDS = re.compile(
    r"\b(error|failed|failure|could ?n.?t|could not|cannot|unable|went wrong|not found)\b", re.I
)
_FAILED_TO_DRAW = re.compile(
    r"\W*(error\W*)?((failed|unable) to|could ?n.?t|could not) (load|render|display)\b"
    r"|\W*error (while )?(loading|rendering)\b",
    re.IGNORECASE,
)
_BARE = re.compile(r"\W*(not found|whoops|error|\d+)\W*$", re.IGNORECASE)
_OF_ERRORS = re.compile(
    r"\b(logs?|docs?|documentation|help|faq|troubleshooting|guide|changelog|incidents?|issues?"
    r"|tickets?|messages?|errors|exceptions|runs?|jobs?|builds?|status|codes)\b",
    re.IGNORECASE,
)
# An error screen replaces the content. A page with more than this only mentions an error.
_SCREEN_CHARACTERS = 700


@builtin_check(order=80)
def shows_no_error_screen(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    title = error_title(seen.after)
    if not title or (title == error_title(seen.before) and not seen.arrived):
        return
    # The status of a refused page is judged with its request, and so is made-up input.
    if got_an_http_error(seen):
        return
    if seen.typed and re.search("not found|404|not be found|not exist", title, re.IGNORECASE):
        return
    pattern = scene.pattern(scene.url)
    yield Symptom(
        "error-screen",
        "major",
        cause=f"{route_at_fault(scene)} {scene.without_ids(title)}",
        former_cause=f"{pattern} {scene.without_ids(title)}",
        title=f'{pattern} shows an error screen: "{first_line(title, 70)}"',
        detail=f"In place of its content the page says: {seen.after.text[:300]}",
        expected="The page shows its content.",
        url=scene.url,
        lead=_may_be_a_record(seen, title),
        expectation=Expectation(rule="no-error-screen", given={"text": title}),
    )


@builtin_check(order=90)
def is_not_blank(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    page = seen.after
    void = flaw_of(page, "void")
    if not ((page.blank or void) and page.is_html and page.url.startswith("http")):
        return
    was_blank = seen.before.blank or flaw_of(seen.before, "void")
    if (was_blank and not seen.arrived) or any(stop.navigation for stop in seen.stops):
        return
    if not page.blank and (seen.load_request_stopped or flaw_of(page, "spinner")):
        return
    if got_an_http_error(seen):
        return
    pattern = scene.pattern(scene.url)
    locator = None if seen.arrived else seen.step.locator
    yield Symptom(
        "blank-page",
        "critical",
        cause=f"{route_at_fault(scene)} {scene.without_ids(locator.name) if locator else ''}",
        former_cause=f"{pattern} {scene.without_ids(locator.name) if locator else ''}",
        title=f"{pattern} goes blank after {seen.step.describe()}"
        if locator
        else f"{pattern} is blank",
        detail=f"The {'content area' if void else 'page'} shows no text, control or picture"
        + (", but for its title." if void and void.doubtful else "."),
        expected="The page shows its content.",
        url=scene.url,
        lead=bool(void and void.doubtful),
        culprit=void.css if void else None,
        expectation=Expectation(rule="has-content", given={"css": void.css if void else "body"}),
    )


def error_title(page: Snapshot) -> str | None:
    if title := _opening_error(page):
        return title
    if page.info.row_count > 1 or len(page.headings) > 3 or _own_controls(page) > 4:
        return None
    said = (line for line in page.lines[:8] if _ERROR_TITLE.match(line) and not _BARE.match(line))
    return next(said, None) or page.traceback or None


def reads_as_an_error(text: str) -> bool:
    """Whether it opens as an error screen does, and says more than "Error" or "Not found"."""
    is_bare = _BARE.match(text) or re.search("not found|not exist|not be found", text, re.I)
    return not is_bare and bool(_ERROR_TITLE.match(text) or _FAILED_TO_DRAW.match(text))


def _may_be_a_record(seen: Observation, title: str) -> bool:
    """Whether the title may be what a record says, or the answer to made-up input."""
    page = seen.after
    if _opening_error(page):  # a ticket with such a title has all its controls below it
        return _own_controls(page) > 4 and _is_about_errors(page, title)
    return seen.typed or _is_about_errors(page, title)


def _is_about_errors(page: Snapshot, title: str) -> bool:
    topics = [route_path(page.url), *(each for each in page.headings if each != title)]
    return _OF_ERRORS.search(" ".join(topics)) is not None


def _opening_error(page: Snapshot) -> str | None:
    if not page.is_html or page.info.row_count > 1:
        return None
    traceback = page.text.startswith("Traceback (most recent call last)")
    if page.text_length > _SCREEN_CHARACTERS and not traceback:
        return None
    opening = re.split(r"(?<=[.!:])\s", page.text, maxsplit=1)[0]
    # A heading below several others heads a section, as in a list of help topics.
    headings = page.headings[:2] if len(page.headings) <= 3 else []
    return next((line for line in (*headings, opening) if _ERROR_TITLE.match(line)), None)


def new_error_alerts(seen: Observation) -> list[str]:
    earlier = () if seen.arrived else seen.before.alerts
    return [text for text in seen.after.alerts if text not in earlier and ERROR_WORDS.search(text)]


def lacks_stopped_data(seen: Observation) -> bool:
    """Whether a page that has just loaded lacks its content because a request was stopped."""
    stops = [stop.request for stop in seen.stops if stop.matters]
    if not stops:
        return False
    page = seen.after
    says_so = page.text_length < _SCREEN_CHARACTERS and ERROR_WORDS.search(page.text)
    listed = page.info.row_count > 1 or any(c.row and not c.shared for c in page.controls)
    is_bare = page.text_length < 200 and not listed and _own_controls(page) < 3
    only_headings = page.text_length < sum(map(len, page.headings)) + 40
    if page.blank or page.awaits_content or error_title(page):
        return True
    if is_bare and (says_so or (only_headings and not _own_controls(page))):
        return True
    # What is plainly a write, and so has no rule, brings no rows to a page that has drawn itself.
    return any(each.rule for each in stops) and bool(
        says_so
        or new_error_alerts(seen)
        or (page.info.has_table and page.info.row_count <= 1 and not page.has_served_row)
        or (is_bare and page.unfilled)
    )


def _own_controls(page: Snapshot) -> int:
    return sum(not control.shared and not control.href for control in page.controls)
