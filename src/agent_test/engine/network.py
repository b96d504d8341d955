"""Gathers the network settings from flags, the config, the environment and the system."""

import os
import re
import urllib.request
from dataclasses import replace
from pathlib import Path

from agent_test.config.config import Config
from agent_test.config.credentials import load_credentials, read_variables
from agent_test.model.errors import BadInput
from agent_test.model.network import HttpAccount, Network, Proxy, parse_proxy
from agent_test.model.urls import host_of, is_local

_REFERENCE = re.compile(r"\$\{(\w+)\}")
_SECRET_HEADER = re.compile("auth|token|key|secret|bypass|password|signature")
# A proxy that was set for the whole machine cannot know these.
_OF_THIS_MACHINE = ("*.test", "*.local", "*.docker.internal")


def header_variables(config: Config) -> set[str]:
    return {name for text in config.headers.values() for name in _REFERENCE.findall(text)}


def build_network(
    url: str,
    config: Config,
    env_file: Path | None,
    *,
    insecure: bool,
    proxy: str | None,
    rate: float | None = None,
) -> Network:
    names = header_variables(config)
    values = read_variables(names, env_file, os.environ)
    if missing := sorted(names - values.keys()):
        raise BadInput(
            f"{config.path}: headers need {', '.join(missing)}. Set it in the environment or in "
            "the file of --env-file."
        )
    headers = {
        name: _REFERENCE.sub(lambda found: values[found[1]].strip(), text)
        for name, text in config.headers.items()
    }
    for name, text in headers.items():
        if not (text.isascii() and text.isprintable()):
            raise BadInput(f"{config.path}: the header {name} must be one line of ASCII.")
    named = [text.split()[-1] for n, text in headers.items() if text and _SECRET_HEADER.search(n)]
    gate = load_credentials(env_file, os.environ, "http", optional=True)
    return Network(
        proxy=_proxy_for(url, proxy or config.proxy),
        insecure=insecure or config.insecure,
        hosts=frozenset(map(host_of, (url, *config.origins))),
        headers=headers,
        header_secrets=(*values.values(), *named),
        http_account=HttpAccount(gate.username, gate.password) if gate else None,
        rate=rate or config.rate,
    )


def _proxy_for(url: str, chosen: str | None) -> Proxy | None:
    system = urllib.request.getproxies()
    exempt = system.get("no", "")
    if chosen:
        return parse_proxy(chosen, exempt, "--proxy")
    scheme = url.partition(":")[0]
    key = next((key for key in (scheme, "all", "https", "http") if system.get(key)), None)
    if key is None:
        return None
    try:
        proxy = parse_proxy(system[key], exempt, f"{key.upper()}_PROXY")
    except BadInput:
        if is_local(host_of(url)):
            return None
        raise
    return replace(proxy, exempt=(*proxy.exempt, *_OF_THIS_MACHINE))
