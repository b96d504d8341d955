"""Who the browser is to the app under test, and how it signs in as them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from agent_test.model.sign_in_fields import SignInField


@dataclass(frozen=True)
class Credentials:
    """An account's user name and password, and the secret for its one-time codes."""

    username: str
    password: str = field(repr=False)
    totp_secret: str | None = field(default=None, repr=False)


class CredentialVariables(NamedTuple):
    """The names of the environment variables that hold an account's credentials."""

    username: str = "AGENT_TEST_USERNAME"
    password: str = "AGENT_TEST_PASSWORD"
    totp_secret: str = "AGENT_TEST_TOTP_SECRET"

    @classmethod
    def of_role(cls, role: str) -> Self:
        """`AGENT_TEST_ADMIN_USERNAME` and so on for the role `admin`; the plain ones for ""."""
        infix = f"{role.upper().replace('-', '_')}_" if role else ""
        return cls(*(name.replace("AGENT_TEST_", f"AGENT_TEST_{infix}") for name in cls()))

    @property
    def required(self) -> str:
        return f"{self.username} and {self.password}"


@dataclass(frozen=True)
class CommandSignIn:
    """A command of the user's, which signs in and writes a storage state."""

    command: str | tuple[str, ...]  # a line for a shell, or a program and its arguments
    cwd: Path
    target: str  # the name of the app, for messages
    secrets: tuple[str, ...] = field(default=(), repr=False)  # masked in what it prints


@dataclass(frozen=True)
class ApiSignIn:
    """One POST of the credentials to `url`, whose reply sets the session cookie."""

    url: str
    credentials: Credentials


@dataclass(frozen=True)
class ManualSignIn:
    """A person signs in, in a browser window."""


@dataclass(frozen=True)
class Identity:
    """One user of the app. `Identity()` is a visitor who has no account.

    A saved sign-in is tried first. The credentials are used if there is none, or it has expired.
    """

    credentials: Credentials | None = None  # for the app's sign-in form
    storage_state: Path | None = None  # a saved sign-in
    # Writes `storage_state` before the app is opened.
    setup: CommandSignIn | ApiSignIn | ManualSignIn | None = None
    login_url: str | None = None  # of the form, if it is not to be searched for
    fields: tuple[SignInField, ...] = ()  # what else the form asks for
    # Called at a sign-in form when there are no credentials. None if nobody can answer.
    ask_credentials: Callable[[], Credentials | None] | None = None
    stays_signed_out: bool = False  # even where the app asks for a sign-in
    variables: CredentialVariables = field(default_factory=CredentialVariables)  # for messages
    # Ends the sentence "To test without signing in, ...".
    opt_out_hint: str = "unset AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD"

    @property
    def username(self) -> str | None:
        return self.credentials.username if self.credentials else None

    @property
    def password(self) -> str | None:
        return self.credentials.password if self.credentials else None

    @property
    def can_sign_in(self) -> bool:
        return bool(self.credentials or self.storage_state)

    def signed_out(self) -> Self:
        """The same user before signing in. The credentials stay, so that they are still masked."""
        return replace(self, stays_signed_out=True, storage_state=None, setup=None)
