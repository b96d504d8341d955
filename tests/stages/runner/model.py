"""The model harness: the same dispatcher as `agent-test run`, with the developer's key."""

import asyncio
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from agent_test.agents.api_key import KEY, key_variable
from agent_test.agents.cost import CostMeter
from agent_test.command.agent_sources import SdkAgents
from agent_test.model.errors import BadInput
from tests.standin import DUMMY_KEY

from .cases import Case
from .harness import CaseAgent
from .isolation import variables_named

_WAY_TO_THE_API = (
    *("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)


def usable_key() -> str | None:
    """The variable that holds it. Under pytest, only the stand-in's own key counts."""
    name = key_variable()
    if name and "PYTEST_VERSION" in os.environ and os.environ[name] != DUMMY_KEY:
        return None
    return name


class Model:
    """Gives each case to a real model, within one budget for all."""

    def __init__(self, max_usd: float) -> None:
        if (key := usable_key()) is None:
            raise BadInput(
                f"--harness model needs a key in {KEY}, and takes none under pytest. Set it, or "
                "use --harness scripted or manual."
            )
        self.banner = f"model, with the key in {key}. It stops at ${max_usd:g}."
        self.meter = CostMeter(max_usd, 0, lambda _: None)
        self._variables = variables_named(key, *_WAY_TO_THE_API)
        asyncio.run(SdkAgents().check())

    @contextlib.contextmanager
    def agent_for(self, case: Case, root: Path, home: Path) -> Iterator[CaseAgent]:
        yield CaseAgent(SdkAgents().dispatcher(self.meter), self._variables)
