"""A control should do something, a click should reach it, and a dialog should close."""

import re
from collections.abc import Iterator

from agent_test.checks.flaws import (
    component_of,
    flaw_of,
    new_flaws,
    script_or_request_failed,
    since_load,
)
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.findings import Expectation
from agent_test.model.flaws import Flaw
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Step
from agent_test.policy import lexicon

ESCAPE = Step(action="press", value="Escape")
_PROMISES_AN_EFFECT = ("button", "link", "tab", "menuitem", "checkbox", "switch")
# What these ask for may be so already, or happen where the page cannot show it.
_MAY_DO_NOTHING = re.compile(
    r"\b(clear|reset|refresh|reload|retry|apply|search|find|filter|go|update|sort|today|now|all"
    r"|none|default|top|home|first|last|prev\w*|next|back|undo|redo|zoom|fit|cent(er|re)|cancel"
    r"|discard|revert|selected|selection|bulk|compare|(re)?calculate|increase|decrease|stop|pause"
    r"|copy|print|save|done|ok|bold|italic|underline|up|down|left|right|collapse|expand)\b",
    re.IGNORECASE,
)
_DOES_SOMETHING = re.compile(
    r"\W*(add|new|create|edit|open|view|show|see|details?|export|download|import|upload|invite"
    r"|share|send|duplicate|preview|manage|configure|generate|contact|learn|read|more|load|help"
    r"|settings|archive|delete|remove|assign|schedule|start|run|request|change)\b",
    re.IGNORECASE,
)
_MAY_CLOSE = re.compile(
    r"\b(ok|okay|done|back|understood|finish|exit|leave|keep|stay|return|close|cancel|discard)\b",
    re.IGNORECASE,
)
_MAX_CLOSING_CONTROLS = 4


