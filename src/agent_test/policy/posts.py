"""Parses a POST into the calls that it makes, in the common protocols."""

import re
from dataclasses import replace
from typing import Any

from agent_test.model.traffic import Request
from agent_test.policy.addresses import holds_route
from agent_test.policy.bodies import ACTION_KEYS, UNKNOWN, keys_of, parse_json
from agent_test.policy.graphql import ENVELOPE_KEYS, graphql_calls, persisted_call
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.names import word_set, words_of
from agent_test.policy.operations import Call
from agent_test.policy.url_parts import UrlParts, may_be_id

_PREFIX = re.compile(r"api|rest|v\d+|_\w*")
_ENDING = re.compile(r"\.(php|json|aspx?|ashx|do|action|jsp|data)$")
_SCRIPT = re.compile(r"\.(php|cgi|aspx?|ashx|jsp|do)$")
_DISPATCHER = re.compile(r"(api|ajax|admin-ajax|rpc|index|gateway|handler)(\.\w+)?|")
# Addresses that a protocol or a framework defines as reads.
_KNOWN_READS = re.compile(
    r"""/__nextjs_original-stack-frames?$
    | /(token|jwt)/(verify|validate|introspect)/?$ | /(verify|validate)-token$
    | /indexes/[^/]+/(query|queries)$                                   # Algolia
    | \.Firestore/Listen/channel$ | :(run(Aggregation)?Query|batchGet)$ # Google's APIs
    | /_(m?search|mget|bulk_get|count|field_caps|find|all_docs|changes)$ # Elasticsearch, CouchDB
    | /views/ajax$                                                      # Drupal
    | /internal/bsearch$                                                # Kibana
    | /\$query$                                                         # OData
    | /web/action/load$                                                 # Odoo
    | /method/frappe\.(client|desk\.[\w.]+)\.(get|search)\w*$           # Frappe
    """,
    re.VERBOSE,
)
_ODOO_READS = word_set(
    """read web_read search search_read web_search_read search_count read_group web_read_group
    name_search name_get fields_get default_get get_views load_views read_progress_bar has_group
    onchange"""
)
_LIVEWIRE_PAGING = ("gotoPage", "nextPage", "previousPage")
_RENEWS_SESSION = re.compile(r"/client/sessions/[^/]+/(tokens(/[\w-]+)?|touch)$")
_SERVICE = re.compile(r"[a-z][\w.]*\.[A-Z]\w*")
_XML_CALL = re.compile(r"(?:<(?:[\w-]+:)?Body\b[^>]*>\s*<(?:[\w-]+:)?|<methodName>)([\w.]+)")
_BATCHED_METHOD = re.compile(r"^([A-Z]+) \S+ HTTP/1\.1", re.M)


def post_calls(request: Request, target: UrlParts, data: Any) -> list[Call]:
    batch = data if isinstance(data, list) and data else [data]
    if request.resource in ("document", "frame"):
        return _postback(data) or [Call(declared="opaque", what="a form post")]
    if server_action(request, data):
        return [Call(arguments=data)]
    if calls := _graphql(target, batch):
        return calls
    if _refreshes(target, data):
        return [Call(declared="refresh")]
    if _KNOWN_READS.search(target.path):
        return [Call(declared="query", what="a known read")]
    return (
        _trpc(target)
        or _postback(data)
        or _livewire(target, data)
        or _dash(target, data)
        or _jmap(data)
        or _odata_batch(request, target)
        or _service(request, target, data)
        or _procedures(request, target, batch)
        or _routed_read(target, data)
        or [_resource(target, data)]
    )


def server_action(request: Request, data: Any) -> str | None:
    """The id of the Next.js server action that a request calls."""
    fields = data if isinstance(data, dict) else ()
    in_form = (key.removeprefix("$ACTION_ID_") for key in fields if key.startswith("$ACTION_ID_"))
    return request.headers.get("next-action") or next(in_form, None)


