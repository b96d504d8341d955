"""Fixture pages: what each expects, how it is played in a browser, and its stored traces.

docs/writing-a-check.md describes the HTML files of `pages/`.
"""

import contextlib
import hashlib
import json
import lzma
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from agent_test.browser.guarded import open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.browser.page import assertions
from agent_test.browser.tab import Tab
from agent_test.checks.contracts import widgets_keep_their_contracts
from agent_test.checks.controls import ESCAPE
from agent_test.checks.examine import examine
from agent_test.checks.rule_scripts import read_rule
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.player import Player
from agent_test.engine.site import Site as App
from agent_test.model.findings import Expectation
from agent_test.model.patterns import RoutePatterns
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.model.trace import Trace
from agent_test.policy import Policy
from agent_test.sweep.navigator import Navigator
from tests.site_kit import PATIENT, Reply, Site, as_json

HEAD = (
    "<!doctype html><html lang=en><meta charset=utf-8><link rel=icon href=data:,><title>H</title>"
)
TRACES = Path(__file__).with_name("traces")
ORIGIN = "http://app.test"  # in a stored trace
_DOT = "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'><circle r='9'/></svg>"
_SETS = {"chosen", "refused_before"}
_KEYS = {"about", "kind", "says", "faulty", "correct", "steps", "leads"}


@dataclass(frozen=True)
class FixturePage:
    """A page with one fault, a correct one that looks like it, or both."""

    name: str
    # The HTML by "faulty" and "correct". A second text is served for any address with a query.
    versions: dict[str, tuple[str, ...]]
    steps: tuple[str, ...] = ()
    kind: str = ""  # of the one finding on the faulty page
    says: str = ""  # a regular expression that its title or detail matches
    leads: tuple[str, ...] | None = None  # the titles of those on the correct page, if they matter
    widgets_only: bool = False  # only the contracts of widgets are checked, which is much quicker

    def __str__(self) -> str:
        return self.name

    @property
    def digest(self) -> str:
        """Of all that its traces depend on, but for agent-test's own code."""
        source = json.dumps([self.versions, self.steps, self.widgets_only])
        return hashlib.sha256(source.encode()).hexdigest()[:16]


def read_page(path: Path) -> FixturePage:
    found = re.fullmatch(r"(?s)<!--\n(.*?)\n-->\n(.*)", path.read_text(encoding="utf-8"))
    assert found, f"{path} must begin with a comment that says what it expects."
    header, html = YAML(typ="base").load(found[1]), HEAD + found[2]
    assert header.keys() <= _KEYS, f"{path} may have only these keys: {sorted(_KEYS)}"
    versions = {"correct": (html,)}
    if "kind" in header:
        is_whole = {"faulty", "correct"} <= header.keys() and "@@" in html
        assert is_whole, f"{path} needs `faulty` and `correct`, and an @@ where they go."
        versions = {each: (html.replace("@@", header[each]),) for each in ("faulty", "correct")}
    leads = tuple(header["leads"]) if "leads" in header else None
    steps, kind, says = header.get("steps", ()), header.get("kind", ""), header.get("says", "")
    return FixturePage(path.stem, versions, tuple(steps), kind, says, leads)


def symptoms_in(trace: Trace, *, widgets_only: bool = False) -> list[Symptom]:
    check, seen = widgets_keep_their_contracts if widgets_only else examine, trace.observations
    pattern = RoutePatterns().pattern
    scenes = (Scene(each, pattern, PATIENT, seen[:index]) for index, each in enumerate(seen))
    return [symptom for scene in scenes for symptom in check(scene)]


def findings_in(trace: Trace, *, widgets_only: bool = False) -> list[Symptom]:
    """The last symptom of each cause, without the leads."""
    symptoms = symptoms_in(trace, widgets_only=widgets_only)
    return list({each.id: each for each in symptoms if not each.lead}.values())


