"""Scores the routes read from public apps' source against the lists in `source_routes/`.

    python benchmarks/source_routes.py CHECKOUTS [--set tuned|unseen] [--only TEXT] [--details]

`source_routes/owner+name.txt` is for the checkout in `CHECKOUTS/owner+name`. Its head has
`# key: value` lines: repo, commit, framework, set, and optionally source (the folder to read) and
app (only that app's routes). Each other line is a kind and a path. The kind is page, api or
redirect, or `route` where it was not labelled.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from agent_test.routes.source.reading import read_source, shape_of
from agent_test.routes.source.tree import SourceTree

LISTS = Path(__file__).with_suffix("")
PYTHON = ("django", "flask", "fastapi")


def read_list(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    head, kinds = {}, {}
    for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("#"):
            key, _, value = line[1:].partition(":")
            head[key.strip()] = value.strip()
        else:
            kind, route = line.split()[:2]
            kinds[shape_of(route).replace("*", "")] = kind
    return head, kinds


def score(folder: Path, head: dict[str, str], truth: dict[str, str], details: bool) -> Counter[str]:
    began = time.process_time()
    tree = SourceTree(folder / head.get("source", "."))
    routes = read_source(tree).routes
    milliseconds = round(1000 * (time.process_time() - began))
    found = {
        shape_of(route.path).replace("*", ""): route.kind
        for route in routes
        if head.get("app", route.app) == route.app
        and (route.framework in PYTHON) == (head["framework"] in PYTHON)
    }
    both = truth.keys() & found.keys()
    labelled = [path for path in both if truth[path] != "route"]
    wrong = [path for path in labelled if truth[path] != found[path]]
    if details:
        for word, paths in (("missed", truth.keys() - both), ("extra", found.keys() - both)):
            print(*(f"    {word} {path}\n" for path in sorted(paths)), sep="", end="")
        for path in sorted(wrong):
            print(f"    {path} is {truth[path]}, not {found[path]}")
    return Counter(
        true=len(truth),
        listed=len(found),
        both=len(both),
        labelled=len(labelled),
        wrong=len(wrong),
        files=len(tree.files),
        milliseconds=milliseconds,
    )


def row(name: str, counts: Counter[str]) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"

    cells = (
        name,
        share(counts["both"], counts["true"]),
        share(counts["both"], counts["listed"]),
        share(counts["labelled"] - counts["wrong"], counts["labelled"]),
        str(counts["files"]),
        f"{counts['milliseconds'] / 1000:.1f}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--set", choices=("tuned", "unseen"))
    parser.add_argument("--only", default="", help="a part of the name, or a framework")
    parser.add_argument("--details", action="store_true")
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    print("| App | Found | Right | Kind right | Files | CPU s |\n|---|---|---|---|---|---|")
    for path in sorted(LISTS.glob("*.txt")):
        head, truth = read_list(path)
        wanted = options.only in f"{path.stem} {head['framework']}"
        if not wanted or options.set not in (None, head["set"]):
            continue
        folder = options.checkouts / head["repo"].replace("/", "+")
        if not folder.is_dir():
            print(f"| {head['repo']} | no checkout of {head['commit']} in {folder} |")
            continue
        counts = score(folder, head, truth, options.details)
        print(row(f"{head['repo']} ({head['framework']})", counts), flush=True)
        totals.setdefault(head["framework"], Counter()).update(counts)
    for framework, counts in sorted(totals.items()):
        print(row(f"**{framework}**", counts))
    print(row("**all**", sum(totals.values(), Counter())))


if __name__ == "__main__":
    main()