def _graphql(target: UrlParts, batch: list[Any]) -> list[Call]:
    endpoint = re.search("graphql|gql", target.host + target.path, re.I) is not None
    if not endpoint and names.write_word(words_of(target.path)):
        return []
    # Some servers let the address overrule the body.
    in_address = {key: value for key, value in target.query if key in ("query", "operationName")}
    calls: list[Call] = []
    for payload in batch:
        # Elsewhere, `{"name": ..., "query": ...}` may well store the query.
        if not isinstance(payload, dict) or not (endpoint or ENVELOPE_KEYS.issuperset(payload)):
            return []
        found = graphql_calls(payload)
        if found and in_address:
            found += graphql_calls(payload | in_address)
        if not found and (endpoint or "extensions" in payload):
            found = [persisted] if (persisted := persisted_call(payload)) else []
        if not found and endpoint:
            found = [Call(declared="opaque", what="the GraphQL document could not be parsed")]
        if not found:
            return []
        calls += found
    return calls


def _refreshes(target: UrlParts, data: Any) -> bool:
    fields = dict(target.query) | (data if isinstance(data, dict) else {})
    # Silent renewal ends by trading a code for tokens.
    if fields.get("grant_type", fields.get("grantType")) in ("refresh_token", "authorization_code"):
        return True
    if fields.get("AuthFlow") in ("REFRESH_TOKEN_AUTH", "REFRESH_TOKEN"):
        return True
    if _RENEWS_SESSION.search(target.path):
        return True
    words = words_of(target.path)
    if names.write_word(words) or any(map(may_be_id, target.segments)) or "," in target.last:
        return False
    has_token = bool(keys_of(data) & {"refresh", "refreshtoken"})
    if target.last == "refresh":
        bare = all(map(_PREFIX.fullmatch, target.segments[:-1])) and data == {}
        if has_token or bare:
            return True
    return names.names_refresh(target.last, words) or (has_token and target.last == "token")


def _trpc(target: UrlParts) -> list[Call]:
    """Parses tRPC. It sends its queries by GET, so a POST is a mutation."""
    if "trpc" not in target.segments[:-1] and target.parameter("batch") != "1":
        return []
    return [Call(n, declared="mutation", what="a tRPC mutation") for n in target.last.split(",")]


def _postback(data: Any) -> list[Call]:
    """Parses Web Forms and Faces, which post the whole form even to page or sort a table."""
    if not isinstance(data, dict):
        return []
    turns = "__EVENTTARGET" in data and re.match(r"(Page|Sort)\$", str(data.get("__EVENTARGUMENT")))
    source = data.get("javax.faces.source") or data.get("jakarta.faces.source")
    events = (data.get(f"{source}_{event}") for event in ("pagination", "sorting", "filtering"))
    if turns or (source and "true" in events):
        return [Call(declared="query", what="it pages or sorts a table")]
    if any(key.endswith(("__VIEWSTATE", ".faces.ViewState")) for key in data):
        return [Call(declared="opaque", what="a postback does not show what it does")]
    return []


def _livewire(target: UrlParts, data: Any) -> list[Call]:
    components = data.get("components") if isinstance(data, dict) else None
    if "livewire" not in target.path or not isinstance(components, list):
        return []
    calls = []
    for component in components:
        found = [
            Call(each["method"], declared="query", what="it turns a page")
            if each["method"] in _LIVEWIRE_PAGING
            else Call(str(each["method"]), each.get("params"), "component")
            for each in component.get("calls") or ()
        ]
        if changed := component.get("updates"):
            found.append(Call("$model", changed, "component"))
        calls += found or [Call("$refresh", style="component")]
    return calls


def _dash(target: UrlParts, data: Any) -> list[Call]:
    """Parses a Dash callback, which is named by its output, such as `sales.figure`."""
    if target.last != "_dash-update-component" or not isinstance(data, dict):
        return []
    name = str(data.get("output", "")).strip(".")
    if re.search("n_(clicks|submit|blur)", str(data.get("changedPropIds"))):
        return [Call(name, declared="opaque", what="a button's callback may write")]
    return [Call(name, style="component")]


def _jmap(data: Any) -> list[Call]:
    calls = data.get("methodCalls") if isinstance(data, dict) else None
    return [
        Call(name, declared="query", what="a JMAP read")
        if name.endswith(("/get", "/query", "/changes", "/queryChanges"))
        else Call(name, declared="opaque", what="a JMAP call that may write")
        for name in (str(each[0]) for each in calls or ())
    ]


def _odata_batch(request: Request, target: UrlParts) -> list[Call]:
    methods = set(_BATCHED_METHOD.findall(request.body or "")) if target.last == "$batch" else ()
    return [Call(declared="query", what="a batch of GETs")] if methods == {"GET"} else []