def assert_as_expected(page: FixturePage, traces: dict[str, Trace]) -> None:
    if "faulty" in traces:
        found = findings_in(traces["faulty"], widgets_only=page.widgets_only)
        said = [f"{each.title} {each.detail}" for each in found]
        assert [each.kind for each in found] == [page.kind], f"The faulty page gives {said}"
        assert re.search(page.says, said[0]), f"{said[0]!r} does not say {page.says!r}"
    if "correct" in traces:
        symptoms = symptoms_in(traces["correct"], widgets_only=page.widgets_only)
        found_titles = [each.title for each in symptoms if not each.lead]
        assert not found_titles, f"The correct page gives {found_titles}"
        leads = tuple(each.title for each in symptoms)
        assert page.leads in (None, leads), f"The correct page gives the leads {leads}"


def read_traces(page: FixturePage) -> dict[str, Trace] | None:
    """None if it has none, or if the page or a trace's fields have changed since."""
    path = path_of_traces(page)
    stored = _read_json(lzma.decompress(path.read_bytes())) if path.exists() else {}
    if stored.get("digest") != page.digest:
        return None
    traces = {each: Trace.model_validate(stored[each]) for each in page.versions}
    return traces if _keys_in(_as_stored(page, traces)) == _keys_in(stored) else None


def write_traces(page: FixturePage, traces: dict[str, Trace]) -> None:
    TRACES.mkdir(exist_ok=True)
    text = json.dumps(_as_stored(page, traces))
    path_of_traces(page).write_bytes(lzma.compress(text.encode(), preset=1))


def _as_stored(page: FixturePage, traces: dict[str, Trace]) -> dict[str, Any]:
    dumped = {key: it.model_dump(mode="json", exclude_defaults=True) for key, it in traces.items()}
    return _read_json(json.dumps({"digest": page.digest, **dumped}))


