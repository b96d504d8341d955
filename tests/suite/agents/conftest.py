import pytest

from tests.suite.agents.kit import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
