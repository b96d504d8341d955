"""Credentials from the environment or an env file. No message here ever holds a value."""

import base64
import io
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import parse_qsl

from dotenv.parser import parse_stream

from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials, CredentialVariables

USERNAME, PASSWORD, TOTP_SECRET = CredentialVariables()

_USUAL_TOTP = {"digits": "6", "period": "30", "algorithm": "SHA1"}


def read_variables(
    names: Collection[str], env_file: Path | None, environ: Mapping[str, str]
) -> dict[str, str]:
    """The file's values win over the environment's. An empty value counts as not set."""
    values = {name: environ[name] for name in names if environ.get(name)}
    return values | (_read_env_file(env_file, names) if env_file else {})


def load_credentials(
    env_file: Path | None, environ: Mapping[str, str], role: str = "", *, optional: bool = False
) -> Credentials | None:
    """Unless `optional`, an env file has to hold them."""
    names = username, password, totp = CredentialVariables.of_role(role)
    values = read_variables(names, env_file, environ)
    if not values and (optional or env_file is None):
        return None
    if missing := [name for name in (username, password) if name not in values]:
        where = f"{env_file} or the environment" if env_file else "the environment"
        verb = "is" if len(missing) == 1 else "are"
        raise BadInput(
            f"{' and '.join(missing)} {verb} not set in {where}. Signing in needs both a user "
            "name and a password."
        )
    secret = _totp_secret(values[totp], totp) if totp in values else None
    return Credentials(values[username].strip(), values[password], secret)


def _read_env_file(path: Path, names: Collection[str]) -> dict[str, str]:
    """The parser is used bare, so `$` is never expanded and nothing is logged."""
    values = {}
    for entry in parse_stream(io.StringIO(read_text(path, max_bytes=MEGABYTE))):
        source = entry.original.string
        line = entry.original.line + source[: len(source) - len(source.lstrip())].count("\n")
        if entry.key and entry.key in names and entry.value is not None:
            if value := _as_typed(source.partition("=")[2], f"{path}, line {line}: {entry.key}"):
                values[entry.key] = value
        elif entry.error and (name := next((name for name in names if name in source), None)):
            raise BadInput(
                f"{path}, line {line}: cannot read {name}. Write it as {name}='value', or with no "
                "quotes if it holds one or ends in a backslash."
            )
    return values


def _as_typed(source: str, subject: str) -> str:
    """The parser's own value would have a tab for the `\\t` of a password, and end at ` #`."""
    if quoted := re.match(r"""\s*(["'])((?:\\.|(?!\1)[^\\])*)\1""", source, re.DOTALL):
        quote, value = quoted.groups()
        if quote == '"' and "\\\\" in value:
            raise BadInput(
                f"{subject} has two backslashes in double quotes, which may stand for one or two. "
                "Use single quotes, in which each stands for itself."
            )
        return value.replace(f"\\{quote}", quote)
    value, *remark = re.split(r"\s#(?:\s|$)", source.rstrip(), maxsplit=1)
    if value.strip() and remark and remark[0] and not re.search(r"[^\W\d]", remark[0]):
        raise BadInput(
            f"{subject} has a # that may belong to it or start a comment. Put the value in single "
            "quotes."
        )
    if re.fullmatch("[“„‘].*[”“’]", value.strip()):
        raise BadInput(f"{subject} is in curly quotes. Use straight ones.")
    return value.strip()


def _totp_secret(text: str, variable: str) -> str:
    if text.strip().lower().startswith("otpauth://"):
        settings = dict(parse_qsl(text.strip().partition("?")[2]))
        usual = all(settings.get(key, value).upper() == value for key, value in _USUAL_TOTP.items())
        if not usual or not text.strip().lower().startswith("otpauth://totp"):
            raise BadInput(
                f"{variable} must be for time-based codes of 6 digits, 30 seconds and SHA1. "
                "For other codes, sign in by hand with `agent-test login`."
            )
        text = settings.get("secret", "")
    secret = re.sub(r"[\s=-]", "", text).upper()
    try:
        key = base64.b32decode(secret + "=" * (-len(secret) % 8))
    except ValueError:
        key = b""
    if len(key) < 5:
        raise BadInput(
            f"{variable} is not a TOTP secret. Give the base32 key (letters and the digits 2 to "
            "7) or the otpauth:// address shown at set-up, not a one-time code."
        )
    return secret
