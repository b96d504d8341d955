"""Words a script's error for the developer who has to fix it. Nothing here is part of an id."""

import re

from agent_test.checks.symptom import Scene, first_line
from agent_test.model.observation import Complaint, Exchange
from agent_test.model.patterns import route_path
from agent_test.model.urls import address_of

# Of a thrown object that is no error the browser says only the class, after any field "name".
_ONLY_A_CLASS = re.compile(r"(.{0,60}: )?[\w$]+(\(\d+\))?")
# The console's own account of an object goes one level deep.
_SHALLOW = re.compile(r"([^{\[]*)[{\[].*\b(Array\(\d+\)|Object)[,}\]]")
_READ_HTML = re.compile(r"Unexpected token '?<|MIME type of .text/html")


def headline_of(complaint: Complaint) -> str:
    message = re.sub(r"^Uncaught (\(in promise\) )?", "", complaint.message)
    if complaint.fields and not complaint.stack and _ONLY_A_CLASS.fullmatch(message):
        return first_line(complaint.fields)
    if complaint.fields and not complaint.uncaught and (logged := _SHALLOW.match(message)):
        return first_line(logged[1] + complaint.fields)
    if complaint.script:
        return f"{first_line(message, 70)} in {first_line(route_path(complaint.script), 70)}"
    return first_line(message)


def account_of(complaint: Complaint, scene: Scene) -> str:
    """Its message, its fields, the file that it could not read, and its stack."""
    lines = [complaint.message]
    if complaint.fields:
        lines.append(f"Fields: {complaint.fields}")
    if page := _page_in_place_of_a_file(complaint, scene):
        wanted = "a script" if page.resource == "script" else "data"
        lines.append(
            f"{page.method} {address_of(page.url)} is answered with an HTML page, not {wanted}."
        )
    frames = complaint.sources or complaint.callers
    return "\n".join([*lines, *map(str, frames or [complaint.stack])]).strip()


def _page_in_place_of_a_file(complaint: Complaint, scene: Scene) -> Exchange | None:
    if not _READ_HTML.search(complaint.message):
        return None
    recent = (each for seen in (*scene.earlier[-1:], scene.seen) for each in seen.exchanges)
    pages = [each for each in recent if each.is_html and each.began < complaint.at]
    if complaint.script:
        return next((each for each in pages if each.url == complaint.script), None)
    data = [each for each in pages if each.resource == "data"]
    return data[0] if len({each.url for each in data}) == 1 else None
