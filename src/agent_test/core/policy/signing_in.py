"""Which writes belong to signing in."""

import re
from collections.abc import Sequence

from agent_test.core.policy import names
from agent_test.core.policy.names import words_of
from agent_test.core.policy.operations import Operation
from agent_test.core.policy.target import Target
from agent_test.core.spellings import base64_pattern, escaped_pattern


def is_sign_in(operation: Operation, target: Target, sent: str, secrets: Sequence[str]) -> bool:
    """`sent` is the body or message, with whatever else may carry a secret."""
    if operation.effect != "write":
        return False
    said = [words_of(name) for name in operation.fields or (operation.name or "",)]
    path = words_of(target.path)
    # Signing up and resetting a password carry the same secrets.
    if any(map(names.names_account_change, (path, *said))):
        return False
    if names.names_sign_in(path) or all(map(names.names_sign_in, said)):
        return True
    return any(_carries(sent, secret) for secret in secrets if secret)


def _carries(sent: str, secret: str) -> bool:
    # As a whole value: the user "admin" is not in "/admin/users" or "administrator".
    whole = rf"(?<![\w/-]){escaped_pattern(secret)}(?![\w/-])"
    return re.search(f"{whole}|{base64_pattern(secret)}", sent) is not None
