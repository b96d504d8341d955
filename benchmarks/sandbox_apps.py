"""Runs `--sandbox` as a user would on Django admin, Gitea and Directus, and checks the original.

    python benchmarks/sandbox_apps.py APP FOLDER [FLAG...]

FOLDER becomes the app's project, with the corpus's seeded data, and the run's files go there too.
Unlike in sweep.py, the app is not cut off from the network, since agent-test has to start it.
"""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

from sweep import python_variables

from agent_test.browser.network.connection import free_port

REALAPPS = Path(__file__).resolve().parent / "realapps"
UNPRIVILEGED = "unshare --map-user=1000 --map-group=1000"

DJANGO_SETTINGS = """
import os

SECRET_KEY, ALLOWED_HOSTS = "local", ["127.0.0.1"]
ROOT_URLCONF, STATIC_URL = "shop.urls", "/static/"
DEFAULT_AUTO_FIELD, TIME_ZONE = "django.db.models.AutoField", "UTC"
NAME = os.environ.get("AGENT_TEST_DATABASE", "shop.db")
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": NAME}}
CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
INSTALLED_APPS = [f"django.contrib.{name}" for name in CONTRIB] + ["shop"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
BACKEND = "django.template.backends.django.DjangoTemplates"
TEMPLATES = [{"BACKEND": BACKEND, "APP_DIRS": True, "OPTIONS": {"context_processors": PROCESSORS}}]
"""
# Its repositories are files, so the whole folder is copied. Its git hooks name the settings' path.
GITEA_CONFIG = """
start: {gitea} web
sandbox:
  create: >-
    cd "$AGENT_TEST_SANDBOX" && cp -a {folder}/site live &&
    sed -i "s#/run/app#$PWD/live#; s#^HTTP_PORT.*#HTTP_PORT = {port}#;
    s#^ROOT_URL.*#ROOT_URL = {url}#" live/app.ini &&
    {gitea} admin regenerate hooks && cp -a live made
  reset: cd "$AGENT_TEST_SANDBOX" && rm -r live && cp -a made live
  restart: true
  database: sqlite:///${{AGENT_TEST_SANDBOX}}/live/gitea.db
"""
DIRECTUS_ENV = """
HOST=127.0.0.1
PORT={port}
PUBLIC_URL={url}
SECRET=made-up-for-a-throw-away-copy-0123456789
DB_CLIENT=pg
DB_HOST=127.0.0.1
DB_PORT={db_port}
DB_DATABASE=cms
DB_USER=app
DB_PASSWORD=Not-checked-7
TELEMETRY=false
PROJECT_OWNER=mara@example.com
EMAIL_VERIFY_SETUP=false
EMAIL_SENDMAIL_PATH=/bin/true
AI_ENABLED=false
MCP_ENABLED=false
PRESSURE_LIMITER_ENABLED=false
TELEMETRY_URL={url}off
COMPLIANCE_URL={url}off
MARKETPLACE_REGISTRY={url}off
"""


def digest_of(folder: Path) -> str:
    files = sorted(each for each in folder.rglob("*") if each.is_file())
    return hashlib.sha256(repr([(e.name, e.read_bytes()) for e in files]).encode()).hexdigest()


@contextlib.contextmanager
def django_admin(home: Path, seeded: Path, folder: Path, port: int) -> Iterator[object]:
    shutil.copy(seeded / "shop.db", folder)
    shutil.copytree(REALAPPS / "apps/django-admin/shop", folder / "shop", dirs_exist_ok=True)
    (folder / "settings.py").write_text(DJANGO_SETTINGS)
    start = (
        f"{home}/bin/python -m django runserver {port} --settings settings --insecure --noreload"
    )
    (folder / "testagent.config.yaml").write_text(f"start: {start}\ndatabase: shop.db\n")
    yield lambda: (folder / "shop.db").read_bytes()


@contextlib.contextmanager
def gitea(home: Path, seeded: Path, folder: Path, port: int) -> Iterator[object]:
    shutil.rmtree(folder / "site", ignore_errors=True)
    shutil.copytree(seeded, folder / "site", ignore=shutil.ignore_patterns("*.sock"))
    live = '"$AGENT_TEST_SANDBOX/live"'
    command = f"env HOME={live}/home {UNPRIVILEGED} {home}/bin/gitea -w {live} -c {live}/app.ini"
    url = f"http://127.0.0.1:{port}/"
    config = GITEA_CONFIG.format(gitea=command, folder=folder, port=port, url=url)
    (folder / "testagent.config.yaml").write_text(config)
    yield lambda: digest_of(folder / "site")


