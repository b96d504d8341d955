"""report.html: one file that needs no server and no network."""

import base64
import hashlib
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.codegen.finding_test import function_of, path_of_test
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import SEVERITIES, Finding
from agent_test.model.text import counted
from agent_test.model.urls import address_of, origin_of
from agent_test.report import agent_work
from agent_test.report.changes import marked, remarks
from agent_test.report.gaps import OPERATION_COLUMNS, gap_tables, gaps_by_route, operation_rows
from agent_test.report.local_paths import LocalPaths
from agent_test.report.pictures import picture_in
from agent_test.report.priority import by_priority
from agent_test.report.route_tiles import route_tiles, route_trees
from agent_test.report.step_words import in_words
from agent_test.report.summary import WRITE_COLUMNS, RunSummary
from agent_test.report.wording import (
    accept_command,
    describe_proof,
    legible,
    relative_to_cwd,
    replay_command,
)

if TYPE_CHECKING:
    from jinja2 import Template

# So that the file can be sent on alone. Further pictures, and the thumbnails, are linked.
_MAX_EMBEDDED = 60
_MAX_OPEN = 10


def render_html(summary: RunSummary, folder: OutputFolder) -> str:
    findings, leads = by_priority(summary.findings), by_priority(summary.leads)
    doubtful = [*leads, *summary.unconfirmed]
    listed = [*findings, *doubtful, *summary.ignored]
    groups: defaultdict[str, list[Any]] = defaultdict(list)
    for tile in route_tiles(summary):
        groups[tile.group].append(tile)
    changes = summary.changes.open[: _MAX_EMBEDDED // 2] if summary.changes else []
    embedded = {each.id for each in changes} | {
        each.id for its in (findings, doubtful) for each in its[:_MAX_EMBEDDED]
    }
    # A folder that lies elsewhere has no name that would hold on another machine.
    is_elsewhere = Path(relative_to_cwd(folder.root)).is_absolute()
    out = Path() if is_elsewhere else Path(relative_to_cwd(folder.root))
    gaps, paths = gaps_by_route(summary), [folder.root, *_inputs(summary)]
    return render_page(
        "report.html",
        scripts=("pictures.js", "filters.js", "report.js"),
        paths=paths,
        summary=summary,
        findings=findings,
        leads=leads,
        opened={each.id for each in findings[:_MAX_OPEN]},
        severities=[each for each in SEVERITIES if any(f.severity == each for f in listed)],
        kinds=Counter(each.kind for each in findings).most_common()
        + sorted({(each.kind, 0) for each in listed} - {(each.kind, 0) for each in findings}),
        faulty_routes=sorted({route for each in listed for route in each.routes}),
        coverage=summary.coverage,
        groups=groups,
        write_columns=WRITE_COLUMNS,
        operation_columns=OPERATION_COLUMNS,
        operations=operation_rows(summary),
        trees=route_trees(summary),
        gaps=gap_tables(summary),
        gaps_by_route=gaps,
        tests=_tests([*findings, *summary.accessibility], folder, LocalPaths(paths)),
        model_sentences=agent_work.sentences(summary),
        picture=lambda owner, name: picture_in(folder, name, embed=owner.id in embedded),
        marked=marked,
        remarks=remarks,
        commands_run_in=folder.root.name if is_elsewhere else None,
        accept=lambda change: accept_command(change.id, out),
        replay=partial(replay_command, out=out),
        pytest=lambda path: shlex.join(["pytest", (out / path).as_posix()]),
        link=partial(_link, summary.base_url),
        test_of=path_of_test,
        function_of=function_of,
        describe_proof=describe_proof,
        address_of=address_of,
        counted=counted,
    )


def render_page(
    template: str, *, scripts: Sequence[str], paths: Iterable[Path], **given: object
) -> str:
    """The page shows `paths` by their names alone."""
    script = "\n".join(map(_read_template, scripts))
    page = _template(template).render(
        given,
        style=_read_template("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        without_paths=LocalPaths(paths).hidden_in,
        in_words=in_words,
    )
    return legible(page)


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, StrictUndefined, pass_context  # slow to import

    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=pass_context(lambda context, value: context["without_paths"](value)),
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_read_template(name))


def _inputs(summary: RunSummary) -> list[Path]:
    """What the run was given by name. Some of it is files."""
    names = (
        summary.comparison and summary.comparison.name,
        summary.changes and summary.changes.base,
        summary.api and summary.api.source,
    )
    return [Path(name) for name in names if name]


def _link(base_url: str, url: str) -> str | None:
    """Only the app's own addresses become links."""
    return url if url.startswith("http") and origin_of(url) == origin_of(base_url) else None


def _tests(findings: Iterable[Finding], folder: OutputFolder, paths: LocalPaths) -> dict[str, Any]:
    """Each test file as the numbers of its blocks, since all files share most of them."""
    blocks: dict[str, int] = {}
    numbers = {}
    for path in filter(None, map(path_of_test, findings)):
        with suppress(OSError, ValueError):
            test = (folder.root / path).read_text(encoding="utf-8")
            parts = paths.masked_in(test).split("\n\n\n")
            numbers[path] = [blocks.setdefault(part, len(blocks)) for part in parts]
    return {"blocks": list(blocks), "files": numbers}


def _read_template(name: str) -> str:
    return (files("agent_test.report") / "templates" / name).read_text(encoding="utf-8")
