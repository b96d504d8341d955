"""The request for each role's run, and its sign-in by hand."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from agent_test.config.output_folder import OutputFolder
from agent_test.engine.identities import role_identity
from agent_test.engine.network import build_network
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener
from agent_test.run.folder import earlier_state, is_finished, known_url, start_url
from agent_test.run.request import RunRequest


def requests_by_role(folders: Sequence[Path], request: RunRequest) -> list[RunRequest]:
    """One for each folder. What a later role lacks is refused now, while the user is there."""
    if not request.config.for_folder(folders[0]).role:
        return [request]
    if request.allow_read and len(folders) > 1:
        raise BadInput("--allow-read is for one role's run. Name it with --role.")
    requests: list[RunRequest] = []
    for folder in folders:
        config = request.config.for_folder(folder)
        assert config.role is not None
        base = known_url(request.url, OutputFolder(folder), config)
        base = base or (requests[0].url if requests else config.role.url)
        url = urljoin(start_url(base, OutputFolder(folder), config), config.role.url or "")
        if not request.by_hand:
            role_identity(
                config.role, url, _env_file(request, folder), request.options.storage_state
            )
        requests.append(replace(request, url=url, out=folder, config=config))
    finished = [_has_finished(each.out) for each in requests]
    if all(finished):
        return requests
    # `--yes` starts a finished run anew, but not while the run of another role is unfinished.
    return [replace(r, yes=r.yes and not done) for r, done in zip(requests, finished, strict=True)]


def _env_file(request: RunRequest, folder: Path) -> Path | None:
    state = earlier_state(OutputFolder(folder))
    remembered = Path(state.options["env_file"]) if state and "env_file" in state.options else None
    path = request.options.env_file or remembered
    return path.expanduser() if path and path.expanduser().is_file() else None


def _has_finished(out: Path) -> bool:
    state = earlier_state(folder := OutputFolder(out))
    return state is not None and is_finished(state, folder)


def with_scope_of(earlier: RunRequest, request: RunRequest) -> RunRequest:
    """A user who chose all routes for one role is not asked again for the next."""
    state = earlier_state(OutputFolder(earlier.out))
    is_new = not OutputFolder(request.out).state.exists() and request.scope is None
    return (
        replace(request, yes=True)
        if is_new and state and state.scope and state.scope.is_all
        else request
    )


async def signed_in_by_hand(request: RunRequest, emit: Listener) -> RunRequest:
    from agent_test.engine.sign_in.by_hand import sign_in_by_hand  # loads Playwright

    config, options = request.config, request.options
    url = start_url(request.url, OutputFolder(request.out), config)
    network = build_network(
        url, config, options.env_file, insecure=options.insecure, proxy=options.proxy
    )
    saved = saved_sign_in(url, config.role_name)
    await sign_in_by_hand(url, saved, emit, network)
    options = options if config.role else replace(options, storage_state=saved)
    return replace(request, options=options, by_hand=False)
