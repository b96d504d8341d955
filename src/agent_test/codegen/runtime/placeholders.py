"""Stand-ins for the names that a generated file defines itself, so that the rest can be linted."""

import re
from typing import Any

# Written by `codegen.guard`.
VARYING = PLAIN_FILE = HEARTBEAT = re.compile("")
CLOSING_SWITCHES: list[str] = []
IN_WORKERS = IN_PAGES = ""

# Written by `codegen.finding_test`.
BASE_URL = ""
DEVICE: str | None = None
LET_THROUGH: dict[tuple[str, str], list[str]] = {}
STOPPED: list[str] = []
HARMLESS: list[str] = []
SIGN_IN_AT: list[str] = []
NOTICES: list[tuple[Any, str]] = []
WRITES = ASKS_PASSWORD = False
NAMES_AN_ACT = re.compile("")
FINDING = ""
RUN_FILES: dict[str, Any] = {}

# Written by `codegen.api_test`.
ORIGIN = ""
HEADERS: dict[str, str] = {}

# Written by whatever takes in `assertions.py`.
EXPECT_MS = 0


def root_of(page: Any) -> str:
    """The start that all paths of the app share, and that an expected address leaves out."""
    raise NotImplementedError


def sign_in(app: Any) -> None:
    """Either the run's recorded steps, or the function of `plain_sign_in.py`."""
    raise NotImplementedError
