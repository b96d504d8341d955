import pytest

from agent_test.rest import openapi
from tests.rest.harbour import TOKEN


@pytest.fixture(autouse=True)
def _signed_in(monkeypatch):
    monkeypatch.setenv("AGENT_TEST_TOKEN", TOKEN)
    monkeypatch.setattr(openapi, "RANDOM_CASES", 3)


@pytest.fixture
def without_made_up_values(monkeypatch):
    """For tests that ask nothing about them: they are most of a test's requests."""
    monkeypatch.setattr("agent_test.rest.tester.ApiTester._made_up", lambda *_: ())
