"""Snapshots of what users and hosts rely on. CONTRIBUTING.md says how to update them."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode


class TextFile(SingleFileSnapshotExtension):
    """One plain file for each snapshot, so that two branches rarely change the same one."""

    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.fixture
def snapshot(snapshot):
    """Syrupy's fixture, with a text file for each snapshot."""
    return snapshot.use_extension(TextFile)
