"""Turns the words and flags of `browser-test` into a run's folder, and a request to its flow."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.browser_test.flags import CaseFlags, Driver
from agent_test.browser_test.folder import CaseFolder
from agent_test.command.consent_flags import check_answer, consent_of
from agent_test.model.errors import BadInput
from agent_test.model.secrets.masking import Masker
from agent_test.model.urls import parse_start_url

if TYPE_CHECKING:
    from agent_test.browser_test.run import CaseRequest
    from agent_test.command.agent_pool import AgentSource
    from agent_test.command.consent import Ask

_URL = re.compile(r"""(?<![^\s<("'])https?://[^\s<>"]+>?""", re.IGNORECASE)
_LONGEST_REQUEST = 4000
_EXAMPLE = 'as in: browser-test http://localhost:3000 "searching for rope finds two products"'


class Missing(BadInput):
    """The URL or the prompt. The message asks for it."""


def split_request(words: list[str]) -> tuple[str, str]:
    """The first http(s) token, and all the rest."""
    text = " ".join(words)
    found = _URL.search(text)
    if found is None:
        raise Missing(f"What is the address of the app? Give it with the request, {_EXAMPLE}")
    before, after = text[: found.start()].rstrip(" <(\"'"), text[found.end() :].lstrip('"')
    prompt = f"{before} {after.strip()}".strip()
    if not re.search(r"\w", prompt):
        raise Missing(f"What shall I check there? Give it with the address, {_EXAMPLE}")
    if len(prompt) > _LONGEST_REQUEST:
        raise BadInput(f"The request is over {_LONGEST_REQUEST} characters long. Split it up.")
    url = found[0].rstrip(".,;:!?'>")
    return parse_start_url(url if "(" in url else url.rstrip(")")), prompt


def open_run(flags: CaseFlags) -> tuple[CaseFolder, str | None]:
    """The run's folder and, for a new run, its URL."""
    check_answer(flags)
    if flags.run:
        if flags.words:
            raise BadInput("--run goes on with an earlier request, so give no URL or prompt.")
        return CaseFolder.find(flags.out, flags.run), None
    url, prompt = split_request(flags.words or [])
    from agent_test.command.options import without_secrets  # slow to import, and a poll needs none
    from agent_test.config.credentials import load_credentials

    if flags.env_file and not flags.env_file.expanduser().exists():
        raise BadInput(f"--env-file: there is no file {flags.env_file}.")
    env_file = flags.env_file and flags.env_file.expanduser()
    known = load_credentials(env_file, os.environ, optional=True)
    masker = Masker([known.password, known.totp_secret or ""] if known else [])
    return CaseFolder.create(flags.out, without_secrets(url), masker.text(prompt)), url


def build_request(
    flags: CaseFlags, folder: CaseFolder, url: str | None, agents: "AgentSource", ask: "Ask | None"
) -> "CaseRequest":
    from agent_test.browser_test.run import CaseRequest
    from agent_test.command.agent_pool import parse_models
    from agent_test.command.options import EngineOptions
    from agent_test.config.config import load_config

    consent = consent_of(flags, ask)
    return CaseRequest(
        folder,
        agents,
        load_config(Path.cwd()),
        url,
        EngineOptions(
            flags.login_url,
            flags.storage_state,
            flags.env_file,
            headed=flags.headed,
            insecure=flags.insecure,
            proxy=flags.proxy,
        ),
        consent,
        attended=consent.ask is not None,
        allow_host=flags.allow_host,
        agent_browser=flags.driver == Driver.agent_browser,
        models=parse_models(flags.model or ()),
        max_usd=flags.max_usd,
    )
