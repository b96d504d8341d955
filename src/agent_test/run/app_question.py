"""What a host asks before a run can begin: which app, and as whom."""

import shlex
from pathlib import Path

from agent_test.config.config import Config
from agent_test.config.settings import ROLES
from agent_test.engine.start.locating import StartOffer
from agent_test.model.questions import Choice, Question


def which_app(offer: StartOffer | None) -> Question:
    options = [Choice("Give its address", "URL", "Such as http://localhost:3000. It must run.")]
    if offer and offer.running_at:
        found = Choice(offer.running_at, offer.running_at, "This project's usual address answers.")
        options.insert(0, found)
    elif offer:
        start = Choice(f"Start it with {offer.command}", offer.flag, "It is stopped afterwards.")
        options.insert(0, start)
    return Question("url", "What is the address of the app to test?", tuple(options))


def which_role(config: Config, out: Path, more_flags: list[str]) -> Question:
    options = (
        Choice(name, shlex.join(["--out", (out / ROLES / name).as_posix(), *more_flags]))
        for name in config.roles
    )
    text = "As which role shall I test? Each has a run of its own; keep its --out on every call."
    return Question("role", text, tuple(options))
