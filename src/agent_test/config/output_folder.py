"""The output folder: where each file of a run lives, its lock and its archive."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from agent_test.config.files import (
    DRAFTS,
    is_out_of_room,
    make_folder,
    unused_name,
    write_text,
    writing,
)
from agent_test.model.errors import BadInput

REPORTS = "monkey-test-reports"
SCREENSHOTS = "monkey-test-screenshots"
ARCHIVE = "monkey-test-archive"
ROLES = "monkey-test-roles"  # it holds an output folder for each role
API_FOLDER = "monkey-test-api"  # the output folder of `agent-test api`
ALL_ROLES = "_all"  # beside those, with the report of all roles

_LOCK = ".lock"
_GITIGNORE = ".gitignore"


class OutputFolder:
    """The folder that `--out` names, with the path of each file that a run writes."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        if self.root.exists() and not self.root.is_dir():
            raise BadInput(f"--out must be a folder, but {self.root} is a file.")
        self.state = self.root / ".monkey-test-state.json"
        self.route_map = self.root / "ROUTE_MAP.md"
        self.fallback_route_map = self.root / "ROUTE_MAP.agent-test.md"
        self.reports = self.root / REPORTS
        self.screenshots = self.root / SCREENSHOTS
        self.final_report = self.reports / "FINAL-REPORT.md"
        self.findings = self.reports / "findings.json"
        self.html_report = self.reports / "report.html"
        self.junit = self.reports / "junit.xml"
        self.sarif = self.reports / "findings.sarif"
        self.comment = self.reports / "comment.md"
        self.tests = self.reports / "tests"
        self.recording = self.reports / "recording"
        self.api_record = self.reports / "api" / "operations.json"  # of `run --api`
        self.traces = self.reports / "traces"
        # Among the reports, which git ignores, because its addresses name real records.
        self.route_details = self.reports / ".routes.json"
        self.jobs = self.reports / ".jobs"  # the prompts of the jobs in flight

    def for_api(self) -> "OutputFolder":
        """Where `agent-test api` writes. A run's own reports are never replaced."""
        return OutputFolder(self.root / API_FOLDER) if self.state.exists() else self

    def inside(self, relative: object) -> Path | None:
        """The path that a state or report names, unless it leads out of the folder."""
        if not isinstance(relative, str) or "\0" in relative:
            return None
        parts = Path(relative.replace("\\", "/"))
        path = self.root / parts
        return path if ".." not in parts.parts and path.is_relative_to(self.root) else None

    def route_reports(self) -> list[Path]:
        found = self.reports.glob("*.json")
        return sorted(path for path in found if path not in (self.findings, self.route_details))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Admits one run at a time. The system frees the lock even when the run is killed."""
        import filelock  # slow to import, and `status` takes no lock

        lock = filelock.FileLock(self.reports / _LOCK, timeout=0)
        try:
            self.reports.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise BadInput(
                f"Another run is using {self.root}. Wait for it to end, or choose another "
                "folder with --out."
            ) from None
        except OSError as error:
            if is_out_of_room(error):
                with writing(self.reports):
                    raise
            raise BadInput(
                f"Cannot write in {self.root}: {error.strerror}. Choose another folder with --out."
            ) from error
        try:
            make_ignored_folder(self.reports)
            self._remove_drafts()
            yield
        finally:
            lock.release()

    def _remove_drafts(self) -> None:
        """Those that a killed run has left. Any in the root, the next write takes over."""
        for folder in (self.reports, self.tests, *self.screenshots.glob("*")):
            with writing(folder):
                for draft in folder.glob(DRAFTS):
                    draft.unlink(missing_ok=True)

    def archive(self, route_map: Path) -> Path:
        """Moves the run aside. The route map is only copied, as it holds the user's edits."""
        make_ignored_folder(self.root / ARCHIVE)
        target = unused_name(self.root / ARCHIVE)
        with writing(target):
            target.mkdir()
            if route_map.is_file():
                shutil.copyfile(route_map, target / route_map.name)
            # The state goes first: if this is cut short, the next run archives what is left.
            if self.state.exists():
                shutil.move(self.state, target / self.state.name)
            for folder in filter(Path.is_dir, (self.reports, self.screenshots)):
                (target / folder.name).mkdir()
                for child in sorted(folder.iterdir()):
                    if child.name not in (_LOCK, _GITIGNORE):
                        shutil.move(child, target / folder.name / child.name)
        return target


def make_ignored_folder(folder: Path) -> None:
    """Makes a folder of ours that git leaves alone, since screenshots show real data."""
    make_folder(folder)
    if not (folder / _GITIGNORE).exists():
        write_text(folder / _GITIGNORE, "*\n")


def new_run_folder(runs: Path, moment: datetime, time_format: str) -> Path:
    """Makes a folder in `runs` that is named after `moment`, or the next second that is free."""
    make_ignored_folder(runs)
    with writing(runs):
        while True:
            with contextlib.suppress(FileExistsError):
                (folder := runs / moment.strftime(time_format)).mkdir()
                return folder
            moment += timedelta(seconds=1)


def find_run_folder(runs: Path, run_id: str | None) -> Path:
    """The folder that `--run` names. Raises BadInput."""
    if not (run_id and re.fullmatch(r"[\d_-]+", run_id) and (runs / run_id).is_dir()):
        raise BadInput(f"--run: there is no such run in {runs}.")
    return runs / run_id
