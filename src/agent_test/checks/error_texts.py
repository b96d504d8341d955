"""A page that works should not have a program's error in one of its parts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.checks.flaws import component_of, new_flaws, script_or_request_failed
from agent_test.checks.reasons import after_our_input
from agent_test.checks.registry import builtin_check
from agent_test.checks.screens import reads_as_an_error
from agent_test.checks.symptom import Scene, Symptom, first_line, symptom
from agent_test.model.patterns import is_parameter, segments_of

_ONLY_A_NOTE = ("Notice", "Deprecated", "Strict Standards")
_EXPECTED = "The page shows its content, and no message that is meant for programmers."


@builtin_check(order=140)
def shows_no_error_text(scene: Scene) -> Iterator[Symptom]:
    """A runtime's wording is one reason. Its markup, its style or its place must be another."""
    seen = scene.seen
    of_a_record = any(map(is_parameter, segments_of(scene.pattern(scene.url))))
    for flaw in new_flaws(seen, "error-text"):
        said = [first_line(re.sub(r"^\w*Error: ", "", each.message)) for each in seen.complaints]
        if any(len(each) > 8 and each in flaw.found for each in said):
            continue  # it is reported as the script's error
        # A record may hold an error as its data, and a form may answer made-up input with one.
        may_be_data = flaw.doubtful or (of_a_record and flaw.rule == "error-text:said")
        is_printed = flaw.rule == "error-text:printed"
        found = symptom(
            scene,
            f'The page shows an error as text: "{first_line(flaw.found, 80)}"',
            detail=f"Amid its content the page says: {flaw.found}",
            expected=_EXPECTED,
            kind="bad-text",
            severity="minor" if flaw.found.startswith(_ONLY_A_NOTE) else "major",
            cause=f"error {scene.without_ids(_without_folders(flaw.found))}",
            culprit=flaw.css,
            shows=flaw.found[:80],
        )
        is_lead = may_be_data or seen.load_request_stopped or (seen.typed and not is_printed)
        may_be_ours = seen.made_up and not (is_lead or is_printed)
        yield after_our_input(found) if may_be_ours else replace(found, lead=is_lead)


@builtin_check(order=141)
def has_no_failed_panel(scene: Scene) -> Iterator[Symptom]:
    """A component that catches its own error leaves nothing in the console."""
    seen = scene.seen
    if script_or_request_failed(seen) or seen.complaints or any(new_flaws(seen, "error-text")):
        return
    # What a panel needs may be out of this machine's reach, or of this account's.
    is_cut_off = any(each.failure or (each.status or 0) >= 400 for each in seen.exchanges)
    for flaw in new_flaws(seen, "failed-panel"):
        if reads_as_an_error(flaw.found):
            found = symptom(
                scene,
                f'A panel shows an error in place of its content: "{first_line(flaw.found, 60)}"',
                expected="The panel shows its content.",
                kind="bad-text",
                cause=f"panel {scene.pattern(scene.url)} {component_of(scene, flaw)}",
                culprit=flaw.css,
                shows=flaw.found[:80],
            )
            is_lead = is_cut_off or seen.typed or seen.load_request_stopped or bool(seen.stops)
            may_be_ours = seen.made_up and not is_lead
            yield after_our_input(found) if may_be_ours else replace(found, lead=is_lead)


def _without_folders(message: str) -> str:
    """Where an app is installed differs from one machine to the next."""
    return re.sub(r"(?<=\s)(?:[A-Z]:)?[\\/]\S*[\\/]", "", message)
