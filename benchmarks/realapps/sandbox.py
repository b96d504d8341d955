"""Runs a command where it can reach nothing but itself, and relays one port to it.

The command gets namespaces of its own. Its network has only loopback. Its processes all end with
it, daemons too. Its /run is empty, which hides the machine's service sockets, but for its data
folder at /run/app: so seeded data that holds absolute paths can be copied and served anywhere.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
LOG = "server.log"
PATCHED = ".patched"  # in the data folder: shown in place of the file that $APP_PATCHED names
_PACKAGES = {"socat": "socat", "ip": "iproute2", "unshare": "util-linux", "setpriv": "util-linux"}
_SOCAT = ("socat", "-b", "65536", "-t", "5")
_INSIDE = f"""
set -e
ip link set lo up
mount -t tmpfs tmpfs /run
mkdir /run/app
mount --no-canonicalize --bind . /run/app
cd /run/app
[ -z "$APP_PATCHED" ] || mount --bind {PATCHED} "$APP_PATCHED"
{" ".join(_SOCAT)} UNIX-LISTEN:relay.sock,fork,backlog=512,unlink-early \\
    TCP:127.0.0.1:$APP_PORT,nodelay 2>/dev/null &
"$@"
exit
"""


@contextlib.contextmanager
def _started(
    command: Sequence[object], data: Path, variables: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    missing = {need for tool, need in _PACKAGES.items() if not shutil.which(tool, path=SYSTEM_PATH)}
    if missing:
        sys.exit(f"the real apps need Linux, and: apt-get install {' '.join(sorted(missing))}")
    with (data / LOG).open("ab") as output:
        child = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *map(str, command)],
            cwd=data,
            env={"PATH": SYSTEM_PATH, **variables},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield child
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def enclosed(
    command: Sequence[object], data: Path, port: int, variables: Mapping[str, str]
) -> contextlib.AbstractContextManager[subprocess.Popen[bytes]]:
    """What listens on its `port` answers at relay.sock in `data`."""
    as_root = ["--map-root-user"] if os.geteuid() else []
    unshare = ["unshare", *as_root, "--net", "--ipc", "--pid", "--mount-proc", "--kill-child"]
    inside = ["sh", "-c", _INSIDE, "sh", *command]
    return _started([*unshare, *inside], data, {**variables, "APP_PORT": str(port)})


def relayed(data: Path, port: int) -> contextlib.AbstractContextManager[subprocess.Popen[bytes]]:
    """Makes what is enclosed with `data` answer on this machine's loopback."""
    listen = f"TCP-LISTEN:{port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512"
    return _started([*_SOCAT, "-lf", os.devnull, listen, "UNIX-CONNECT:relay.sock"], data, {})
