"""Errors that a user is meant to read. Each message names the cause and the fix."""

INTERRUPTED = 130  # the exit code after Ctrl-C or SIGTERM


class AgentTestError(Exception):
    """The base of the errors that are printed as a message, with no traceback."""

    exit_code: int = 2


class BadInput(AgentTestError):
    """A flag, file or setting is wrong. Nothing was changed."""

    exit_code = 2


class Blocked(AgentTestError):
    """The run cannot go on for now; the next run carries on once the cause is fixed."""

    exit_code = 3


class Outage(Blocked):
    """An error or maintenance page has replaced the app. `page` is that page's fingerprint."""

    def __init__(self, message: str, page: str) -> None:
        super().__init__(message)
        self.page = page
