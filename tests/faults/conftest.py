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
from tests.faults.marina import BUGS, ROUTES, marina, outcome
from tests.site_kit import Site

_FILE_ENDINGS = {"report.html": "</html>", ".md": "\n", ".py": "\n"}


class WatchedCommand(Command):
    """The command, with ways to inject faults and to see what they left behind."""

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

    def finish_with_fault(self, fault, pattern, count, *words):
        """See inject_fault.py."""
        script = str(Path(__file__).with_name("inject_fault.py"))
        process = self.start(fault, pattern, str(count), *words, program=(script,))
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

    def leftover_files(self):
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
            elif last := _FILE_ENDINGS.get(path.name) or _FILE_ENDINGS.get(path.suffix):
                assert last in path.read_text(encoding="utf-8")[-len(last) - 1 :], path
        return files


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, worker_id):
    """The outcome of a run with no fault. The first worker that needs it runs it for all."""
    own = tmp_path_factory.getbasetemp()
    stored = (own if worker_id == "master" else own.parent) / "undisturbed.pickle"
    with filelock.FileLock(f"{stored}.lock"):
        if not stored.exists():
            command = WatchedCommand(*map(tmp_path_factory.mktemp, ("undisturbed", "temporary")))
            with Site(marina()) as site:
                assert command.finish(*command.words(site))[0] == 1
            assert {(each["kind"], each["route"]) for each in command.findings} == BUGS
            assert set(command.completed) == ROUTES
            stored.write_bytes(pickle.dumps(outcome(command.folder)))
    return pickle.loads(stored.read_bytes())


@pytest.fixture(scope="module")
def other_browser():
    """A page, and the temporary folder in which its browser has its profile."""
    with tempfile.TemporaryDirectory() as temporary, contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", temporary)
            playwright = stack.enter_context(sync_playwright())
        page = playwright.chromium.launch(executable_path=ensure_browser(say=print)).new_page()
        page.evaluate("window.memory = 'intact'")
        yield page, Path(temporary)


@pytest.fixture
def command(tmp_path, other_browser):
    """After the test, no process or partial file is left, and the other browser is unharmed."""
    if os.name == "nt":
        pytest.skip("it sends POSIX signals")
    page, temporary = other_browser
    theirs = set(temporary.glob("playwright*"))
    (folder := tmp_path / "project").mkdir()
    with WatchedCommand(folder, temporary) as command:
        yield command
        assert command.survivors() == []
    command.whole_files()
    assert command.leftover_files() == []
    assert page.evaluate("window.memory") == "intact"
    assert theirs
    assert all(path.exists() for path in theirs)
