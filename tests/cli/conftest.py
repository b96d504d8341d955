import pytest

from tests.command import Command


@pytest.fixture
def command(tmp_path):
    with Command(tmp_path) as command:
        yield command
