"""`.monkey-test-state.json`: our own fields beside those of the original agent-test."""

import json
from dataclasses import asdict, fields
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

from agent_test.config.files import now, write_text
from agent_test.model.errors import BadInput
from agent_test.model.progress import WorkLeft
from agent_test.model.scope import Scope
from agent_test.model.shards import ShardRoutes, parse_shard
from agent_test.model.slugs import is_usable, slug_for
from agent_test.run.state.run_state import (
    ROUTE_PHASES,
    Group,
    Progress,
    RoutePhase,
    RouteState,
    RunState,
    RunStatus,
    all_due,
)

VERSION = 1

_GROUPS: tuple[Group, ...] = ("completed", "failed", "pending")
_REVIEW_STATUS: dict[Progress, str] = {
    "due": "review_pending",
    "done": "review_complete",
    "skipped": "review_complete",  # the bug report is then written from the sweep alone
    "failed": "review_failed",
}
_OUR_META = (
    *("project", "base_url", "created_at", "last_updated", "status", "blocked_reason"),
    *("finished_at", "scope", "options", "total_routes", "tested", "pending", "failed"),
    *("cost_usd", "shard", "outage_page", "left", *_REVIEW_STATUS.values()),
)


class CorruptState(BadInput):
    """The state file is there, but is no state."""


def read_state(path: Path) -> RunState | None:
    """None if there is no file. Raises CorruptState, or BadInput for a newer format."""
    if not path.exists():
        return None
    try:
        document = json.loads(path.read_bytes())
        version = document.get("version", VERSION)
        if not (isinstance(version, int) and version > VERSION):
            return _decode(document)
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise CorruptState(
            f"{path} is damaged. `agent-test run` sets it aside and rebuilds it from the reports."
        ) from error
    raise BadInput(
        f"{path} was written by a newer agent-test (format {version}). Upgrade, or choose "
        "another folder with --out."
    )


def write_state(path: Path, state: RunState) -> None:
    state.last_updated = now()
    groups: dict[str, object] = {
        group: [_entry(route) for route in state.in_group(group)] for group in _GROUPS
    }
    routes = {
        route.route: route.unknown
        | {"slug": route.slug, "stages": route.phases, "retry_count": route.retry_count}
        | ({"reasons": route.reasons} if route.reasons else {})
        | ({"so_far": route.so_far} if route.so_far else {})
        for route in state.routes.values()
    }
    document = {"version": VERSION, "meta": meta_of(state), **groups, "routes": routes}
    if state.sign_in:
        document["sign_in"] = state.sign_in
    if state.data:
        document["data"] = state.data
    if share := state.share:
        document["split"] = {
            "routes": share.routes,
            "elsewhere": sorted(share.elsewhere),
            "broken_checks": share.broken_checks,
        }
    members = (f"  {_json(key)}: {_block(v)}" for key, v in (document | state.unknown).items())
    write_text(path, "{\n" + ",\n".join(members) + "\n}\n")


def meta_of(state: RunState) -> dict[str, Any]:
    """The `meta` object of the state file."""
    reviews = [_REVIEW_STATUS[route.phases["review"]] for route in state.in_group("completed")]
    optional = {
        "blocked_reason": state.blocked_reason,
        "outage_page": state.outage_page,
        "finished_at": state.finished_at,
        "cost_usd": round(state.cost_usd, 6),
        "left": state.left and asdict(state.left),
        "shard": state.share and str(state.share.shard),
    }
    return {
        "project": state.project,
        "base_url": state.base_url,
        "created_at": state.created_at,
        "last_updated": state.last_updated,
        "status": state.status,
        **{key: value for key, value in optional.items() if value},
        "total_routes": len(state.routes),
        "tested": len(reviews),
        "pending": len(state.in_group("pending")),
        "failed": len(state.in_group("failed")),
        **{status: reviews.count(status) for status in _REVIEW_STATUS.values()},
        "scope": asdict(state.scope) if state.scope else None,
        "options": state.options,
        **state.unknown_meta,
    }


def _entry(route: RouteState) -> object:
    if route.group == "pending":
        return route.route
    entry = {"route": route.route} | route.entry
    if route.group == "failed":
        return entry | {"retry_count": route.retry_count}
    return entry | {"review_status": _REVIEW_STATUS[route.phases["review"]]}


def _block(value: object) -> str:
    """One line for each member: `indent=` would take Python's slow encoder on every save."""
    if isinstance(value, dict) and value:
        lines = (f"    {_json(key)}: {_json(member)}" for key, member in value.items())
        return "{\n" + ",\n".join(lines) + "\n  }"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(f"    {_json(member)}" for member in value) + "\n  ]"
    return _json(value)


_json = json.JSONEncoder(ensure_ascii=False).encode


