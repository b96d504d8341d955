import pytest

from tests.suite.agents.kit import ScriptedModel


@pytest.fixture
def scripted(tmp_path):
    return ScriptedModel(tmp_path)
