"""Finds a Chromium-based browser on this machine, or gets one."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from agent_test.model.errors import BadInput, Blocked

_SETTING = "AGENT_TEST_BROWSER"
_INSTALL_SECONDS = 900

_SHELL_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell")
_BROWSER_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_LINUX_PROGRAMS = (
    "/usr/bin/chromium",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/snap/bin/chromium",
)
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)

# Within one of Playwright's downloads. The names vary with its release and the processor.
_DOWNLOADED_SHELLS = tuple(
    f"chrome-*/{name}{suffix}"
    for name in ("chrome-headless-shell", "headless_shell")
    for suffix in ("", ".exe")
)
_DOWNLOADED_BROWSERS = ("chrome-*/chrome", "chrome-*/chrome.exe", "chrome-*/*.app/Contents/MacOS/*")


def find_browser(*, headed: bool = False) -> Path | None:
    """Returns the best installed browser. A headless shell is fastest, but has no window."""
    if setting := os.environ.get(_SETTING):
        return _named(setting, headed)
    return next(filter(_is_program, _candidates(headed)), None)


def ensure_browser(*, headed: bool = False, say: Callable[[str], None]) -> Path:
    """As `find_browser`, but installs one if there is none, and tells `say` about it."""
    if browser := find_browser(headed=headed):
        return browser

    say("No browser found. Downloading Chromium with Playwright.")
    download = [sys.executable, "-P", "-m", "playwright", "install", "chromium"]
    download.append("--no-shell" if headed else "--only-shell")
    # Playwright tries five times, and by default waits 30 s each time on a silent network.
    failure = _run(download, {"PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": "8000"})
    if browser := find_browser(headed=headed):
        return browser
    failure = failure or "the downloaded browser does not start, as system libraries are missing"

    if _is_debian() and _is_root():
        say("That gave no browser. Installing Debian's Chromium with apt.")
        failure = _install_with_apt(headed) or failure
        if browser := find_browser(headed=headed):
            return browser

    raise Blocked(
        f"There is no browser, and installing one failed: {failure}\n"
        f"Install one with:\n  {_command_for_user(download)}\n"
        f"or set {_SETTING} to the path of Chromium, Chrome or Edge."
    )


def _named(setting: str, headed: bool) -> Path:
    path = Path(os.path.expanduser(setting))  # noqa: PTH111 (pathlib raises on an unknown user)
    if path.suffix == ".app":
        path = path / "Contents" / "MacOS" / path.stem
    if not _is_program(path):
        if not (found := shutil.which(setting)):
            raise BadInput(
                f"{_SETTING} is {setting!r}, which is not a program. Set it to the path of "
                "Chromium, Chrome or Edge, or unset it to have one found."
            )
        path = Path(found)
    if headed and "headless" in path.name:
        raise BadInput(
            f"{_SETTING} is {setting!r}, a headless shell, which cannot show a window. Set it to "
            "the path of Chromium, Chrome or Edge, or unset it to have one found."
        )
    return path.absolute()


def _candidates(headed: bool) -> Iterator[Path]:
    if not headed:
        yield from _on_path(_SHELL_COMMANDS)
        yield from _downloaded("chromium_headless_shell", _DOWNLOADED_SHELLS)
    yield from _downloaded("chromium", _DOWNLOADED_BROWSERS)
    yield from _on_path(_BROWSER_COMMANDS)
    yield from _usual_places()


def _on_path(commands: tuple[str, ...]) -> Iterator[Path]:
    for found in filter(None, map(shutil.which, commands)):
        if not _is_snap_placeholder(Path(found)):
            yield Path(found).absolute()


def _is_snap_placeholder(path: Path) -> bool:
    """Whether it is Ubuntu's `chromium-browser`, which only prints advice without the snap."""
    snap = "/snap/bin/chromium"
    try:
        with path.open("rb") as file:
            return snap.encode() in file.read(4096) and not Path(snap).exists()
    except OSError:
        return False


def _usual_places() -> list[Path]:
    system = platform.system()
    if system == "Darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [f / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for f in folders]
    if system == "Windows":
        roots = [os.environ.get(v) for v in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")]
        return [Path(root, program) for program in _WINDOWS_PROGRAMS for root in roots if root]
    return [Path(program) for program in _LINUX_PROGRAMS]


def _downloaded(product: str, patterns: tuple[str, ...]) -> Iterator[Path]:
    """Playwright's finished downloads of a product, newest first."""
    markers = _downloads_folder().glob(f"{product}-[0-9]*/INSTALLATION_COMPLETE")
    folders = [marker.parent for marker in markers]
    for folder in sorted(folders, key=lambda each: (len(each.name), each.name), reverse=True):
        for pattern in patterns:
            yield from filter(_has_its_libraries, folder.glob(pattern))


def _downloads_folder() -> Path:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0" and (package := find_spec("playwright")) and package.origin:
        return Path(package.origin).parent / "driver" / "package" / ".local-browsers"
    if chosen:
        return Path(chosen).absolute()
    system = platform.system()
    if system == "Darwin":
        cache = Path.home() / "Library" / "Caches"
    elif system == "Windows":
        cache = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "ms-playwright"


def _has_its_libraries(program: Path) -> bool:
    """Whether it starts. On Linux a download, unlike a package, brings no system libraries."""
    return platform.system() != "Linux" or _run([str(program), "--version"], seconds=20) is None


def _is_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file()


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _is_debian() -> bool:
    """Whether this is Debian, and not Ubuntu or its kin, whose Chromium package is a snap."""
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return False
    family = [release["ID"], *release.get("ID_LIKE", "").split()]
    return "debian" in family and "ubuntu" not in family


def _install_with_apt(headed: bool) -> str | None:
    apt = ["apt-get", "-o", "DPkg::Lock::Timeout=120"]
    _run([*apt, "update"])  # one dead source fails this, yet the rest may serve
    failure = None
    for package in ("chromium",) if headed else ("chromium-headless-shell", "chromium"):
        # Without a font, pages lay out wrongly and screenshots show no text.
        install = [*apt, "install", "-y", "--no-install-recommends", package, "fonts-liberation"]
        if not (failure := _run(install, {"DEBIAN_FRONTEND": "noninteractive"})):
            break
    return failure


def _command_for_user(download: list[str]) -> str:
    if _is_debian():
        sudo = "" if _is_root() else "sudo "
        return f"{sudo}apt-get update && {sudo}apt-get install -y chromium"
    if platform.system() == "Windows":
        return subprocess.list2cmdline(download)
    return shlex.join([*download, "--with-deps"] if platform.system() == "Linux" else download)


def _run(
    command: list[str], defaults: Mapping[str, str] = {}, seconds: int = _INSTALL_SECONDS
) -> str | None:
    """Runs a command quietly. Returns None, or one line on why it failed."""
    try:
        result = subprocess.run(
            command,
            env={**defaults, **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if result.returncode == 0:
        return None
    lines = [line.strip() for line in result.stdout.splitlines()]
    errors = (line for line in lines if line.startswith(("Error:", "E:")))
    return next(errors, f"{Path(command[0]).name} ended with exit code {result.returncode}")[:300]
