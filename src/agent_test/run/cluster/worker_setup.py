"""What a worker is sent, and which workers are fit to be sent it."""

import inspect
import pickle
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import cloudpickle

from agent_test.checks.custom import CustomCheck
from agent_test.config.settings import Settings
from agent_test.engine.sign_in.state import RemoteSignIn
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener
from agent_test.model.urls import host_of, ip_of


def worker_settings(settings: Settings, url: str, sign_in: RemoteSignIn) -> Settings:
    """No credentials and no consent to write: a worker neither signs in nor tries writes."""
    network = settings.network
    return Settings(
        url=url,
        limits=settings.limits,
        network=network if sign_in.needs_http_account else replace(network, http_account=None),
        patterns=settings.patterns,
        parameters=settings.parameters,
        device=settings.device,
        keeps_ways=settings.keeps_ways,
        keeps_offers=settings.keeps_offers,
        is_part=True,
    )


def why_unfit(theirs: Mapping[str, str], ours: Mapping[str, str], url: str) -> str | None:
    """`theirs` and `ours` are what `describe` returns on the worker and here."""
    if theirs.get("release") != ours["release"]:
        return f"it has {theirs.get('release')}, and this machine has {ours['release']}"
    if is_loopback(url) and theirs["machine"] != ours["machine"]:
        return (
            f"on its machine, {host_of(url)} is not your app; serve the app at an address that "
            "the workers can reach, and give that URL"
        )
    return theirs["no_browser"] or None


def is_loopback(url: str) -> bool:
    if address := ip_of(host := host_of(url)):
        return address.is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")


def pack_checks(checks: Sequence[CustomCheck]) -> bytes:
    """The code itself, with that of the modules beside it, as a worker has none of the files."""
    folders = {check.path.resolve().parent for check in checks}
    modules = [each for each in list(sys.modules.values()) if _is_beside(each, folders)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps([(check.function, str(check.path)) for check in checks]))
    except Exception as error:
        raise BadInput(
            f"Your checks cannot be sent to the cluster ({error}). Make such a value inside the "
            "check, not at the top of its file."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def unpack_checks(data: bytes, emit: Listener) -> tuple[CustomCheck, ...]:
    return tuple(CustomCheck(function, Path(path), emit) for function, path in pickle.loads(data))


def _is_beside(module: ModuleType, folders: set[Path]) -> bool:
    """Whether it is imported from one of the folders, not from an environment within one."""
    file = vars(module).get("__file__") if inspect.ismodule(module) else None
    if not isinstance(file, str) or module.__name__.partition(".")[0] == "agent_test":
        return False
    path = Path(file).resolve()
    depth = module.__name__.count(".") + (path.stem == "__init__")
    is_listed = sys.modules.get(module.__name__) is module
    return is_listed and depth < len(path.parents) and path.parents[depth] in folders