def _decode(document: dict[str, Any]) -> RunState:
    meta = document["meta"]
    if not isinstance(meta["base_url"], str) or not any(group in document for group in _GROUPS):
        raise TypeError("no base URL or no route lists")
    state = RunState(
        project=str(meta.get("project") or ""),
        base_url=meta["base_url"],
        created_at=str(meta.get("created_at") or now()),
        last_updated=str(meta.get("last_updated") or now()),
        blocked_reason=meta.get("blocked_reason") and str(meta["blocked_reason"]),
        outage_page=meta.get("outage_page") and str(meta["outage_page"]),
        finished_at=meta.get("finished_at") and str(meta["finished_at"]),
        cost_usd=float(meta.get("cost_usd") or 0),
        share=_decode_share(meta["shard"], document["split"]) if meta.get("shard") else None,
        options=dict(meta.get("options") or {}),
        sign_in=dict(document.get("sign_in") or {}),
        data=dict(document.get("data") or {}),
        routes=_decode_routes(document),
        from_original="version" not in document,
        unknown=_without(
            document, "version", "meta", "routes", "split", "sign_in", "data", *_GROUPS
        ),
        unknown_meta=_without(meta, *_OUR_META),
    )
    if meta.get("status") in get_args(RunStatus):
        state.status = meta["status"]
    elif state.routes and not state.in_group("pending"):
        state.status = "done"  # the original has no word for this
    if left := meta.get("left"):
        state.left = WorkLeft(*(left[each.name] for each in fields(WorkLeft)))
    if isinstance(scope := meta.get("scope"), dict):
        state.scope = Scope(
            tuple(map(str, scope.get("routes", ()))),
            tuple(map(str, scope.get("categories", ()))),
            scope.get("routes_file") and str(scope["routes_file"]),
            checkpoints=tuple(map(str, scope.get("checkpoints", ()))),
            diff=scope.get("diff") and str(scope["diff"]),
        )
    elif state.routes:
        state.scope = Scope(routes=tuple(state.routes))
    return state


def _decode_share(shard: str, split: dict[str, Any]) -> ShardRoutes:
    routes, elsewhere, broken = (
        list(map(str, split[key])) for key in ("routes", "elsewhere", "broken_checks")
    )
    return ShardRoutes(parse_shard(shard), routes, set(elsewhere), broken)


def _decode_routes(document: dict[str, Any]) -> dict[str, RouteState]:
    """The three lists say where a route stands, so a move made by hand or by the original holds."""
    ours = document.get("routes") or {}
    routes: dict[str, RouteState] = {}
    for group in _GROUPS:
        items = document.get(group) or []
        if not isinstance(items, list):
            raise TypeError(f"{group} is not a list")
        for item in items:
            entry = {"route": item} if isinstance(item, str) else dict(item)
            if not isinstance(entry["route"], str):
                raise TypeError("a route is not a string")
            route = _decode_route(group, entry, ours.get(entry["route"], {}))
            routes.setdefault(route.route, route)
    _repair_slugs(list(routes.values()))
    return {path: routes[path] for path in (*ours, *routes) if path in routes}


def _decode_route(group: Group, entry: dict[str, Any], ours: dict[str, Any]) -> RouteState:
    route = RouteState(
        route=entry["route"],
        slug=str(ours.get("slug") or PureWindowsPath(str(entry.get("report_file") or "")).stem),
        phases=dict(ours.get("stages") or {}),
        retry_count=int(entry.get("retry_count") or ours.get("retry_count") or 0),
        reasons=dict(ours.get("reasons") or {}),
        entry=_without(entry, "route", "retry_count", "review_status"),
        so_far=dict(ours.get("so_far") or {}) if group == "pending" else {},
        unknown=_without(ours, "slug", "stages", "retry_count", "reasons", "so_far"),
    )
    complete = all(route.phases.get(phase) in get_args(Progress) for phase in ROUTE_PHASES)
    if not complete or route.group != group:
        route.phases |= phases_from_group(group, str(entry.get("review_status")))
        route.reasons.clear()
    return route


def phases_from_group(group: Group, review_status: str) -> dict[RoutePhase, Progress]:
    """For a route that the original agent-test stored, which has neither sweep nor replay."""
    if group == "pending":
        return all_due()
    if group == "failed":
        return {"sweep": "failed", "replay": "skipped", "tester": "failed", "review": "skipped"}
    reviews: dict[str, Progress] = {"review_complete": "done", "review_failed": "failed"}
    review = reviews.get(review_status, "due")
    return {"sweep": "skipped", "replay": "skipped", "tester": "done", "review": review}


def _repair_slugs(routes: list[RouteState]) -> None:
    """Keeps the slugs that are usable, as files are named after them, and replaces the others."""
    taken: set[str] = set()
    for route in sorted(routes, key=lambda route: not is_usable(route.slug)):
        if not is_usable(route.slug, taken):
            route.slug = slug_for(route.route, taken)
        taken.add(route.slug.lower())


def _without(mapping: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
