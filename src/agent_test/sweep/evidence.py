"""Keeps what a walk sees: screenshots, findings and the requests that were judged."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.config.files import write_bytes
from agent_test.engine.site import Site
from agent_test.model.findings import Finding
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import Step, Steps
from agent_test.model.traffic import JudgedRequest
from agent_test.model.urls import address_of
from agent_test.sweep.run_store import RunStore

_MAX_CONSOLE_ERRORS = 30
_MAX_LEADS = 20
_GAP, _CAPTION = 16, 44  # pixels, between and above two pictures
_NO_PAGE = ("error-screen", "blank-page", "redirect-loop")
# After a detour, a control may rightly have nothing left to do, or lie under what was opened.
_NEEDS_THE_DIRECT_PATH = ("dead-control", "covered-control", "layout", "dialog-trap")


@dataclass
class UnconfirmedFinding:
    """A finding that has yet to be seen a second time."""

    finding: Finding
    steps_taken: Steps
    doubtful: bool
    # It came after a stopped write, or is a lead in doubt. It counts only if it shows without that.
    is_artificial: bool
    symptom: Symptom | None = None


class RouteScreenshots:
    """The screenshots of one route."""

    def __init__(self, folder: Path, out: Path) -> None:
        self._folder = folder
        self._out = out
        self._taken = Counter({path.stem: 1 for path in folder.glob("*.png")})

    def save(self, phase: str, label: str, picture: bytes | None, suffix: str = "") -> str | None:
        if picture is None:
            return None
        letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
        words = re.sub(r"[^a-z0-9]+", "-", letters.lower()).strip("-")[:40].strip("-")
        stem = name = "-".join(filter(None, (phase, words)))
        while self._taken[name + suffix]:
            self._taken[stem + suffix] += 1
            name = f"{stem}-{self._taken[stem + suffix]}"
        self._taken[name + suffix] += 1
        write_bytes(self._folder / f"{name}{suffix}.png", picture, durable=False)
        return f"{name}{suffix}.png"

    def allow_again(self, name: str) -> None:
        """For a step that is repeated: its new picture may take the place of this one."""
        del self._taken[Path(name).stem]

    def path_of(self, name: str | None) -> str | None:
        return (self._folder / name).relative_to(self._out).as_posix() if name else None


def side_by_side(left: bytes | None, right: bytes | None, captions: Sequence[str]) -> bytes | None:
    """Two screenshots as one, each under its caption."""
    from PIL import Image, ImageDraw  # slow to import

    if not (left and right):
        return right
    images = [Image.open(io.BytesIO(each)) for each in (left, right)]
    size = sum(each.width for each in images) + _GAP, max(e.height for e in images) + _CAPTION
    whole, stream = Image.new("RGB", size, "#22272e"), io.BytesIO()
    for image, caption, x in zip(images, captions, (0, images[0].width + _GAP), strict=True):
        whole.paste(image, (x, _CAPTION))
        ImageDraw.Draw(whole).text((x + 12, 8), caption, "white", font_size=24)
    whole.save(stream, "PNG")
    return stream.getvalue()


def screenshots_of(run_store: RunStore, route: str, *, fresh: bool = False) -> RouteScreenshots:
    return RouteScreenshots(run_store.screenshots_dir(route, fresh=fresh), run_store.out)


class Evidence:
    """What the checks have found on one route, and the requests that the firewall judged there."""

    def __init__(self, site: Site, route: str) -> None:
        self.unconfirmed: dict[str, UnconfirmedFinding] = {}
        self.leads: dict[str, Finding] = {}
        self.console_errors: dict[str, None] = {}
        self.stopped: dict[tuple[str, str, str | None], JudgedRequest] = {}
        self.posts_allowed: dict[tuple[str, str, str | None], JudgedRequest] = {}
        self.left_out: set[str] = set()
        self.accepted: list[Finding] = []
        self.unseen: set[str] = set()  # the route's addresses that only hidden links have
        self._closers: set[str | None] = set()
        self._site = site
        self._route = route

    def examine(self, scene: Scene) -> list[Symptom]:
        """Runs the checks, and counts the step's stopped and allowed requests."""
        observation = scene.seen
        self.left_out.update(_not_checked_in(scene, self._route))
        for stop in observation.stops:
            _tally(self.stopped, stop.request)
        for post in observation.posts_allowed:
            _tally(self.posts_allowed, post)
        return self._site.symptoms_in(scene)

    def add_symptom(
        self,
        symptom: Symptom,
        steps: Steps,
        steps_taken: Steps,
        screenshot: str | None,
        is_artificial: bool,
    ) -> None:
        """Keeps it as a lead or an unconfirmed finding, unless a better instance is known."""
        is_script = symptom.kind in ("js-error", "console-error")
        if is_script and not is_artificial and len(self.console_errors) < _MAX_CONSOLE_ERRORS:
            self.console_errors[first_line(symptom.message, 300)] = None
        if self._is_out_of_reach(symptom, steps):
            symptom = symptom.as_lead("Only a hidden link leads here, which no user may ever see.")
        known = self.unconfirmed.get(symptom.id)
        is_ours = is_artificial or symptom.doubt is not None
        rank = (symptom.doubtful, is_ours, len(steps))
        if known and (known.doubtful, known.is_artificial, len(known.finding.steps)) <= rank:
            return
        finding = finding_of(symptom, self._route, steps, screenshot)
        if symptom.lead:
            if len(self.leads) >= _MAX_LEADS:
                self.left_out.add(f"only its first {_MAX_LEADS} leads were kept")
            elif not is_artificial:
                self.leads.setdefault(symptom.id, finding)
        if (symptom.doubt or not symptom.lead) and not self._is_close_button(finding):
            fallback = steps if symptom.kind in _NEEDS_THE_DIRECT_PATH else steps_taken
            self.unconfirmed[symptom.id] = UnconfirmedFinding(
                finding, fallback, symptom.doubtful, is_ours, symptom
            )

    def accept(self, symptoms: Iterable[Symptom], steps: Steps, screenshot: str | None) -> None:
        """Keeps what follows from the markup alone, and so needs no replay."""
        self.accepted += [finding_of(each, self._route, steps, screenshot) for each in symptoms]

    def ignore_close_buttons(self, closers: Iterable[str | None]) -> None:
        """The buttons of a dialog that cannot be closed are not dead controls as well."""
        self._closers.update(closers)
        self.unconfirmed = {
            key: each
            for key, each in self.unconfirmed.items()
            if not self._is_close_button(each.finding)
        }

    def _is_out_of_reach(self, symptom: Symptom, steps: Steps) -> bool:
        """If a menu reveals the link, the walk of its own page clicks it and finds the fault."""
        is_missing = symptom.kind == "http-4xx" and symptom.of_page_load
        only_loads = all(step.action == "wait" for step in steps[1:])
        is_no_page = is_missing or symptom.kind in _NO_PAGE
        return is_no_page and only_loads and steps[0].target in self.unseen

    def _is_close_button(self, finding: Finding) -> bool:
        used = finding.steps[-1].locator
        return finding.kind == "dead-control" and used is not None and used.css in self._closers


