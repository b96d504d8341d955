"""Turns the arguments of a tool into a command's flags, having checked them and asked the user."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent_test.config.config import load_config
from agent_test.config.output_folder import API_FOLDER, OutputFolder
from agent_test.engine.start.reachable import listens
from agent_test.mcp_server import project
from agent_test.mcp_server.asking import can_ask
from agent_test.mcp_server.consent import Consent
from agent_test.mcp_server.findings import entry_with
from agent_test.model.errors import BadInput
from agent_test.model.findings import API, Finding
from agent_test.model.urls import origin_of, parse_start_url
from agent_test.run.folder import archive_run, earlier_state, known_url, refuse_other_app
from agent_test.scenarios.options import ScenarioOptions

Flags = dict[str, Any]

_SCHEMAS = (".json", ".yaml", ".yml", ".graphql", ".graphqls", ".gql", ".har")


async def run_flags(
    consent: Consent,
    url: str,
    routes: Sequence[str],
    role: str,
    *,
    agents: bool,
    writes: bool = False,
    against: str = "",
) -> Flags:
    config = load_config(Path.cwd())
    folder, routes = project.run_folder(role, config), project.checked_routes(routes)
    urls = list(filter(None, [known_url(url, folder, config)]))
    if writes and not (urls or consent.start or config.start):
        raise BadInput("Give `url`, so that the user knows whose data would be changed.")
    if "://" in against:
        urls.append(against := parse_start_url(against))
    elif against:
        project.checked_ref(against)
    flags = await consent.flags_for(urls, config, writes="This test" if writes else "")
    if url:
        _make_room(parse_start_url(url), folder, will_start=bool(consent.start or config.start))
    earlier = earlier_state(folder)
    return flags | {
        "url": url or None,
        "out": folder.root,
        "route": routes,
        "against": against or None,
        # The scope is a question for the first run only. `yes` starts a finished one anew.
        "yes": bool(routes or (earlier and earlier.routes) or not can_ask()),
        "no_model": not agents,
        # One model does them all, and a browser that is left waiting closes.
        "batch_size": 1 if agents else None,
        "review_batch_size": 1 if agents else None,
    }


def _make_room(url: str, folder: OutputFolder, *, will_start: bool) -> None:
    """A dev server often moves to another port, and a tool cannot choose another folder."""
    try:
        refuse_other_app(url, folder)
    except BadInput:
        if not (will_start or listens(url)):
            raise BadInput(f"Nothing answers at {origin_of(url)}. Start the app.") from None
        with folder.locked():
            archive_run(folder, lambda _: None)


async def api_flags(consent: Consent, url: str, schema: str, *, writes: bool) -> Flags:
    urls = [url]
    if "://" in schema:
        urls.append(schema := parse_start_url(schema))
    elif schema:
        schema = str(project.existing(schema, "schema", _SCHEMAS))
    what = "This API test" if writes else ""
    flags = await consent.flags_for(urls, load_config(Path.cwd()), writes=what)
    out = project.inside(API_FOLDER, "The output folder")
    return flags | {"url": url, "schema": schema or None, "out": out, "as_json": True}


async def scenario_flags(
    consent: Consent, paths: Sequence[str], url: str, *, agents: bool
) -> Flags:
    """A scenario says itself whether it writes, and the run then asks for those very steps."""
    from agent_test.scenarios.run import load_scenarios  # slow to import

    config = load_config(Path.cwd())
    flags: Flags = {"paths": project.scenario_files(paths), "url": url or None}
    scenarios = load_scenarios(ScenarioOptions.of(**flags, **consent.usual_flags()), config)
    origins = sorted({origin for each in scenarios for origin in each.origins})
    may_write = consent.standing_writes() and any(e.scenario.mode != "read" for e in scenarios)
    flags |= await consent.flags_for(origins, config, writes="A scenario" if may_write else "")
    return flags | {"no_model": not agents, "as_json": True}


async def replay_flags(consent: Consent, ids: Sequence[str], url: str) -> Flags:
    entries, config = [entry_with(each) for each in ids], load_config(Path.cwd())
    findings = {each.item.id: each.item for each in entries if isinstance(each.item, Finding)}
    if change := next((each.item.id for each in entries if each.item.id not in findings), None):
        raise BadInput(f"{change} is a change, which has no replay. Call `compare` again.")
    if len({each.folder.root for each in entries}) > 1:
        raise BadInput("These findings are from different runs. Replay each run's in one call.")
    writers = " and ".join(each.id for each in findings.values() if each.writes)
    # An API that a run has tested may be on another host than its pages.
    urls = [entries[0].base_url, *(each.url for each in findings.values() if each.source == API)]
    flags = await consent.flags_for(
        [url] if url else urls, config, writes=writers and f"The replay of {writers}"
    )
    return flags | {
        "finding": " ".join(findings),
        "out": entries[0].folder.root,
        "url": url or None,
    }
