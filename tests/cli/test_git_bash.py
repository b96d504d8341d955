"""Routes as Git Bash passes them on. No Windows runs here: the spellings are MSYS2's documented."""

import pytest

from agent_test.cli.git_bash import as_typed


@pytest.mark.parametrize(
    ("passed", "typed"),
    [
        (["run", "--route", "C:/Program Files/Git/orders/:id"], ["run", "--route", "/orders/:id"]),
        (["--route=C:/Program Files/Git/"], ["--route=/"]),
        (["browser", "open", "U:/7"], ["browser", "open", "/u/7"]),
        (["--out", "C:/Program Files/Git/out"], ["--out", "C:/Program Files/Git/out"]),
    ],
)
def test_a_route_is_restored_and_a_file_is_not(monkeypatch, passed, typed):
    monkeypatch.delenv("MSYSTEM", raising=False)
    assert as_typed(passed) == passed

    monkeypatch.setenv("MSYSTEM", "MINGW64")
    monkeypatch.setattr("shutil.which", lambda _: r"C:\Program Files\Git\usr\bin\cygpath.EXE")
    assert as_typed(passed) == typed
