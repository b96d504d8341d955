"""Builds the translations, styles and schedule editor, as pretalx's guide to installing says."""

import os
import subprocess
from pathlib import Path

home = Path.cwd()
variables = {
    "PRETALX_DATA_DIR": str(home / "build-data"),
    "PRETALX_FILESYSTEM_STATIC": str(home / "static"),
    "npm_config_ignore_scripts": "true",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
}
# It compiles every translation below the folder that it is run in.
package = next(home.glob("lib/*/site-packages/pretalx"))
command = [home / "bin/python", "-P", "-m", "pretalx", "rebuild", "--silent"]
subprocess.run(command, cwd=package, env=os.environ | variables, check=True)
