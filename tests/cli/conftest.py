"""Fixtures for tests that start `agent-test` as a process."""

import pytest

from tests.command import Command


@pytest.fixture
def command(tmp_path):
    """`agent-test` in an empty folder. What it started is killed after the test."""
    with Command(tmp_path) as command:
        yield command
