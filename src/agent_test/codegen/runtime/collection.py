"""Made by agent-test. A bare `pytest` in your project skips these tests: name the folder."""

from pathlib import Path

import pytest


def pytest_ignore_collect(config: pytest.Config) -> bool | None:
    reports = Path(__file__).resolve().parents[1]
    named = (config.invocation_params.dir / str(each).partition("::")[0] for each in config.args)
    return None if any(each.resolve().is_relative_to(reports) for each in named) else True
