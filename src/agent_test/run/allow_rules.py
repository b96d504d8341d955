"""Offers the rules that would let stopped reads pass, and saves those that the user picks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_test.config.config import CONFIG_NAME, Config
from agent_test.config.edits import add_allow_rules
from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.results import RouteResult, walk_nodes
from agent_test.model.text import counted
from agent_test.model.traffic import AllowRule
from agent_test.report.coverage import some_of
from agent_test.run.folder import earlier_state, open_run_store
from agent_test.run.options import RunOptions

_MAX_OFFERS = 20


@dataclass
class RuleOffer:
    """An allow rule for a stopped request, with the routes and controls that send it."""

    rule: AllowRule
    routes: set[str] = field(default_factory=set)
    controls: set[str] = field(default_factory=set)  # that send it
    on_load: bool = False

    @property
    def key(self) -> str:
        return hashlib.sha256(self.rule.model_dump_json().encode()).hexdigest()[:8]

    def describe(self) -> str:
        fields = self.rule.model_dump(exclude_none=True)
        senders = ["as the page loads"] if self.on_load else []
        senders += [f"by {some_of(self.controls)}"] if self.controls else []
        return (
            f"{', '.join(f'{key} {value}' for key, value in fields.items())}: sent "
            f"{' and '.join(senders)}, on {some_of(self.routes)}"
        )


def offers_in(results: Sequence[RouteResult], saved: Sequence[AllowRule]) -> list[RuleOffer]:
    """What is plainly a write has no rule."""
    offers: dict[str, RuleOffer] = {}
    for result in results:
        for request in result.stopped:
            if request.rule is None or request.rule in saved:
                continue
            labels = {n.label for n in walk_nodes(result.actions) if n.rule == request.rule}
            on_load = not labels or result.status == "untested"
            offer = offers.setdefault(RuleOffer(request.rule).key, RuleOffer(request.rule))
            offer.routes.add(result.route)
            offer.controls |= labels
            offer.on_load |= on_load
    first = sorted(offers.values(), key=lambda offer: (not offer.on_load, -len(offer.routes)))
    return first[:_MAX_OFFERS]


def chosen_by_key(keys: Sequence[str], offers: Sequence[RuleOffer]) -> list[RuleOffer]:
    by_key = {offer.key: offer for offer in offers}
    if unknown := [key for key in keys if key not in by_key]:
        known = f"Its keys are {', '.join(by_key)}." if by_key else "It offers none."
        raise BadInput(f"--allow-read: this run offers no rule {unknown[0]}. {known}")
    return [by_key[key] for key in dict.fromkeys(keys)]


def introduction(offers: Sequence[RuleOffer]) -> str:
    return (
        f"{counted(len(offers), 'kind')} of request could not be told apart from a write, so what "
        "needs them is untested. Allow only what you know is a read: a rule for a request that "
        "writes lets every later run change your data."
    )


def chosen_by_flag(options: RunOptions, emit: Listener) -> list[RuleOffer]:
    """The earlier run's offers that --allow-read names."""
    folder = OutputFolder(options.out)
    if (state := earlier_state(folder)) is None:
        raise BadInput(f"--allow-read needs an earlier run, and {folder.root} has none.")
    with folder.locked():
        results = list(open_run_store(state.base_url, state.project, folder, emit).results())
    return chosen_by_key(options.allow_read or (), offers_in(results, ()))


def save_rules(config: Config, chosen: Sequence[RuleOffer], emit: Listener) -> Config:
    """Adds the rules to the config's file, and returns the config with them."""
    path = config.path or Path.cwd() / CONFIG_NAME
    rules = [offer.rule for offer in chosen if offer.rule not in config.allow]
    add_allow_rules(path, rules)
    emit(Notice(f"Saved {counted(len(rules), 'allow rule')} in {path}."))
    return config.model_copy(update={"path": path, "allow": (*config.allow, *rules)})
