"""Fixtures for the tests of a suite's planner and generator."""

import pytest

from tests.suite.agents.kit import ScriptedModel


@pytest.fixture
def scripted(tmp_path):
    """A local command that stands in for the model."""
    return ScriptedModel(tmp_path)
