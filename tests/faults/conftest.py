"""The real command in a folder of its own, beside a Chromium that is none of its business."""

import contextlib
import json
import os
import pickle
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import filelock
import psutil
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from agent_test.browser.launch.finder import ensure_browser
from tests.command import Command, still_running
from tests.faults.marina import BUGS, ROUTES, marina
from tests.site_kit import Site

_LAST_WORDS = {"report.html": "</html>", ".md": "\n", ".py": "\n"}


class Victim(Command):
    def __init__(self, folder, temporary):
        super().__init__(folder)
        self.temporary = temporary
        self._of_others = set(temporary.iterdir())
        self.set_hang_seconds(30)

    def set_hang_seconds(self, seconds):
        limits = f"limits: {{hang_seconds: {seconds}, slow_seconds: 60, route_seconds: 240}}"
        (self.folder / "testagent.config.yaml").write_text(limits)

    def start(self, *words, **variables):
        return super().start(*words, TMPDIR=str(self.temporary), **variables)

    def doomed(self, fate, pattern, count, *words):
        """See doomed.py."""
        script = str(Path(__file__).with_name("doomed.py"))
        process = self.start(fate, pattern, str(count), *words, program=(script,))
        output = process.communicate()[0]
        assert "Traceback" not in output
        return process.returncode, output

    def words(self, site, workers=1):
        """With `--yes`, a run that has finished would start anew."""
        first = () if (self.folder / ".monkey-test-state.json").exists() else (site.url, "--yes")
        return ("run", *first, "--no-model", "--workers", str(workers))

    def has_crawled(self):
        return (self.folder / "ROUTE_MAP.md").exists()

    def kill_below(self, wanted):
        """Kills those descendants of the running command whose command line is `wanted`."""
        below = psutil.Process(self.started[-1].pid).children(recursive=True)
        for process in below:
            with contextlib.suppress(psutil.NoSuchProcess):
                if wanted(" ".join(process.cmdline())):
                    process.kill()

    def here(self):
        """An orphan has lost its parent, but it still stands in the command's folder."""
        return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(self.folder)]

    def survivors(self):
        return still_running(self.here())

    def litter(self):
        return sorted({*self.temporary.iterdir(), *self.folder.rglob("*.tmp")} - self._of_others)

    def whole_files(self):
        """Fails on one that is cut short."""
        files = {path for path in self.folder.rglob("*") if path.is_file()}
        for path in files:
            if path.suffix in (".json", ".sarif"):
                json.loads(path.read_bytes())
            elif path.suffix == ".xml":
                ElementTree.parse(path)
            elif path.suffix == ".png":
                with Image.open(path) as picture:
                    picture.verify()
            elif last := _LAST_WORDS.get(path.name) or _LAST_WORDS.get(path.suffix):
                assert last in path.read_text(encoding="utf-8")[-len(last) - 1 :], path
        return files

    def outcome(self):
        """All that a fault must not change."""
        findings = {
            each["id"]: (each["kind"], each["routes"], each["steps"][1:], bool(each["proof"]))
            for each in self.findings
        }
        pictures = [each["screenshot"] for each in self.findings]
        assert all((self.folder / each).is_file() for each in pictures)
        return findings, {route: each["status"] for route, each in self.completed.items()}


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, worker_id):
    """The outcome of a run with no fault. The first worker that needs it runs it for all."""
    own = tmp_path_factory.getbasetemp()
    stored = (own if worker_id == "master" else own.parent) / "undisturbed.pickle"
    with filelock.FileLock(f"{stored}.lock"):
        if not stored.exists():
            victim = Victim(*map(tmp_path_factory.mktemp, ("undisturbed", "temporary")))
            with Site(marina()) as site:
                assert victim.finish(*victim.words(site))[0] == 1
            assert {(each["kind"], each["route"]) for each in victim.findings} == BUGS
            assert set(victim.completed) == ROUTES
            stored.write_bytes(pickle.dumps(victim.outcome()))
    return pickle.loads(stored.read_bytes())


@pytest.fixture(scope="module")
def bystander():
    """A page, and the temporary folder in which its browser has its profile."""
    with tempfile.TemporaryDirectory() as temporary, contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", temporary)
            playwright = stack.enter_context(sync_playwright())
        page = playwright.chromium.launch(executable_path=ensure_browser(say=print)).new_page()
        page.evaluate("window.memory = 'intact'")
        yield page, Path(temporary)


@pytest.fixture
def victim(tmp_path, bystander):
    if os.name == "nt":
        pytest.skip("it sends POSIX signals")
    page, temporary = bystander
    theirs = set(temporary.glob("playwright*"))
    (folder := tmp_path / "project").mkdir()
    with Victim(folder, temporary) as victim:
        yield victim
        assert victim.survivors() == []
    victim.whole_files()
    assert victim.litter() == []
    assert page.evaluate("window.memory") == "intact"
    assert theirs
    assert all(path.exists() for path in theirs)