def _service(request: Request, target: UrlParts, data: Any) -> list[Call]:
    """Parses gRPC, Connect, Twirp and AWS. The arguments of a binary call cannot be read."""
    binary = re.search("grpc|proto|connect", request.headers.get("content-type", ""))
    arguments = {} if binary and data is UNKNOWN else data
    if operation := request.headers.get("x-amz-target"):
        return [Call(operation, arguments, "service")]
    if binary or (len(target.segments) > 1 and _SERVICE.fullmatch(target.segments[-2])):
        return [Call(target.last, arguments, "service")]
    return []


def _procedures(request: Request, target: UrlParts, batch: list[Any]) -> list[Call]:
    """Parses the protocols that name their calls in the body, or in a parameter."""
    scope = target.segments[:-1] if "." in target.last else target.segments
    if batch == [UNKNOWN] and (xml := _XML_CALL.search(request.body or "")):
        return [Call(xml[1], dict(re.findall(r"<(?:\w+:)?(\w+)>([^<]+)</", request.body or "")))]
    enveloped = [_enveloped(each, target, scope) for each in batch]
    if all(enveloped):
        return [call for call in enveloped if call]
    if len(batch) > 1:
        return []
    fields = [*target.query, *(batch[0].items() if isinstance(batch[0], dict) else ())]
    keys = ACTION_KEYS - {"mode"}
    actions = [
        text for key, text in fields if key.lower().lstrip("_") in keys and isinstance(text, str)
    ]
    # Of `op=feeds&method=list` one is the call. The arguments still show the others.
    reads = [text for text in actions if names.read_weight(text)]
    is_script = _SCRIPT.search(target.last) or target.parameter("_action")
    chosen = actions if _DISPATCHER.fullmatch(target.last) else reads[:1] if is_script else []
    scope = target.segments if is_script else scope  # `save.php?op=list`
    return [Call(text, _with_query(target, batch[0]), scope=scope) for text in chosen if text]


def _routed_read(target: UrlParts, data: Any) -> list[Call]:
    """Parses `index.php?route=/config/get`. With any name but a read's, the script is the call."""
    routes = [value for key, value in target.query if holds_route(key, value, target)]
    if len(routes) != 1 or not _DISPATCHER.fullmatch(target.last):
        return []
    *scope, name = routes[0].split("/")
    if not scope or names.read_weight(name) < 2:
        return []
    rest = replace(target, query=tuple(each for each in target.query if each[1] != routes[0]))
    return [Call(name, _with_query(rest, data), "resource", scope=tuple(filter(None, scope)))]


def _enveloped(call: Any, target: UrlParts, scope: tuple[str, ...]) -> Call | None:
    """Parses JSON-RPC, and the envelopes that are like it."""
    if not isinstance(call, dict):
        return None
    name = call.get("method", call.get("methodname"))
    given = next((key for key in ("params", "args", "arguments", "data") if key in call), None)
    envelope = {"id", "tid", "tag", "index", "type", "action", "method", "methodname", given}
    if not isinstance(name, str) or not ("jsonrpc" in call or (given and set(call) <= envelope)):
        return None
    arguments = call.get(given)
    if name == "call":
        inner = arguments if isinstance(arguments, dict) else {}
        name = str(inner.get("method", target.last))
        if "model" in inner and name in _ODOO_READS:
            return Call(name, declared="query", what="a known read")
    return Call(name, arguments, scope=scope)


def _resource(target: UrlParts, data: Any) -> Call:
    if (
        isinstance(data, dict)
        and len(data) == 1
        and isinstance(text := next(iter(data.values())), str)
    ):
        data = inner if isinstance(inner := parse_json(text), dict) else data  # JSON in a form
    segments = target.segments or ("",)
    if segments[1:] and may_be_id(segments[-1]) and not names.may_be_a_noun(words_of(segments[-2])):
        segments = segments[:-1] if names.read_weight(segments[-2]) else segments  # `/getOrder/7`
    name = _ENDING.sub("", segments[-1])
    return Call(name, _with_query(target, data), "resource", scope=segments[:-1])


def _with_query(target: UrlParts, data: Any) -> Any:
    if isinstance(data, dict):
        return dict(target.query) | data
    return [dict(target.query), data] if target.query and data is not UNKNOWN else data
