"""Who is signed in."""

import secrets

USERNAME = "morgan@example.com"
PASSWORD = "harbor-Lantern-47"
COOKIE = "larkspur_session"


class Sessions:
    def __init__(self, password: str) -> None:
        self._password = password
        self._tokens: set[str] = set()
        self.sign_ins = 0
        self.failed_sign_ins = 0
        self.sign_outs = 0

    def __contains__(self, token: str) -> bool:
        return token in self._tokens

    def sign_in(self, username: str, password: str) -> str | None:
        """A new session's token, or None if the credentials are wrong."""
        if (username.strip().lower(), password) != (USERNAME, self._password):
            self.failed_sign_ins += 1
            return None
        self.sign_ins += 1
        token = secrets.token_urlsafe(24)
        self._tokens.add(token)
        return token

    def sign_out(self, token: str) -> None:
        self.sign_outs += 1
        self._tokens.discard(token)

    def expire(self) -> None:
        self._tokens.clear()
