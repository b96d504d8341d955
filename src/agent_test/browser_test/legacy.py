"""Reads the `run.json` of earlier releases."""

from agent_test.browser_test.results import BrowserTest


def upgraded(test: BrowserTest) -> BrowserTest:
    """Release 0.1.0 said only in words that a case had ended before its write."""
    for result in test.results:
        if "ended_before_write" not in result.model_fields_set:
            result.ended_before_write = result.incomplete == "write not confirmed"
    return test
