"""Rules that hold for any app, as pure functions of a journey and of the direct way to its end."""

from agent_test.checks.journeys.pointer import stays_put, takes_a_slow_click
from agent_test.checks.journeys.replies import (
    agrees_with_its_reply,
    keeps_what_was_typed,
    shows_each_row_once,
)
from agent_test.checks.journeys.requests import (
    last_request_wins,
    sends_each_request_once,
    tells_of_a_failed_write,
)
from agent_test.checks.journeys.same_view import address_restores_the_view, shows_the_same_view
from agent_test.checks.journeys.trip import TripCheck
from agent_test.checks.journeys.window import keeps_its_columns

AFTER_EACH_STEP: tuple[TripCheck, ...] = (
    agrees_with_its_reply,
    sends_each_request_once,
    shows_each_row_once,
)
# A stored finding names its check, so these names last.
TRIP_CHECKS: dict[str, TripCheck] = {
    check.__name__: check
    for check in (
        *AFTER_EACH_STEP,
        address_restores_the_view,
        keeps_its_columns,
        keeps_what_was_typed,
        last_request_wins,
        shows_the_same_view,
        stays_put,
        takes_a_slow_click,
        tells_of_a_failed_write,
    )
}