def finding_of(
    symptom: Symptom, route: str, steps: Iterable[Step], screenshot: str | None
) -> Finding:
    return Finding(
        id=symptom.id,
        former_id=symptom.former_id,
        same_cause=symptom.same_cause,
        kind=symptom.kind,
        severity=symptom.severity,
        title=symptom.title,
        detail=symptom.detail,
        expected=symptom.expected,
        route=route,
        routes=[route],
        url=symptom.url,
        steps=list(steps),
        screenshot=screenshot,
        culprit=symptom.culprit,
        expectation=symptom.expectation,
    )


def _tally(tally: dict[tuple[str, str, str | None], JudgedRequest], request: JudgedRequest) -> None:
    key = (request.method, fold_ids(route_path(request.url)), request.operation)
    if key in tally:
        tally[key].count += 1
    else:
        tally[key] = request.model_copy()


def action_result(first: Observation, observation: Observation) -> str:
    """What a move came to, in the words of the report format."""
    earlier, page = first.before, observation.after
    opened = [name for name in page.overlays if name not in earlier.overlays]
    if "confirm" in observation.native:
        return "confirmation_dialog"
    is_native_dialog = "alert" in observation.native or "prompt" in observation.native
    if is_native_dialog or any(name.startswith("dialog:") for name in opened):
        return "dialog_opened"
    known = {(control.ref, control.frame) for control in earlier.controls}
    # What was behind a menu comes back when it closes.
    popped = len(page.overlays) >= len(earlier.overlays) and any(
        each.floating and each.dialog is None and (each.ref, each.frame) not in known
        for each in page.controls
    )
    if opened or (popped and not observation.arrived and page.alerts == earlier.alerts):
        return "dropdown_opened"
    if observation.native:
        return observation.native[0].replace(" ", "_")
    if observation.arrived or observation.popups:
        return "page_navigated"
    if any(alert not in earlier.alerts for alert in page.alerts):
        return "toast_notification"
    return "content_changed" if observation.changed or first.changed else "no_response"


def circumstances(done: list[Observation], listed_on: Snapshot) -> str | None:
    """What someone who sees only a move's screenshot would otherwise have to guess."""
    observation = done[-1]
    meant = {c.css: (c.on, c.entry.value) for c in listed_on.controls if c.entry}
    leftovers = [
        control.name or control.entry.key
        for control in done[0].before.controls
        if control.entry and meant.get(control.css) not in (None, (control.on, control.entry.value))
    ]
    facts = [f'typed "{each.step.value}"' for each in done[:4] if each.step.action == "fill"]
    facts += ["pressed Enter"] if observation.step.action == "press" else []
    facts += [f"changed earlier: {', '.join(leftovers[:4])}"] if leftovers else []
    facts += [f"now at {address_of(observation.after.url)[:150]}"] if observation.arrived else []
    return "; ".join(facts) or None


def _not_checked_in(scene: Scene, route: str) -> Iterator[str]:
    """What was too large for the checks. Sentences name no page, so a report can join them."""
    observation, limits, page = scene.seen, scene.limits, scene.seen.after
    yield from observation.left_out
    read = [len(each.rows) for each in page.contents.lists if each.size > len(each.rows)]
    if (read or page.left_out) and scene.pattern(page.url) == route:
        yield from page.left_out
        yield from (f"sorts and filters were judged on a list's first {n} rows" for n in read)
    if any(each.unread for each in observation.exchanges):
        yield (
            f"a reply of over {limits.response_megabytes:g} MB was not searched for errors "
            "(limits.response_megabytes)"
        )
