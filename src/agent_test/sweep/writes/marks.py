"""The word in all that a run enters, by which its records can be told and cleared away."""

import re
import secrets

from agent_test.model.steps import Step

_MARK = re.compile("agenttest[a-z]{5}", re.IGNORECASE)


def new_mark() -> str:
    """Letters alone, as a field for a name may take no digit."""
    return "Agenttest" + "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(5))


def mark_in(text: str) -> str | None:
    found = _MARK.search(text)
    return found[0].capitalize() if found else None


def with_mark(step: Step, old: str, new: str) -> Step:
    value = step.value and step.value.replace(old, new).replace(old.lower(), new.lower())
    return step.model_copy(update={"value": value})