def _read_json(text: str | bytes) -> dict[str, Any]:
    """Sorts the fields that are sets, which are dumped in no fixed order."""

    def with_sorted_sets(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {key: sorted(fields[key]) for key in fields.keys() & _SETS}

    return json.loads(text, object_hook=with_sorted_sets)


def _keys_in(stored: dict[str, Any]) -> set[str]:
    return set(re.findall(r'"(\w+)": ', json.dumps(stored)))


def path_of_traces(page: FixturePage) -> Path:
    return TRACES / (re.sub(r"\W+", "-", page.name.lower()) + ".json.xz")


@contextlib.asynccontextmanager
async def open_recorder() -> AsyncIterator["Recorder"]:
    routes = {
        "/dot.svg": Reply(_DOT, type="image/svg+xml"),
        "/api/*": as_json({}),
        "/status/*": lambda call: as_json({}, int(call.path.rpartition("/")[2])),
    }
    with Site(routes) as site:
        async with (
            open_launcher(ensure_browser(say=print)) as launcher,
            launcher.browser(Policy(frozenset({site.url})), limits=PATIENT) as browser,
            browser.tab() as tab,
        ):
            yield Recorder(site, tab)


@dataclass
class Recorder:
    """Plays fixture pages in a real browser."""

    site: Site
    tab: Tab
    problem: str | None = None  # what the last page's generated test would have failed with

    async def record(
        self, page: FixturePage, version: str, test: Expectation | None = None, path: str = "/"
    ) -> Trace:
        """With `test`, it also checks the page as the finding's generated test would."""
        html = page.versions[version]
        self.site.routes["/*"] = lambda call: html[-1 if call.query else 0]
        player = Player(self.tab) if page.widgets_only else Navigator(self.tab, self._app())
        rule = read_rule(test.rule) if test else None
        before = None

        async def perform(index: int, step: Step) -> Any:
            nonlocal before
            if test and rule and 0 < index == len(page.steps):
                before = await self._run(rule, "before?.", test.given)
            return await player.perform(step)

        steps = steps_from(self.site.url + path, page.steps, self.tab)
        trace = await player.play(steps, stop_at=(), perform=perform)
        if test and rule:
            download = trace.observations[-1].download
            self.problem = await self._run(rule, "check", test.given, before, download)
        elif test:
            at_once = (each.model_copy(update={"timeout": 0}) for each in test.assertions)
            results = [await assertions.check(self.tab.elements, each) for each in at_once]
            self.problem = next((each.evidence for each in results if not each.holds), None)
        return _portable(trace, self.site.url)

    async def _run(self, rule: str, method: str, *arguments: object) -> Any:
        script = f"(values) => (\n{rule}\n).{method}(...values)"
        return await self.tab.elements.window.page.evaluate(script, arguments)

    def _app(self) -> App:
        async def nothing(*_: object) -> None:
            return None

        return App(self.site.url, "/", RoutePatterns(), PATIENT, Masker(), print, nothing, nothing)


async def assert_alike_in_a_browser(
    page: FixturePage, stored: dict[str, Trace], shared: Recorder | None = None
) -> None:
    """The checks say of the live page what they say of its traces, and its test tells the two
    versions apart. A finding with no expectation has its check for a test."""

    def verdicts(trace: Trace) -> list[object]:
        symptoms = symptoms_in(trace, widgets_only=page.widgets_only)
        return [(each.id, each.title, each.lead, each.expectation) for each in symptoms]

    found = findings_in(stored["faulty"], widgets_only=page.widgets_only) if page.kind else []
    test = found[0].expectation if found else None
    async with contextlib.nullcontext(shared) if shared else open_recorder() as recorder:
        for version, trace in stored.items():
            live = await recorder.record(page, version, test)
            assert verdicts(live) == verdicts(trace), f"The trace of the {version} page is stale."
            if test and version == "faulty":
                assert recorder.problem, "Its generated test would pass on the faulty page."
            elif test:
                assert not recorder.problem, "Its generated test would fail on the correct page."


async def assert_judged_rightly(page: FixturePage, *, anew: bool = False) -> None:
    """Judges its stored traces, and needs a browser only to record those that are missing."""
    if not anew and (stored := read_traces(page)):
        assert_as_expected(page, stored)
        return
    async with open_recorder() as recorder:
        traces = {version: await recorder.record(page, version) for version in page.versions}
    assert_as_expected(page, traces)
    await assert_alike_in_a_browser(page, traces)
    write_traces(page, traces)


def steps_from(url: str, lines: Iterable[str], tab: Tab) -> Iterator[Step]:
    """A load of `url`, and a step for each line, which is read when its page is there."""
    yield navigate(url)
    for line in lines:
        if wait := re.fullmatch(r"\(wait ?(\d*)\)", line):
            yield Step(action="wait", until_loaded=True, value=wait[1] or "0.5")
        else:
            yield {"(back)": Step(action="back"), "(escape)": ESCAPE}.get(line) or _use(line, tab)


def _use(line: str, tab: Tab) -> Step:
    name, sets, value = line.removesuffix("!").partition("=")
    named = [each for each in tab.snapshot.controls if each.name.startswith(name)]
    assert named, f"There is no {name!r} among {[each.name for each in tab.snapshot.controls]}"
    control = min(named, key=lambda each: each.name != name)
    if line.endswith("!"):
        return Step(action="press", locator=control.locator(), value="Enter")
    action = control.gesture if sets else "click"
    return Step(action=action, locator=control.locator(), value=value if sets else None)


def _portable(trace: Trace, origin: str) -> Trace:
    """Without what differs from one recording to the next. Of times, only the order is kept."""
    text = trace.model_dump_json(exclude_defaults=True).replace(origin, ORIGIN)
    trace = Trace.model_validate_json(text)
    stored = json.loads(text)
    times = sorted({float(each) for each in re.findall(r'"(?:began|at)":([\d.]+)', text)})
    documents = list(dict.fromkeys(each.after.document for each in trace.observations))

    def rewritten(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            left_out = ("seconds", "history_index", "slowdown")
            return {k: rewritten(k, each) for k, each in value.items() if k not in left_out}
        if isinstance(value, list):
            return [rewritten("", each) for each in value]
        if key in ("began", "at") and isinstance(value, float):
            return round(1 + times.index(value) / 100, 2)
        if key == "document":
            return str(documents.index(value) + 1 if value in documents else 0)
        return value

    # The page before the first load is whichever the tab had last.
    stored["observations"][0]["before"] = {}
    return Trace.model_validate(rewritten("", stored))
