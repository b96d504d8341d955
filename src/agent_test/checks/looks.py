"""What a page shows should be whole: its text, its images and its layout."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from agent_test.checks.flaws import component_of, new_flaws
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.findings import Expectation
from agent_test.model.flaws import Flaw
from agent_test.model.patterns import is_parameter, segments_of

_LEAKS = {
    "object": "an object in place of its text",
    "date": "a date that could not be read",
    "value": "a value that is missing",
    "nothing": "a value that is missing",
    "template": "a template mark that was not filled in",
    "translation": "a missing translation",
    "key": "a translation key",
    "markup": "markup as text",
    "encoding": "text in the wrong encoding",
}
_OF_THE_LAYOUT = ("overlap", "hidden", "badge", "cut-off", "out-of-reach", "lost-arrow", "sideways")


@builtin_check(order=150)
def shows_no_program_text(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    typed = [each.step.value for each in (*scene.earlier, seen) if each.step.action == "fill"]
    for flaw in new_flaws(seen, "leak"):
        kind = flaw.rule.partition(":")[2]
        if any(flaw.found in (value or "") for value in typed):
            continue
        where = f' under "{flaw.caption}"' if flaw.caption else ""
        place = {"frame": flaw.css, "css": flaw.other} if flaw.other else {"css": flaw.css}
        yield Symptom(
            "bad-text",
            "minor" if kind in ("markup", "encoding", "key", "translation") else "major",
            cause=_cause_of_leak(scene, flaw, kind),
            title=f'The page shows "{first_line(flaw.found, 50)}"{where}',
            detail=f'It shows {_LEAKS[kind]}{where}: "{flaw.text}"',
            expected="The page shows the real value or wording.",
            url=scene.url,
            # "Invalid date" is also how a form refuses one that we made up.
            lead=flaw.doubtful or seen.load_request_stopped or (kind == "date" and bool(typed)),
            culprit=flaw.css,
            expectation=Expectation(rule="bad-text", given={**place, "text": flaw.found}),
        )


@builtin_check(order=155)
def names_hold_no_program_text(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    typed = [each.step.value for each in (*scene.earlier, seen) if each.step.action == "fill"]
    for flaw in new_flaws(seen, "name"):
        kind, attribute = flaw.rule.partition(":")[2], flaw.caption
        if any(flaw.found in (value or "") for value in typed):
            continue
        who = "A tooltip" if attribute == "title" else "A screen reader"
        yield Symptom(
            "bad-text",
            "minor",
            cause=_cause_of_leak(scene, flaw, kind)
            if kind in ("key", "translation")
            else f"{attribute} {flaw.found} {component_of(scene, flaw)}",
            title=f'An element has "{first_line(flaw.text, 50)}" as its {attribute}',
            detail=f'{who} gives {_LEAKS[kind]}: {attribute}="{flaw.text}"',
            expected="The name has the real value or wording.",
            url=scene.url,
            lead=flaw.doubtful or seen.load_request_stopped,
            culprit=flaw.css,
            expectation=Expectation(
                rule="bad-text", given={"css": flaw.css, "text": flaw.found, "attribute": attribute}
            ),
        )


def _cause_of_leak(scene: Scene, flaw: Flaw, kind: str) -> str:
    if kind in ("key", "translation"):
        return flaw.found.rpartition(".")[0] or flaw.found  # a whole section is missing, as a rule
    if kind == "template" and len(flaw.found) > 4:
        return flaw.found
    found = kind if kind in ("markup", "encoding") else flaw.found
    pattern = scene.pattern(scene.url)
    if flaw.shared:
        return f"{found} {component_of(scene, flaw)}"
    if flaw.caption:
        return f"{found} {scene.without_ids(flaw.caption)}"
    # The words around it tell two leaks apart, unless they are a record's.
    of_a_record = flaw.repeated or any(map(is_parameter, segments_of(pattern)))
    return (
        f"{found} {component_of(scene, flaw)} {'' if of_a_record else scene.without_ids(flaw.text)}"
    )


@builtin_check(order=160)
def draws_its_images(scene: Scene) -> Iterator[Symptom]:
    """One that the app answers with an error status is judged with its request."""
    for flaw in new_flaws(scene.seen, "image"):
        reply = next((each for each in scene.seen.exchanges if each.url == flaw.found), None)
        if flaw.found.startswith("data:"):
            address, why = f"data: in {component_of(scene, flaw)}", "holds no picture"
        elif reply and reply.own and reply.status in (200, 204):
            address = re.sub(r"\d+", "0", scene.endpoint(flaw.found))
            why = "is answered with something that is no picture"
        elif reply and not reply.own and reply.status in (404, 410):
            address, why = urlsplit(flaw.found).netloc, f"returned {reply.status}"
        else:
            continue
        yield Symptom(
            "broken-image",
            "minor",
            cause=component_of(scene, flaw) if flaw.repeated else address,
            title=f'The image "{first_line(flaw.text or address, 60)}" is broken',
            detail=f"{first_line(flaw.found, 200)} {why}.",
            expected="The image shows.",
            url=scene.url,
            lead=reply is not None and not reply.own,
            culprit=flaw.css,
            expectation=Expectation(rule="image-drawn", given={"css": flaw.css}),
        )


@builtin_check(order=170)
def fits_together(scene: Scene) -> Iterator[Symptom]:
    pattern = scene.pattern(scene.url)
    for flaw in new_flaws(scene.seen, *_OF_THE_LAYOUT):
        text, found = (f'"{first_line(each, 40)}"' for each in (flaw.text, flaw.found))
        rule, title, detail = {
            "overlap": ("apart", f"{text} overlaps {found}", "One text is drawn over the other."),
            "hidden": ("apart", f"{found} is hidden under {text}", "It is so as the page loads."),
            "badge": (
                "apart",
                f"The badge {text} covers the label {found}",
                "Part of the control's label cannot be read.",
            ),
            "cut-off": (
                "in-reach",
                f"The text {text} is cut off",
                f"It overflows the {flaw.found} edge, with no ellipsis or scroll bar.",
            ),
            "out-of-reach": (
                "in-reach",
                f"The control {text} is cut off, out of reach",
                f"It overflows the {flaw.found} edge, with no scroll bar to reach it.",
            ),
            "lost-arrow": (
                "in-reach",
                f"The select {text} is cut off",
                "Its end and its arrow overflow the right edge, with no scroll bar to reach them.",
            ),
            "sideways": (
                "fits-window",
                f"{pattern} scrolls sideways",
                f"The page is {flaw.found} pixels wide, which is wider than the window.",
            ),
        }[flaw.rule]
        if flaw.rule == "cut-off" and any(
            (each.rule, each.css, each.doubtful) == ("out-of-reach", flaw.css, False)
            for each in scene.seen.after.flaws
        ):
            continue
        yield Symptom(
            "layout",
            "major" if flaw.rule == "out-of-reach" else "minor",
            cause=f"{rule} {pattern if flaw.group else component_of(scene, flaw)}",
            title=title,
            detail=detail,
            expected="All text can be read and all controls reached, within the window's width.",
            url=scene.url,
            lead=flaw.doubtful or _lacks_its_styles(scene),
            culprit=flaw.css,
            expectation=Expectation(
                rule=rule, given={"css": flaw.css, "other": flaw.other, "kind": flaw.rule}
            ),
        )


def _lacks_its_styles(scene: Scene) -> bool:
    """As on a machine that cannot reach the host of a style sheet."""
    return any(
        each.resource == "style" and not 200 <= (each.status or 0) < 400 and "font" not in each.url
        for seen in (*scene.earlier, scene.seen)
        for each in seen.exchanges
    )


@builtin_check(order=180)
def is_accessible(scene: Scene) -> Iterator[Symptom]:
    for broken in scene.seen.after.violations:
        which = f"{broken.count} elements, such as" if broken.count > 1 else "the element"
        yield Symptom(
            "accessibility",
            "minor",
            cause=broken.rule,
            title=broken.help,
            detail=f"The axe-core rule {broken.rule} fails for {which} {', '.join(broken.css)}."
            f" See {broken.link}",
            expected="The page meets WCAG 2.1 at level AA.",
            url=scene.url,
            culprit=broken.css[0],
            expectation=Expectation(rule="accessibility", given={"rule": broken.rule}),
        )
