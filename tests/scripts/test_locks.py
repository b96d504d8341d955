"""The lock files agree with pyproject.toml and with each other."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
WANTED = {
    "runtime": PROJECT["dependencies"],
    "dev": PROJECT["dependencies"] + [each for extra in EXTRAS.values() for each in extra],
}
REFRESH = """Refresh the locks:
uv pip compile --universal --no-header --python-version 3.11 pyproject.toml -o locks/runtime.txt
uv pip compile --universal --no-header --python-version 3.11 pyproject.toml -o locks/dev.txt \
--all-extras -c locks/runtime.txt"""
SYSTEMS = {
    "Linux": {"sys_platform": "linux", "platform_machine": "x86_64"},
    "Intel Mac": {"sys_platform": "darwin", "platform_machine": "x86_64"},
}


def applies(requirement: Requirement, system: str) -> bool:
    return not requirement.marker or requirement.marker.evaluate(SYSTEMS[system])


def pins(name: str, system: str) -> set[tuple[str, str]]:
    """Fails on any line but `name==version`, such as a hash or the address of an index."""
    lines = (ROOT / "locks" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    found = set()
    for line in filter(None, (line.partition("#")[0].strip() for line in lines)):
        requirement = Requirement(line)
        (pin,) = requirement.specifier
        assert pin.operator == "==", line
        if applies(requirement, system):
            found.add((canonicalize_name(requirement.name), pin.version))
    return found


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("lock", WANTED)
def test_a_lock_satisfies_the_project(lock: str, system: str) -> None:
    pinned = pins(lock, system)
    for wanted in (each for each in map(Requirement, WANTED[lock]) if applies(each, system)):
        versions = [version for name, version in pinned if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not locked. {REFRESH}"
        assert all(version in wanted.specifier for version in versions), f"{wanted}. {REFRESH}"


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_tests_run_on_the_versions_that_users_get(system: str) -> None:
    assert pins("runtime", system) <= pins("dev", system), REFRESH