@builtin_check(order=110)
def does_something(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    idle, control = flaw_of(seen.after, "idle"), locate(seen.step, seen.before)
    if idle is None or control is None or not _came_to_nothing(scene):
        return
    is_button = control.role == "generic" and "button-class" in idle.hints
    if not (is_button or control.role in _PROMISES_AN_EFFECT) or control.disabled:
        return
    if control.href and not _is_an_anchor(control.href, seen.before.url):
        return
    if _has_done_its_work(scene, control):
        return
    if "to-top" in idle.hints and _names_the_page(control, seen.before):
        return
    excuse = _excuse(scene, control, idle)
    if excuse and ("has-handler" in idle.hints or control.submits) and _is_plainly_idle(control):
        return
    name = scene.without_ids(control.name)
    # In a row, the rest of a label may name the record.
    label = (name.split() or [control.icon])[0] if control.row else name or control.icon
    if control.row and control.row.label and control.name.startswith(control.row.label):
        label = idle.caption
    what = control.locator().model_copy(update={"row": None}).describe()
    yield Symptom(
        "dead-control",
        "minor" if _is_a_mere_link(control, idle) else "major",
        cause=f"{control.role} {label} {component_of(scene, idle)}",
        title=f"The {what} does nothing",
        detail="A click changes nothing on the page, sends no request and opens nothing."
        + (f" But {excuse}." if excuse else ""),
        expected="It does what its label says, or is shown as disabled.",
        url=seen.before.url,
        lead=excuse is not None,
        culprit=idle.css,
        expectation=Expectation(rule="has-effect", given={"css": idle.css}),
    )


def _is_an_anchor(href: str, url: str) -> bool:
    page, _, fragment = href.partition("#")
    return page == url.partition("#")[0] and fragment[:1] not in "/!" and fragment != "top"


def _names_the_page(control: Control, page: Snapshot) -> bool:
    """As the last link of a breadcrumb does, or the first of a table of contents."""
    name = control.name.casefold()
    is_a_title = any(name in each.casefold() for each in (page.info.title, *page.headings[:2]))
    return control.role == "link" and len(name) > 2 and is_a_title and not _orders(control)


def _orders(control: Control) -> bool:
    return _DOES_SOMETHING.match(control.name) is not None or _closes(control)


def _is_a_mere_link(control: Control, idle: Flaw) -> bool:
    """Whether it offers a place to go, as opposed to something that the user wants done."""
    return control.role == "link" and "button-class" not in idle.hints and not _orders(control)


def _came_to_nothing(scene: Scene) -> bool:
    seen = scene.seen
    before, after = seen.before, seen.after
    if seen.complaints or seen.native or seen.popups or seen.stopped or seen.exchanges:
        return False
    if any(stop.request.category == "external" for stop in seen.stops):
        return False
    here = [
        (p.document, p.url.partition("#")[0], p.text_length, p.overlays) for p in (before, after)
    ]
    controls = [[(c.css, c.on, c.disabled) for c in page.controls] for page in (before, after)]
    return here[0] == here[1] and controls[0] == controls[1]


def _has_done_its_work(scene: Scene, control: Control) -> bool:
    """Whether what an earlier hover or click on it has brought up is still there."""
    present = {each.css for each in scene.seen.after.controls}
    for earlier in since_load(scene):
        used = locate(earlier.step, earlier.before)
        if earlier is scene.seen or earlier.arrived or used is None:
            continue
        outer, inner = sorted((f"{used.css} ", f"{control.css} "), key=len)
        if outer == inner or (earlier.step.action == "hover" and inner.startswith(outer)):
            known = {each.css for each in earlier.before.controls} | {control.css}
            if present & {each.css for each in earlier.after.controls} - known:
                return True
    return False


def _is_plainly_idle(control: Control) -> bool:
    return _MAY_DO_NOTHING.search(control.name) is not None and not _closes(control)


def _closes(control: Control) -> bool:
    return control.floating and lexicon.dismisses(control.name or control.hint)


def _excuse(scene: Scene, control: Control, idle: Flaw) -> str | None:
    """Why doing nothing may be right."""
    history, hints = since_load(scene), idle.hints
    loads = [each for each in history if each.arrived]
    if any(seen.threw for seen in loads) or any(
        each.resource == "script" and not 200 <= (each.status or 0) < 400
        for seen in history
        for each in seen.exchanges
        if each.own or "has-handler" not in hints
    ):
        return "a script of the page has failed"
    if "tooltip" in hints or re.match(r"(\?|i|ⓘ|info)$", control.name):
        return "it may only hold a tooltip"
    acts = _orders(control)
    if "stands-out" in hints and not acts and control.on is not False:
        return "it may be the one that is chosen already"
    is_plain = "has-handler" not in hints or (
        "followed" in hints and _is_a_mere_link(control, idle)
    )
    if "authored" in hints and (is_plain or "followed" in hints):
        return "it is part of a document, where it may be a sample"
    if is_plain:
        return _excuse_without_a_script(control, idle)
    if scene.seen.load_request_stopped:
        return "a request of the page was stopped"
    if "timer-set" in hints:
        return "it has set a timer"
    if _closes(control) or (control.on is False and control.role != "button"):
        return None
    if not acts and _is_on_show(control, scene.seen.before):
        return "the page may show it already"
    if "has-media" in hints and not acts:
        return "it may work a canvas, a player or a frame"
    if _MAY_DO_NOTHING.search(control.name) or "empty-field" in hints:
        return "there may be nothing for it to do"
    rows = [c for c in scene.seen.before.controls if c.role == "checkbox" and c.row]
    if rows and not control.row and not any(c.on for c in rows) and not _needs_no_row(control):
        return "it may need a row to be ticked"
    if not acts and ("english" not in hints or not re.search(r"[A-Za-z]{3}", control.name)):
        return "its label does not tell what it should do"
    # A script may rightly decide to do nothing, as for the view that is on show. So either the
    # label must order something, or the page must show that the control is not in that state.
    meaning = lexicon.meaning_of(control.name)
    orders = acts or (meaning is not None and meaning.sense != "views" and meaning.grade != "noun")
    lacks_a_target = control.href and not control.shared and "reads-the-hash" not in hints
    if orders or lacks_a_target or "unwired" in hints or _sibling_is_on_show(scene, control):
        return None
    return "its label may name what is on show already"


def _excuse_without_a_script(control: Control, idle: Flaw) -> str | None:
    """A link need only go where its address says, unless more than its label promises otherwise."""
    is_a_figure = re.fullmatch(r"[\d\s/.…]+", control.name) is not None
    if is_a_figure or not (control.name or control.role == "button"):
        return "it has no label"
    if not _is_a_mere_link(control, idle):
        return None
    if "to-top" in idle.hints:
        is_a_placeholder = "odd-link" in idle.hints and not _MAY_DO_NOTHING.search(control.name)
        return None if is_a_placeholder else "it leads to the top of the page, as its address says"
    return "its address may name the view on show" if "reads-the-hash" in idle.hints else None


def _sibling_is_on_show(scene: Scene, control: Control) -> bool:
    page = scene.seen.before
    siblings = [each for each in page.controls if each.shape == control.shape][:20]
    return sum(_is_on_show(each, page) for each in siblings) == 1


def _is_on_show(control: Control, page: Snapshot) -> bool:
    """Whether it is one entry of a list, and the page names it once more, as its details would."""
    alike = [each.name for each in page.controls if each.shape == control.shape]
    if len(alike) < 3 or alike.count(control.name) > 1 or not control.name:
        return False
    return len(re.findall(rf"(?<!\w){re.escape(control.name)}(?!\w)", page.text)) > 1


def _needs_no_row(control: Control) -> bool:
    return (
        re.match(r"\W*(new|create|import|invite|help|settings)\b", control.name, re.I) is not None
    )


@builtin_check(order=120, browser_shows_it=True)
def can_be_clicked(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    cover, control = flaw_of(seen.after, "cover"), locate(seen.step, seen.before)
    if not (seen.missed and cover and control) or control.role in ("generic", "row"):
        return
    hints = set(cover.hints)
    if "stacked" in hints or "locked" in hints or {"interactive", "invisible"} <= hints:
        return
    # What an earlier step has opened is meant to lie over the page, unless it cannot be seen.
    opened = not all(each.arrived for each in since_load(scene) if each is not seen)
    meant = bool(hints & {"interactive", "closable"}) or (opened and not control.floating)
    plain = "an invisible element" if "invisible" in hints else "another element"
    what = f'"{cover.text}"' if cover.text else plain
    yield Symptom(
        "covered-control",
        "major",
        cause=component_of(scene, cover),
        title=f"The {seen.step.target} is covered and cannot be clicked",
        detail=f"Every click on it lands on {what} ({cover.css}), however the page is scrolled.",
        expected="A click reaches the control.",
        url=scene.url,
        lead=(meant and "invisible" not in hints) or seen.load_request_stopped,
        culprit=cover.other,
    )


@builtin_check(order=130)
def no_layer_covers_the_page(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    if (
        seen.after.busy
        or flaw_of(seen.after, "spinner")
        or seen.after.notice
        or script_or_request_failed(seen)
    ):
        return
    # One that a click has just put up may belong to a menu that has nothing to show.
    is_left_over = flaw_of(seen.before, "modal") is not None
    for layer in new_flaws(seen, "veil"):
        yield Symptom(
            "covered-control",
            "critical",
            cause=component_of(scene, layer),
            title=f"An empty layer covers all of {scene.pattern(scene.url)}",
            detail=f"No click gets through {layer.css}, and it holds no dialog.",
            expected="The page can be used.",
            url=scene.url,
            lead=seen.load_request_stopped
            or (("has-handler" in layer.hints or not seen.arrived) and not is_left_over),
            culprit=layer.css,
            expectation=Expectation(rule="uncovered", given={"css": layer.css}),
        )


def closing_controls(page: Snapshot) -> list[Control]:
    """The controls of a modal dialog that may close it, the likeliest first."""
    found = [
        each
        for each in page.controls
        if each.gesture == "click" and not (each.disabled or each.entry or each.href)
        if lexicon.dismisses(each.name or each.hint)
        or (_MAY_CLOSE.search(each.name) and not lexicon.is_destructive(each.name))
        or (_is_bare_icon(each) and not lexicon.is_destructive(each.hint))
    ]
    return sorted(found, key=lambda each: not _closes(each))[:_MAX_CLOSING_CONTROLS]


def _is_bare_icon(control: Control) -> bool:
    return control.role in ("button", "link", "generic") and not re.search(r"\w", control.name)


def may_be_trapped(seen: Observation) -> bool:
    """Whether a modal dialog has opened with no way out, or is still open after a click on one."""
    now, then = flaw_of(seen.after, "modal"), flaw_of(seen.before, "modal")
    if (
        now is None
        or seen.arrived
        or seen.stopped
        or seen.after.notice
        or script_or_request_failed(seen)
    ):
        return False
    if any(name.startswith(("menu", "listbox")) for name in seen.after.overlays):
        return False
    if then is None:
        return not closing_controls(seen.after)
    used = locate(seen.step, seen.before)
    return _stays(seen) and used is not None and _closes(used)


def _stays(seen: Observation) -> bool:
    now, then = flaw_of(seen.after, "modal"), flaw_of(seen.before, "modal")
    if now is None or then is None or (now.css, now.text) != (then.css, then.text):
        return False
    # Asking "Discard your changes?" is an answer too.
    before, after = ([(c.css, c.name) for c in p.controls] for p in (seen.before, seen.after))
    return before == after and not (seen.native or seen.stopped or seen.arrived)


@builtin_check(order=140)
def lets_dialogs_close(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    modal = flaw_of(seen.after, "modal")
    escaped = (seen.step.action, seen.step.value) == (ESCAPE.action, ESCAPE.value)
    if not escaped or modal is None or not _stays(seen) or flaw_of(seen.after, "spinner"):
        return
    tries = []
    for earlier in reversed(scene.earlier):
        if not _stays(earlier):
            break
        tries.append(earlier)
    closers = closing_controls(seen.after)
    tried = {each.step.locator.css for each in tries if each.step.locator}
    if any(closer.css not in tried for closer in closers) or any(
        map(script_or_request_failed, tries)
    ):
        return
    controls = seen.after.controls
    # A question may have to be answered, and a dialog that comes with the page may be its gate.
    # So a button must say that it closes, or nothing may be left that could be the way out.
    choices = [c for c in controls if c.gesture == "click" and not c.entry and c not in closers]
    only_saves = all(c.submits or lexicon.saves(c.name) for c in choices) and len(choices) < 2
    is_a_form = any(c.entry for c in controls)
    has_no_other_way = (only_saves and not closers) if is_a_form else not choices
    is_plain = any(map(_closes, closers)) or (has_no_other_way and "corner-icon" not in modal.hints)
    asked_for = any(not flaw_of(each.after, "modal") for each in since_load(scene))
    names = ", ".join(f'"{closer.name or "the icon"}"' for closer in closers)
    yield Symptom(
        "dialog-trap",
        "major",
        cause=f"{component_of(scene, modal)} {scene.without_ids(modal.text).partition(' ')[0]}",
        title=f'The dialog "{modal.text}" cannot be closed',
        detail=(
            f"It stays open after {names}," if closers else "It has no close button, and stays open"
        )
        + " after Escape and after a click beside it.",
        expected="A button or Escape closes the dialog.",
        url=scene.url,
        lead=not (asked_for and is_plain) or "framed" in modal.hints,
        culprit=modal.css,
        expectation=Expectation(rule="dialog-closes", given={"css": modal.css}),
    )
