"""One invocation of `run`: the app started if need be, a run for each role, and reads allowed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol
from urllib.parse import urljoin

from agent_test.command.options import OpenEngine
from agent_test.config.config import CONFIG_NAME
from agent_test.config.edits import add_allow_rules
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.electron import first_window
from agent_test.engine.network import build_network
from agent_test.engine.roles import role_folders, sign_in_of
from agent_test.engine.sign_in.files import prepare_sign_in
from agent_test.engine.start import locating
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.text import counted
from agent_test.report.summary import RunSummary
from agent_test.run import allow_rules, opening
from agent_test.run.closing import is_finished
from agent_test.run.run import RunRequest, run
from agent_test.run.scoping import Questions


class UserQuestions(Questions, Protocol):
    def takes_up(self, offer: locating.StartOffer) -> bool: ...

    def reads(self, offers: Sequence[allow_rules.RuleOffer]) -> list[allow_rules.RuleOffer]: ...


@dataclass(frozen=True)
class Round:
    request: RunRequest
    summary: RunSummary

    @property
    def offers(self) -> list[allow_rules.RuleOffer]:
        if self.summary.ending not in ("done", "blocked") or self.request.options.safe_to_mutate:
            return []
        return allow_rules.offers_in(self.summary.results, self.request.config.allow)


async def run_rounds(
    request: RunRequest, open_engine: OpenEngine, emit: Listener, ask: UserQuestions | None
) -> list[Round]:
    """Raises as `run` does."""
    folders = role_folders(request.out, request.config, request.roles)
    attended = None if request.yes else ask
    accepts = attended.takes_up if attended else None
    rounds: list[Round] = []
    if request.options.desktop and not request.url:
        request = replace(request, url=await first_window(request.options.desktop))
    async with locating.located_app(
        request.url, request.start, folders[0], request.config, emit, accepts
    ) as url:
        requests = _requests_for(folders, replace(request, url=url))
        for each in requests:
            if rounds:
                each = _following(rounds[-1], each)
            if each.config.role:
                emit(Notice(f"Role: {each.config.role_name}"))
            if each.by_hand:
                each = await _signed_in_by_hand(each, emit)
            if each.allow_read:
                each = _allowing(each, _chosen_earlier(each, emit), emit)
            is_recalled = request.yes and not each.yes
            rounds.append(
                Round(each, await run(each, open_engine, emit, None if is_recalled else ask))
            )
            if rounds[-1].summary.ending == "interrupted":
                return rounds
        for index in range(len(rounds)) if attended else ():
            # A read that is allowed may bring further ones to light.
            while (
                attended and (offers := rounds[index].offers) and (chosen := attended.reads(offers))
            ):
                again = _allowing(rounds[index].request, chosen, emit)
                rounds[index] = Round(again, await run(again, open_engine, emit, ask))
    return rounds


def _requests_for(folders: Sequence[Path], request: RunRequest) -> list[RunRequest]:
    """Refuses now what a later role lacks, as the user may have left by its turn."""
    if not request.config.for_folder(folders[0]).role:
        return [request]
    if request.allow_read and len(folders) > 1:
        raise BadInput("--allow-read is for one role's run. Name it with --role.")
    requests: list[RunRequest] = []
    for folder in folders:
        config = request.config.for_folder(folder)
        assert config.role is not None
        base = opening.known_url(request.url, OutputFolder(folder), config)
        base = base or (requests[0].url if requests else config.role.url)
        url = urljoin(opening.start_url(base, OutputFolder(folder), config), config.role.url or "")
        if not request.by_hand:
            sign_in_of(config.role, url, _env_file(request, folder), request.options.storage_state)
        requests.append(replace(request, url=url, out=folder, config=config))
    finished = [_has_finished(each.out) for each in requests]
    if all(finished):
        return requests
    # `--yes` starts a finished run anew, but not while the run of another role is unfinished.
    return [replace(r, yes=r.yes and not done) for r, done in zip(requests, finished, strict=True)]


def _env_file(request: RunRequest, folder: Path) -> Path | None:
    state = opening.earlier_state(OutputFolder(folder))
    remembered = Path(state.options["env_file"]) if state and "env_file" in state.options else None
    path = request.options.env_file or remembered
    return path.expanduser() if path and path.expanduser().is_file() else None


def _has_finished(out: Path) -> bool:
    state = opening.earlier_state(folder := OutputFolder(out))
    return state is not None and is_finished(state, folder)


def _following(earlier: Round, request: RunRequest) -> RunRequest:
    """Who chose all routes for one role is not asked again for the next."""
    state = opening.earlier_state(OutputFolder(earlier.request.out))
    is_new = not OutputFolder(request.out).state.exists() and request.scope is None
    return (
        replace(request, yes=True)
        if is_new and state and state.scope and state.scope.is_all
        else request
    )


async def _signed_in_by_hand(request: RunRequest, emit: Listener) -> RunRequest:
    from agent_test.engine.sign_in.by_hand import sign_in_by_hand  # loads Playwright

    config, options = request.config, request.options
    url = opening.start_url(request.url, OutputFolder(request.out), config)
    network = build_network(
        url, config, options.env_file, insecure=options.insecure, proxy=options.proxy
    )
    saved = prepare_sign_in(url, config.role_name)
    await sign_in_by_hand(url, saved, emit, network)
    options = options if config.role else replace(options, storage_state=saved)
    return replace(request, options=options, by_hand=False)


def _chosen_earlier(request: RunRequest, emit: Listener) -> list[allow_rules.RuleOffer]:
    folder = OutputFolder(request.out)
    if (state := opening.earlier_state(folder)) is None:
        raise BadInput(f"--allow-read needs an earlier run, and {folder.root} has none.")
    with folder.locked():
        results = list(opening.open_ledger(state.base_url, state.project, folder, emit).results())
    return allow_rules.chosen_by_key(request.allow_read, allow_rules.offers_in(results, ()))


def _allowing(
    request: RunRequest, chosen: Sequence[allow_rules.RuleOffer], emit: Listener
) -> RunRequest:
    """Saves the rules, and gives the request that tests again the routes which need them."""
    config = request.config
    path = config.path or Path.cwd() / CONFIG_NAME
    rules = [offer.rule for offer in chosen if offer.rule not in config.allow]
    add_allow_rules(path, rules)
    emit(Notice(f"Saved {counted(len(rules), 'allow rule')} in {path}."))
    return replace(
        request,
        config=replace(config, path=path, allow=(*config.allow, *rules)),
        retest=tuple(sorted({route for offer in chosen for route in offer.routes})),
        allow_read=(),
    )
