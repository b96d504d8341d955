"""Builds isolated-vm, the one native module that comes without a binary. Needs make and g++."""

import os
import subprocess
from pathlib import Path

home = Path.cwd()
variables = {"LIBRARY_PATH": f"{home}/lib", "CXXFLAGS": f"-O0 -g0 -I{home}/include"}
subprocess.run(
    [home / "node_modules/.bin/node-gyp", "rebuild", "--release", "-j", "2", f"--nodedir={home}"],
    cwd=home / "node_modules/isolated-vm",
    env=os.environ | variables,
    check=True,
)
