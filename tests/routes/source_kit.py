"""Small projects on disk."""

import subprocess
from textwrap import dedent

from agent_test.routes.source.reading import read_source
from agent_test.routes.source.tree import SourceTree


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text), encoding="utf-8")
    return folder


def read(folder, files):
    return read_source(SourceTree(write(folder, files)))


def kinds(reading):
    return {route.path: route.kind for route in reading.routes}


def git(folder, *words):
    identity = ("-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=0")
    subprocess.run(["git", "-C", str(folder), *identity, *words], check=True, capture_output=True)


def committed(folder, files):
    write(folder, files)
    git(folder, "init", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")
    return folder
