"""report.html: one file that needs no server and no network."""

import base64
import hashlib
import io
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from agent_test.codegen.finding_test import function_of, path_of_test
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import SEVERITIES, Finding
from agent_test.model.text import counted
from agent_test.model.urls import address_of, origin_of
from agent_test.report import agent_work
from agent_test.report.changes import marked, remarks
from agent_test.report.coverage import some_of
from agent_test.report.gaps import OPERATION_COLUMNS, gap_tables, operation_rows
from agent_test.report.route_tiles import route_tiles, route_trees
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


def render_html(summary: RunSummary, folder: OutputFolder) -> str:
    script = _read_template("report.js")
    embedded = {finding.id for finding in summary.findings[:_MAX_EMBEDDED]}
    groups: defaultdict[str, list[Any]] = defaultdict(list)
    for tile in route_tiles(summary):
        groups[tile.group].append(tile)
    changes = summary.changes.open[: _MAX_EMBEDDED // 2] if summary.changes else []
    embedded |= {each.id for each in changes}
    return render_page(
        "report.html",
        summary=summary,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        severities=SEVERITIES,
        kinds=Counter(finding.kind for finding in summary.findings),
        faulty_routes=sorted({route for each in summary.findings for route in each.routes}),
        coverage=summary.coverage,
        groups=groups,
        write_columns=WRITE_COLUMNS,
        operation_columns=OPERATION_COLUMNS,
        operations=operation_rows(summary.api) if summary.api else [],
        trees=route_trees(summary),
        gaps=gap_tables(summary),
        model_sentences=agent_work.sentences(summary),
        picture=lambda owner, name: _picture(name, folder, embed=owner.id in embedded),
        marked=marked,
        remarks=remarks,
        accept=lambda change: accept_command(change.id, folder.root),
        replay=partial(replay_command, out=folder.root),
        pytest=lambda finding: _pytest_command(finding, folder),
        link=partial(_link, summary.base_url),
        test_of=path_of_test,
        function_of=function_of,
        describe_proof=describe_proof,
        address_of=address_of,
        counted=counted,
        some_of=some_of,
    )


def render_page(template: str, **given: object) -> str:
    return legible(_template(template).render(given, style=_read_template("report.css")))


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, StrictUndefined  # slow to import

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_read_template(name))


def _link(base_url: str, url: str) -> str | None:
    """Only the app's own addresses become links."""
    return url if url.startswith("http") and origin_of(url) == origin_of(base_url) else None


def _pytest_command(finding: Finding, folder: OutputFolder) -> str:
    return shlex.join(["pytest", relative_to_cwd(folder.root / (path_of_test(finding) or ""))])


@dataclass(frozen=True)
class _Picture:
    source: str
    is_blank: bool = False


def _picture(name: str | None, folder: OutputFolder, *, embed: bool) -> _Picture | None:
    path = folder.inside(name)
    if path is None:
        return None
    linked = "../" + quote(path.relative_to(folder.root).as_posix(), errors="replace")
    embedded = embed and path.is_file() and _embedded(path, path.stat().st_mtime_ns)
    return embedded or _Picture(linked)


@lru_cache(maxsize=200)
def _embedded(path: Path, _changed_at: int) -> _Picture | None:
    """Kept, as a run writes its report again and again."""
    from PIL import Image

    small = io.BytesIO()
    try:
        with Image.open(path) as picture:
            picture.convert("RGB").save(small, "WEBP", quality=75, method=1)
            is_blank = picture.getcolors(1) is not None
    except (OSError, ValueError, KeyError):
        return None
    data = base64.b64encode(small.getvalue()).decode()
    return _Picture(f"data:image/webp;base64,{data}", is_blank)


def _read_template(name: str) -> str:
    return (files("agent_test.report") / "templates" / name).read_text(encoding="utf-8")
