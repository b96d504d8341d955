import pytest

from tests.command import Command


@pytest.fixture
def command(tmp_path):
    command = Command(tmp_path)
    yield command
    for process in command.started:
        process.kill()
        process.wait()
        process.stdout.close()
