"""Installs an app from its registries, once."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from corpus import App

CACHE = Path(os.environ.get("REALAPPS_CACHE") or "~/.cache/realapps").expanduser().resolve()
STAMP = ".installed"
_SERVICE_POLICY = Path("/usr/sbin/policy-rc.d")
_FORBIDDEN = 101  # the policy's answer that keeps a package from starting its service


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: object, cwd: Path | None = None, **variables: str) -> None:
    """Run an installer, keeping our stdout free for READY and JSON."""
    words = [str(part) for part in command]
    if subprocess.run(words, stdout=sys.stderr, cwd=cwd, env=os.environ | variables).returncode:
        sys.exit(f"failed: {' '.join(words)}")


def need(*programs: str) -> str:
    for program in programs:
        if path := shutil.which(program):
            return path
    sys.exit(f"this app needs {' or '.join(programs)} on PATH")


@contextlib.contextmanager
def alone_with(app: App) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{app.name}.lock").open("w") as mutex:
        fcntl.flock(mutex, fcntl.LOCK_EX)
        yield


def path_with(home: Path) -> str:
    return os.pathsep.join([str(home / "bin"), os.environ["PATH"]])


def from_pypi(app: App, _: str, home: Path) -> None:
    python = sys.executable if sys.version_info[:2] == (3, 11) else need("python3.11")
    if uv := shutil.which("uv"):
        run(uv, "venv", "-q", "--no-project", "--python", python, home)
        run(uv, "pip", "install", "-q", "--python", home, "--no-deps", "-r", app.lock)
    else:
        run(python, "-m", "venv", home)
        run(home / "bin/python", "-m", "pip", "install", "-q", "--no-deps", "-r", app.lock)


def from_npm(app: App, spec: str, home: Path) -> None:
    """With no SPEC, what the app's package-lock.json pins."""
    home.mkdir(exist_ok=True)
    for file in app.folder.glob("package*.json"):
        shutil.copy(file, home)
    verb = ("install", "--no-package-lock", *spec.split()) if spec else ("ci",)
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
    run(need("npm"), *verb, "--prefix", home, "--ignore-scripts", *quiet, PATH=path_with(home))


def from_conda(_: App, spec: str, home: Path) -> None:
    conda = need("micromamba", "mamba", "conda")
    channel = ("--override-channels", "-c", "conda-forge")
    run(conda, "create", "-q", "-y", "-p", home, *channel, *spec.split())


def debian_version(package: str) -> str | None:
    query = [need("dpkg-query"), "-W", "-f", "${db:Status-Status} ${Version}", package]
    status, _, version = subprocess.run(query, capture_output=True, text=True).stdout.partition(" ")
    return version if status == "installed" else None


@contextlib.contextmanager
def no_service_starts() -> Iterator[None]:
    if _SERVICE_POLICY.exists():
        if subprocess.run([_SERVICE_POLICY, "nginx", "start"]).returncode != _FORBIDDEN:
            sys.exit(f"{_SERVICE_POLICY} lets packages start services; make it exit {_FORBIDDEN}")
        yield
        return
    _SERVICE_POLICY.write_text(f"#!/bin/sh\nexit {_FORBIDDEN}\n")
    try:
        _SERVICE_POLICY.chmod(0o755)
        yield
    finally:
        _SERVICE_POLICY.unlink()


def from_debian(app: App, packages: list[str]) -> str:
    """Gives the version of the first package, which is the app. Debian keeps no old ones to pin."""
    if not all(map(debian_version, packages)):
        if os.geteuid():
            sys.exit(f"{app.name} comes from Debian's packages: run `install {app.name}` as root")
        flags = ("-y", "-q", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300")
        with no_service_starts():
            run("apt-get", "install", *flags, *packages, DEBIAN_FRONTEND="noninteractive")
    version = debian_version(packages[0])
    if version != app.version:
        log(f"{packages[0]} is {version} here, but {app.version} was measured")
    return f"{packages[0]}={version}"


INSTALLERS = {"pypi": from_pypi, "npm": from_npm, "conda": from_conda}


def install(app: App) -> Path:
    """Install the app unless the cache already holds these exact pins; return its directory."""
    home, finish = CACHE / app.name, app.folder / "install.py"
    sources = [source.partition(":")[::2] for source in app.sources]
    pinning = (app.lock, app.folder / "package-lock.json", finish)
    with alone_with(app):
        pins = "".join(
            from_debian(app, spec.split()) if kind == "debian" else spec for kind, spec in sources
        ) + "".join(file.read_text() for file in pinning if file.exists())
        if (home / STAMP).exists() and (home / STAMP).read_text() == pins:
            return home
        began = time.monotonic()
        shutil.rmtree(home, ignore_errors=True)
        for kind, spec in sources:
            if kind != "debian":
                INSTALLERS[kind](app, spec, home)
        home.mkdir(exist_ok=True)
        if finish.exists():
            run(sys.executable, finish, cwd=home, PATH=path_with(home))
        (home / STAMP).write_text(pins)
        log(f"installed {app.name} in {time.monotonic() - began:.0f} s")
    return home
