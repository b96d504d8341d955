"""The flags with which the user answers for the writes of `browser-test` and `scenario`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from agent_test.model.errors import BadInput

if TYPE_CHECKING:
    from agent_test.browser_test.flags import CaseFlags
    from agent_test.command.consent import Ask, Consent
    from agent_test.scenarios.flags import ScenarioFlags

RunId = Annotated[str | None, Option("--run", metavar="RUN_ID", help="Go on with this run.")]
ConfirmWrites = Annotated[
    str | None,
    Option(
        "--confirm-writes", metavar="TOKEN", help="The user's yes to the writes that were shown."
    ),
]
AllowWritesToHost = Annotated[
    bool, Option("--allow-host", help="Let writes go to hosts that are not local or staging.")
]


def check_answer(flags: "CaseFlags | ScenarioFlags") -> None:
    if sum(map(bool, (flags.confirm_writes, flags.read_only, flags.cancel))) > 1:
        raise BadInput("Give only one of --confirm-writes, --read-only and --cancel.")
    if not flags.run and (flags.confirm_writes or flags.cancel or flags.stop):
        raise BadInput("--confirm-writes, --cancel and --stop need --run RUN_ID.")


def consent_of(flags: "CaseFlags | ScenarioFlags", ask: "Ask | None") -> "Consent":
    from agent_test.command.consent import Consent  # slow to import

    return Consent(
        flags.confirm_writes,
        flags.safe_to_mutate,
        "cancel" if flags.cancel else "read-only" if flags.read_only else None,
        None if flags.yes else ask,
    )
