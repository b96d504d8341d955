"""The contenders' runs on one app, as a Markdown table."""

from collections.abc import Mapping

from contenders.scoring import Outcome, markdown_head, markdown_row

_TITLES = {
    "ours": "agent-test",
    "floor": "The bare floor",
    "bombadil": "Bombadil",
    "gremlins": "gremlins.js",
    "original": "The original's method, in our time",
    "original-whole": "The original's method, to its end",
}
_COLUMNS = (
    *("Seconds", "Routes", "Seconds a route", "Controls", "Controls a second", "Our speed to its"),
    *("First finding, s", "Peak GB", "Known bugs found", "False findings", "Writes"),
    "Data changed",
)


def row(contender: str, runs: Mapping[str, Outcome]) -> str:
    run, ours = runs[contender], runs.get("ours")
    cells = (
        _TITLES[contender] + (f" (NOT VALID: {run.warning})" if run.warning else ""),
        f"{run.seconds:.0f}",
        "" if run.routes is None else f"{run.routes} of {run.total_routes}",
        f"{run.seconds / run.routes:.1f}" if run.routes else "",
        run.controls,
        f"{run.speed:.2f}",
        f"{ours.speed / run.speed:.2f}" if ours and run.speed else "",
        "" if run.first_finding is None else f"{run.first_finding:.1f}",
        f"{run.peak_bytes / 2**30:.1f}",
        "" if run.found is None else f"{len(run.found)} of {len(run.found) + len(run.missed)}",
        "" if run.found is None else len(run.false),
        run.writes,
        "yes" if run.data_changed else "no",
    )
    return markdown_row(cells)


def table(app: str, runs: Mapping[str, Outcome]) -> str:
    return "\n".join([markdown_head(app, *_COLUMNS), *(row(each, runs) for each in runs)])
