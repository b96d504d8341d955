"""Ties the jobs of one route to the run's files: what an accepted or a failed job changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine
from agent_test.model.events import FindingConfirmed, Listener, Notice
from agent_test.model.findings import Finding
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.run.agents import judging
from agent_test.run.agents.briefs import RouteFiles, reviewer_jobs, tester_job
from agent_test.run.agents.pictures import ReviewImage
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import RoutePhase, RouteState
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.replay.claims import confirm_claim


@dataclass
class RouteWork:
    """A swept route, as the agents' jobs read it and add to it."""

    run_store: FileRunStore
    route: RouteState
    masker: Masker
    emit: Listener

    @property
    def result(self) -> RouteResult:
        return self.run_store.result_of(self.route)

    @property
    def files(self) -> RouteFiles:
        folder, slug, entry = self.run_store.folder, self.route.slug, self.route.entry
        report = folder.inside(entry.get("report_file")) or folder.reports / f"{slug}.json"
        pictures = folder.inside(entry.get("screenshots_dir"))
        # An agent may read this folder, so a state file must not make it the whole project.
        if pictures is None or pictures.parent != folder.screenshots:
            pictures = folder.screenshots / slug
        if report.parent != folder.reports:
            report = folder.reports / f"{slug}.json"
        return RouteFiles(slug, pictures, report, folder.reports / f"{slug}-bugs.md")

    def findings_on_other_routes(self) -> list[Finding]:
        """What agents have found there, which need not be reported again."""
        others = (result for result in self.run_store.results() if result.route != self.route.route)
        return [found for other in others for found in other.findings if found.source != "engine"]

    def picture_paths(self, names: Sequence[str]) -> dict[str, str]:
        """For each screenshot's name, its path from the output folder."""
        folder: Path = self.files.screenshots.relative_to(self.run_store.out)
        return {name: (folder / name).as_posix() for name in names}

    def store(self, result: RouteResult, phase: RoutePhase, failure: str | None = None) -> None:
        known = {finding.id for each in self.run_store.results() for finding in each.findings}
        result = self.masker.record(result)
        added = len(result.findings) - len(self.result.findings)
        self.run_store.amend(self.route.route, result)
        for finding in result.findings:
            if finding.id not in known:
                self.emit(FindingConfirmed(finding))
        if failure:
            self.fail(phase, failure)
        else:
            self.run_store.set_progress(self.route, phase, "done")
            self.emit(Notice(f"{self.route.route}: {phase} done, {counted(added, 'new bug')}."))

    async def replay_claims(self, engine: Engine) -> None:
        """Replays what a tester found. What does not recur becomes unconfirmed."""
        claims = list(filter(judging.awaits_replay, self.result.findings))
        if not claims:
            return
        route_screenshots = RouteScreenshots(self.files.screenshots, self.run_store.out)
        site = engine.site
        async with engine.tab() as tab:  # one that no agent has touched
            replayed = {
                each.id: await confirm_claim(each, tab, site, route_screenshots) for each in claims
            }
        result = site.masker.record(judging.with_replays(self.result, replayed))
        self.run_store.amend(self.route.route, result)
        write_state(self.run_store.folder.state, self.run_store.state)
        for claim in claims:
            if replayed[claim.id] is None:
                self.emit(Notice(f"{self.route.route}: did not recur in a replay: {claim.title}"))

    def fail(self, phase: RoutePhase, reason: str) -> None:
        self.run_store.set_progress(self.route, phase, "failed", reason)
        self.emit(Notice(f"{self.route.route}: {phase} failed: {reason}."))


class RouteTest:
    """A tester's job on a route, and what becomes of its result."""

    def __init__(
        self, work: RouteWork, username: str | None, requirements: Sequence[str] = ()
    ) -> None:
        self._work = work
        base_url = work.run_store.state.base_url
        self.job = tester_job(
            work.result,
            work.files,
            base_url,
            username,
            work.findings_on_other_routes(),
            requirements,
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        assert record is not None
        work = self._work
        pictures = work.picture_paths([path.name for path in work.files.screenshots.glob("*.png")])
        work.store(judging.with_tester(work.result, result, record, pictures), "tester")

    def give_up(self, reason: str) -> None:
        self._work.fail("tester", reason)


class RouteReview:
    """The review of a route, which is stored when the last of its slices has ended."""

    def __init__(self, work: RouteWork, pictures: Sequence[ReviewImage]) -> None:
        self.work = work
        self.pictures = pictures
        elsewhere, has_written = (
            work.findings_on_other_routes(),
            log_path(work.run_store.folder).exists(),
        )
        jobs = reviewer_jobs(work.result, work.files, pictures, elsewhere, has_written=has_written)
        self.slices = [_Slice(job, self) for job in jobs]

    def store_if_complete(self) -> None:
        if not all(each.review or each.failure for each in self.slices):
            return
        reviews = [each.review for each in self.slices if each.review]
        failure = next((each.failure for each in self.slices if each.failure), None)
        if failure and not reviews:
            self.work.fail("review", failure)
            return
        if failure:
            failure = f"{len(reviews)} of {len(self.slices)} slices were reviewed; {failure}"
        self.work.store(judging.with_reviews(self.work.result, reviews), "review", failure)


@dataclass
class _Slice:
    job: Job
    route_review: RouteReview
    review: judging.Review | None = None
    failure: str | None = None

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        work = self.route_review.work
        own = (
            picture for picture in self.route_review.pictures if picture.path in self.job.pictures
        )
        names = [name for picture in own for name in picture.names]
        self.review = judging.read_review(work.result, result, work.picture_paths(names))
        self.route_review.store_if_complete()

    def give_up(self, reason: str) -> None:
        self.failure = reason
        self.route_review.store_if_complete()