@contextlib.contextmanager
def directus(home: Path, seeded: Path, folder: Path, port: int) -> Iterator[object]:
    for name in ("postgres", "uploads", "extensions"):
        shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(seeded / name, folder / name)
    (folder / "package.json").write_text("{}")
    db_port, url = free_port(), f"http://127.0.0.1:{port}/"
    (folder / ".env").write_text(DIRECTUS_ENV.format(port=port, url=url, db_port=db_port))
    # Uploads are not part of the database, so the start command copies them.
    start = (
        'cp -a uploads "$AGENT_TEST_SANDBOX" && STORAGE_LOCAL_ROOT="$AGENT_TEST_SANDBOX/uploads" '
        'CONFIG_PATH="$AGENT_TEST_SANDBOX/.env" '
        f"{home}/bin/node {home}/node_modules/@directus/api/dist/cli/run.js start"
    )
    (folder / "testagent.config.yaml").write_text(
        json.dumps({"start": start, "limits": {"route_seconds": 50}})
    )
    server = [home / "bin/postgres", "-D", "postgres", "-p", str(db_port), "-k", "", "-F"]
    client = ["-h", "127.0.0.1", "-p", str(db_port), "-U", "app"]

    def contents() -> object:
        dump = subprocess.check_output([home / "bin/pg_dump", *client, "cms"], text=True)
        lines = [each for each in dump.splitlines() if "restrict " not in each]
        return lines, digest_of(folder / "uploads")

    log = (folder / "postgres.log").open("w")
    with log, subprocess.Popen([*UNPRIVILEGED.split(), *server], cwd=folder, stderr=log) as process:
        try:
            while subprocess.call([home / "bin/pg_isready", "-q", *client]):
                time.sleep(0.2)
            yield contents
        finally:
            process.terminate()


def main(name: str, folder: Path, *flags: str) -> None:
    install = [sys.executable, REALAPPS / "realapps.py", "install", name]
    home = Path(subprocess.check_output(install, text=True).splitlines()[-1])
    app = tomllib.loads((REALAPPS / "apps" / name / "app.toml").read_text())
    folder.mkdir(parents=True, exist_ok=True)
    port, (seeded,) = free_port(), home.glob("seeded-*")
    origin = f"http://127.0.0.1:{port}"
    env = os.environ | python_variables() | {"PATH": f"{os.environ['PATH']}:{home}/bin"}
    env |= {f"AGENT_TEST_{key.upper()}": value for key, value in app["login"].items()}

    def agent_test(*words: str) -> int:
        command = [sys.executable, "-m", "agent_test", *words, "--sandbox"]
        return subprocess.call(command, cwd=folder, env=env)

    set_up = {"django-admin": django_admin, "gitea": gitea, "directus": directus}[name]
    with set_up(home, seeded, folder, port) as contents:
        before, began = contents(), time.monotonic()
        agent_test("run", origin + app["start"], "--yes", "--no-model", *flags)
        minutes = (time.monotonic() - began) / 60
        reports = folder / "monkey-test-reports"
        found = json.loads((reports / "findings.json").read_bytes())
        passed = [agent_test("scenario", each) == 0 for each in found.get("scenarios", ())]
        is_same = contents() == before
    routes = [json.loads(each.read_bytes()) for each in reports.glob("[!.]*.json")]
    writes = {(each.get("route"), note) for each in routes for note in _written(each)}
    print(f"\n{name}: {minutes:.1f} min, {len({note for _, note in writes})} different writes")
    print(f"{sum(passed)} of {len(passed)} scenarios passed; the original is the same: {is_same}")
    for each in (each for each in found["findings"] if each["kind"] != "accessibility"):
        print(each["id"], "write" if each["writes"] else "read", each["title"], each["screenshot"])


def _written(value: object) -> Iterator[str]:
    """The label and the requests of each control whose write the app accepted and stored."""
    if isinstance(value, dict) and str(value.get("note")).startswith("wrote: "):
        yield f"{value['label']} {value['note']}"
    for each in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _written(each)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve(), *sys.argv[3:])
