"""With no URL: the project's dev command is found, offered, started and stopped."""

import json
import signal
import socket
import sys
import time

import psutil
import pytest

from agent_test.engine.start.dev_command import find_dev_command
from agent_test.engine.start.reachable import may_be_an_app
from tests.command import still_running
from tests.site_kit import Reply, page
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pty")

# Like a real dev server it starts late, serves from a child process, and picks its own port.
SERVER = """
import os, subprocess, sys, time
if "child" not in sys.argv:
    time.sleep(0.5)
    sys.exit(subprocess.call([sys.executable, __file__, "child"]))
from http.server import HTTPServer, SimpleHTTPRequestHandler
server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
assert "AGENT_TEST_PASSWORD" not in os.environ
print(f"\\x1b[32mLocal: http://localhost:\\x1b[1m{server.server_port}\\x1b[0m/")
open("pid", "w").write(str(os.getpid()))
server.serve_forever()
"""
START = f'"{sys.executable}" manage.py'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "manage.py").write_text(SERVER)
    (tmp_path / "index.html").write_text(page("<button onclick=nothing()>Tides</button>"))
    return tmp_path


def server_of(project):
    while not (project / "pid").exists() or not (project / "pid").read_text():
        time.sleep(0.05)
    return int((project / "pid").read_text())


def is_stopped(pid):
    return not psutil.pid_exists(pid) or not still_running([psutil.Process(pid)])


def test_the_offer_is_taken_up_and_the_app_is_stopped_afterwards(project):
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", 8000)) == 0:
            pytest.skip("the project's usual port is in use")
    with Terminal("agent_test", "run", "--no-model", cwd=project) as terminal:
        terminal.answer("manage.py runserver`, and stop it after the run?", "")
        terminal.answer("Choice [1]:", "")
        assert terminal.exit_code() == 1
    assert "nothing is not defined" in terminal.screen
    assert is_stopped(server_of(project))


def test_with_no_one_to_ask_nothing_is_started_and_the_flag_is_named(project, command):
    (project / "manage.py").unlink()
    (project / "package.json").write_text('{"scripts": {"dev": "vite --port 1"}}')

    code, output = command.finish("run", "--yes")
    assert (code, '--start "npm run dev"' in output) == (2, True)
    question = json.loads(command.finish("next", "--json")[1])["question"]
    assert question["options"][0]["flags"] == '--start "npm run dev"'


def test_the_app_never_sees_the_credentials_and_a_run_that_cannot_use_them_says_so(
    project, command, monkeypatch
):
    monkeypatch.setenv("AGENT_TEST_USERNAME", "ada")
    monkeypatch.setenv("AGENT_TEST_PASSWORD", "Tr0ub4dor")
    code, output = command.finish("run", "--yes", "--no-model", "--start", START)
    assert (code, "--login-url" in output) == (3, True), output
    assert (project / "pid").exists()  # which the server writes once it has looked


def test_the_app_is_stopped_even_if_the_run_is_killed(project, command):
    process = command.start("run", "--yes", "--no-model", "--start", START)
    server = server_of(project)
    process.send_signal(signal.SIGKILL)
    assert is_stopped(server)


@pytest.mark.slow
def test_an_app_that_runs_already_is_neither_started_nor_stopped(project, command, serve):
    site = serve({"/": page("<details><summary>Weather</summary>Calm</details>")})
    code, output = command.finish("run", site.url, "--yes", "--no-model", "--start", START)
    assert (code, (project / "pid").exists()) == (0, False), output


def test_a_command_that_fails_is_quoted_without_secrets(project, command):
    (project / "manage.py").write_text("import os; exit('no database at ' + os.environ['DB_KEY'])")
    code, output = command.finish("run", "--yes", "--start", START, DB_KEY="marker-55#x")
    assert (code, "no database at ***" in output, "exit code 1" in output) == (3, True, True)


@pytest.mark.parametrize(
    ("files", "command", "port"),
    [
        ({"package.json": '{"scripts": {"start": "x", "dev": "next dev"}}'}, "npm run dev", 3000),
        (
            {"package.json": '{"scripts": {"dev": "next -p 4000"}}', "yarn.lock": ""},
            "yarn run dev",
            4000,
        ),
        (
            {
                "package.json": '\ufeff{"scripts": {"dev": "vite"}}',
                "vite.config.ts": "{ preview: { port: 1111 }, server: { open: 1, port: 5200 } }",
                "pnpm-lock.yaml": "",
            },
            "pnpm run dev",
            5200,
        ),
        (
            {"web/package.json": '{"scripts": {"start": "ng serve"}}'},
            "cd web && npm run start",
            4200,
        ),
        ({"package.json": '{"scripts": {"start": "node ."}}'}, "npm run start", None),
        ({"manage.py": "", "package.json": "{"}, "python3 manage.py runserver", 8000),
        (
            {"app/main.py": "api = FastAPI()", "uv.lock": ""},
            "uv run python -m uvicorn app.main:api",
            8000,
        ),
        ({"app.py": "app = Flask(__name__)"}, "python3 -m flask --app app run", 5000),
        ({"package.json": '{"scripts": []}'}, None, None),
    ],
)
def test_the_command_and_port_are_read_from_the_project(tmp_path, files, command, port):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    found = find_dev_command(tmp_path)
    assert ((found.command, found.port) if found else (None, None)) == (command, port)


def test_airplay_on_the_usual_port_is_not_taken_for_the_app(serve):
    def refusing(server):
        return serve({"/": Reply(status=403, headers={"Server": server})}).url

    assert [may_be_an_app(refusing(each)) for each in ("Werkzeug/3", "AirTunes/770")] == [
        True,
        False,
    ]
