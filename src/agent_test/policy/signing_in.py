"""Which writes belong to signing in, as opposed to the page that the sign-in lands on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_test.model.secrets.encodings import base64_pattern, escaped_pattern
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.operations import Operation
from agent_test.policy.url_parts import UrlParts

_SECRET_FIELD = r"pass(word|wd|code|phrase)?|pwd?|t?otp|(?<![a-z])code"
_NAMES_SECRET = re.compile(_SECRET_FIELD, re.IGNORECASE)
# A field that proves who the user is, as one step of a sign-in hands it to the next.
_PROOF = re.compile(
    rf"({_SECRET_FIELD}|(id|access|auth|login|session|(?<![\w-]))_?token|jwt|ticket|assertion"
    r"|credentials?|samlresponse|verifier|challenge)(\"|%5D|\])?\s*[:=\r]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SignInAttempt:
    """What a request sends during a sign-in, and the secrets that are being entered."""

    sent: str  # the body or message, with the query
    authorization: str
    to_the_app: bool  # and not to an identity provider
    secrets: Sequence[str]
    secrets_sent: bool


def as_sign_in(operation: Operation, target: UrlParts, attempt: SignInAttempt) -> Operation | None:
    """The operation with the effect "sign-in", if it is a write that belongs to signing in."""
    if operation.effect != "write":
        return None
    called = [name for name in operation.fields or (operation.name,) if name]
    name_words, path = list(map(words_of, called)), words_of(target.path)
    # Signing up and resetting a password carry the same secrets.
    if any(map(names.names_account_change, (path, *name_words))):
        return None
    if _carries_secret(attempt):
        reason = "it carries what was entered to sign in"
        return replace(operation, effect="sign-in", reason=reason, carries_secret=True)
    if not (
        names.names_sign_in(path) or (name_words and all(map(names.names_sign_in, name_words)))
    ):
        return None
    stem = re.sub(r"\.(php|json|aspx?|do|action|jsp|html?)$", "", target.last)
    plainly = names.names_only_sign_in(stem, path) or (
        called and all(map(names.names_only_sign_in, called))
    )
    if plainly or not attempt.to_the_app or _PROOF.search(attempt.sent):
        return replace(operation, effect="sign-in", reason="it signs in")
    return None


def _carries_secret(attempt: SignInAttempt) -> bool:
    # A password such as "admin" turns up in later requests too, as a name or a role.
    if attempt.secrets_sent and not _NAMES_SECRET.search(attempt.sent):
        return False
    sent = f"{attempt.sent}\n{attempt.authorization}"
    return any(_carries(sent, secret) for secret in attempt.secrets if secret)


def _carries(sent: str, secret: str) -> bool:
    # As a whole value: the user "admin" is not in "/admin/users" or "administrator".
    whole = rf"(?<![\w/-]){escaped_pattern(secret)}(?![\w/-])"
    if secret.isdecimal():  # a one-time code may go as one field for each digit
        whole += "|" + r".{0,60}?".join(rf'[="\[,]{digit}(?![\w.])' for digit in secret)
    return re.search(f"{whole}|{base64_pattern(secret)}", sent) is not None
