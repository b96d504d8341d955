"""The wheel, unpacked away from the checkout: it must bring all that the product reads."""

import os
import shlex
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from agent_test import __version__
from tests.command import Command
from tests.site_kit import page

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BUNDLED = ("agents", "prompts", "reference", "skills")
RENDER_A_PROMPT = """
from pathlib import Path
from agent_test.run.agents.briefs import RouteFiles, tester_job
from agent_test.hosts.host import host_command
from agent_test.agents.rendering import render
from agent_test.model.results import RouteResult
from agent_test.config import bundle

result = RouteResult(route="/orders", tested_at="", status="pass")
job = tester_job(result, RouteFiles("orders", Path(), Path(), Path()), "http://localhost")
bundle.read_agent(job.agent), bundle.read_schema(job.schema)
print(bundle.ROOT, render(job, job_id="1", session="a", command=host_command()), sep="\\n")
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site packages")
    return folder / "site packages"


def files_in(folder, prefix=""):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {Path(prefix, path) for path in paths if "__pycache__" not in path.parts}


def test_it_carries_every_file_of_the_source(installed):
    bundled = (files_in(ROOT / name, f"bundle/{name}") for name in BUNDLED)
    assert files_in(installed / "agent_test") == files_in(ROOT / "src/agent_test").union(*bundled)


def test_its_metadata_and_its_command_give_the_version_of_the_source(installed, tmp_path):
    [distribution] = metadata.distributions(path=[str(installed)])
    assert distribution.version == __version__
    variables = os.environ | {"PYTHONPATH": str(installed)}
    command = [sys.executable, "-m", "agent_test", "--version"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=variables, encoding="utf-8")
    assert printed == f"agent-test {__version__}\n"


def test_it_renders_a_prompt_from_its_own_files(installed, tmp_path):
    variables = os.environ | {"PYTHONPATH": str(installed)}
    command = [sys.executable, "-c", RENDER_A_PROMPT]
    said = subprocess.check_output(command, cwd=tmp_path, env=variables, encoding="utf-8")
    root, _, prompt = said.partition("\n")
    assert Path(root) == installed.resolve() / "agent_test" / "bundle"
    assert "/orders" in prompt
    assert f"{shlex.quote(Path(sys.executable).as_posix())} -P -m agent_test browser" in prompt


def test_it_tests_a_page_and_reports(installed, serve, tmp_path):
    site = serve({"/": page("<button onclick='order.total'>Add up</button>")})
    command = Command(tmp_path)
    assert command.run(site, PYTHONPATH=str(installed))[0] == 1
    assert [each["kind"] for each in command.findings] == ["js-error"]
    report = (tmp_path / "monkey-test-reports" / "report.html").read_text(encoding="utf-8")
    assert "order is not defined" in report
