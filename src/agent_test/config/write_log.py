"""`writes.jsonl`: a line for each write of a run, on disk before the request is sent."""

import contextlib
import os
from pathlib import Path

from agent_test.config.files import writing
from agent_test.config.output_folder import OutputFolder
from agent_test.model.record import Record


class LoggedWrite(Record):
    """A request that changed data, with the route and the control that sent it."""

    at: str
    by: str  # "sweep", "tester" or "replay"
    route: str
    control: str
    method: str
    url: str
    operation: str | None = None


def log_path(folder: OutputFolder) -> Path:
    return folder.reports / "writes.jsonl"


def log_write(folder: OutputFolder, written: LoggedWrite) -> None:
    with writing(log_path(folder)), log_path(folder).open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read() != b"\n":  # a crash cut the last line short; this one must not join it
                file.write(b"\n")
        file.write(f"{written.model_dump_json()}\n".encode())
        file.flush()
        os.fsync(file.fileno())


def read_writes(folder: OutputFolder) -> list[LoggedWrite]:
    writes = []
    with contextlib.suppress(FileNotFoundError):
        for line in log_path(folder).read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a line that a crash cut short
                writes.append(LoggedWrite.model_validate_json(line))
    return writes
