"""A page's content security policy should not block what the page itself asks for."""

import re
from collections.abc import Iterator

from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.urls import address_of, origin_of

# Without an image or a font, the page is still of use.
_BREAKS_THE_PAGE = ("script", "style", "connect", "worker", "frame", "form")


@builtin_check(order=45)
def policy_lets_the_page_work(scene: Scene) -> Iterator[Symptom]:
    """The browser's refusal is one reason. That it is the app's own file or markup is the other."""
    seen = scene.seen
    for flaw in seen.after.flaws:
        rule, _, directive = flaw.rule.partition(":")
        if rule != "blocked":
            continue
        what = directive.partition("-")[0]
        is_own = origin_of(re.sub("^ws", "http", flaw.found)) == origin_of(scene.url)
        if is_own and what in ("script", "style"):
            continue  # such a request is seen to fail, and is judged with the others
        if flaw.found == "inline":
            subject = "an event handler" if directive == "script-src-attr" else f"an inline {what}"
            source = "inline"
        elif is_own:
            subject, source = address_of(flaw.found), "self"
        else:
            subject, source = flaw.found, origin_of(flaw.found) or flaw.found
        is_sure = is_own or not flaw.doubtful
        yield Symptom(
            "broken-image" if what == "img" else "request-failed",
            "major" if is_sure and what in _BREAKS_THE_PAGE else "minor",
            cause=f"policy {directive} {source}",
            title=f"The content security policy blocks {subject}",
            detail=f"The page asks for {subject}, which its own policy forbids by {directive}.",
            expected="The policy allows all that the page needs.",
            url=scene.url,
            lead=not is_sure,
            culprit=None if flaw.css == "html" else flaw.css,
        )
