"""The forms that a secret takes in URLs, JSON, HTML and base64, as regular expressions."""

import base64
import json
import re

_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_SHORTEST_BASE64 = 6  # anything shorter turns up by chance


def escaped_pattern(secret: str) -> str:
    """Matches the secret with any of its characters escaped: no two encoders pick the same."""
    return "".join(map(_character_pattern, secret))


def base64_pattern(secret: str) -> str:
    """Matches the secret at any offset within base64 text, in either alphabet."""
    either = "|".join(base64_forms(secret))
    return either.replace("+", "(?:[+-]|%2[Bb])").replace("/", "(?:[/_]|%2[Ff])") or "(?!)"


def base64_forms(secret: str) -> list[str]:
    data = secret.encode(errors="replace")
    forms = [base64.b64encode(data).decode().rstrip("=")]
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + data).decode()
        # The characters at both ends depend on the neighbouring bytes too.
        forms.append(encoded[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3])
    return [form for form in forms if len(form) >= _SHORTEST_BASE64]


def _character_pattern(character: str) -> str:
    code = ord(character)
    if character.isascii() and character.isalnum():
        return f"(?:{character}|(?i:%{code:x}))"
    escapes = [
        "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace")),
        re.escape(json.dumps(character)[1:-1]),
        rf"\\u{code:04x}",
        f"&#0*{code};",
        f"&#x0*{code:x};",
    ]
    if character in _ENTITIES:
        escapes.append(f"&{_ENTITIES[character]};")
    escapes += {" ": [r"\+"], "/": [r"\\/"], "'": [r"\\'"]}.get(character, [])
    literal = re.escape(character)
    return f"(?:(?i:{'|'.join(form for form in escapes if form != literal)})|{literal})"
