"""Whether a model is configured for `agent-test run`, and whether its key is good."""

import os

from agent_test.model.errors import Blocked

KEY = "ANTHROPIC_API_KEY"
_GATEWAY_TOKEN = "ANTHROPIC_AUTH_TOKEN"


def key_variable() -> str | None:
    """The name of the variable that holds a key. A Claude Code sign-in is never used."""
    return next((name for name in (KEY, _GATEWAY_TOKEN) if os.environ.get(name, "").strip()), None)


def key_refused() -> Blocked:
    return Blocked(
        f"The model's API refused the key in {key_variable() or KEY}. Correct it, or run with "
        "--no-model."
    )


async def check_key() -> None:
    """Raises Blocked unless the model's API accepts the key. The one request it makes is free."""
    import anthropic  # slow to import

    try:
        async with anthropic.AsyncAnthropic(timeout=20) as client:
            await client.models.list(limit=1)
    except (anthropic.AuthenticationError, anthropic.PermissionDeniedError, UnicodeError):
        raise key_refused() from None
    except anthropic.APIConnectionError:
        raise Blocked(
            "The model's API does not answer. Check the network and ANTHROPIC_BASE_URL, or run "
            "with --no-model."
        ) from None
    except anthropic.APIStatusError:
        return  # a gateway that lists no models, or a busy API, says nothing against the key
