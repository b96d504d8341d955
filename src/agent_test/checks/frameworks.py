"""What React, Vue and their like mean by the things that they log."""

import re

from agent_test.model.observation import Complaint
from agent_test.model.stack_traces import frames_in

_WARNING = re.compile(
    r"\A(Warning: |\[Vue warn\]|\[svelte\] |MUI( X)?: |(\w*Error: )?NG0100|React does not recognize"
    r"|Received `|Invalid DOM property|In HTML, |Encountered two children with the same key"
    r"|You provided a `|A component is changing an? (un)?controlled|Cannot update a component"
    r"|Unknown event handler|Invalid value for prop|An empty string \("
    r"|<\w+> cannot contain a nested|`\w+` requires a `|Each child in a list)"
)
# The page is rendered anew and works, though React throws some of these.
_HYDRATION = re.compile(
    r"\A[^\n]{0,30}(Hydration (failed|completed but|\w+ mismatch|\w+ \w+ mismatch)|A tree hydrated"
    r"|Text content d\w+ not match|There was an error while hydrating"
    r"|Minified React error #(418|423|425)\b)"
)
_CAUGHT = re.compile(r"\n\s*The above error occurred in ")
_BUILD_ERROR = re.compile(
    r"\A(\w*Error: |\[webpack-dev-server\] ERROR in )?(?P<file>\.\.?/\S+?\.\w+)([: ][\d:-]+)? *\n"
)


def unbuilt_file(complaint: Complaint) -> str | None:
    """The file that a bundler could not build, if that is what the complaint passes on."""
    found = _BUILD_ERROR.search(complaint.message)
    return found["file"] if found else None


def explains_a_failed_page(complaint: Complaint) -> bool:
    return thrown_on_server(complaint) or unbuilt_file(complaint) is not None


def warning_in(complaint: Complaint) -> str | None:
    """What a framework's warning is about, without the values that differ from page to page."""
    message = complaint.message
    if _HYDRATION.search(message):
        return "hydration"
    if complaint.uncaught or not _WARNING.search(message):
        return None
    sentence = re.split(r"\.\s|\n", message, maxsplit=1)[0]
    return re.sub(r"(same key), .*", r"\1", sentence)


def broke_a_component(complaint: Complaint) -> bool:
    """Whether it is an error that React caught, and that took a part of the page with it."""
    return _CAUGHT.search(complaint.message) is not None


def thrown_on_server(complaint: Complaint) -> bool:
    thrown = complaint.uncaught or broke_a_component(complaint)
    return thrown and any(frame.on_server for frame in frames_in(complaint.stack)[:1])
