"""Gives a call its effect. It is a write unless there is evidence that it reads.

The evidence, strongest first: what its protocol says, what caused it, its arguments, its name.
The arguments and the name each weigh 0, 1 for a hint, or 2; the cause decides how much is needed.
"""

from collections.abc import Container
from dataclasses import replace

from agent_test.model.traffic import Cause
from agent_test.policy.bodies import UNKNOWN, holds_text, short_texts, write_in_body
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.operations import UPKEEP, Call, Operation
from agent_test.policy.shapes import ArgumentShape, shape_of
from agent_test.policy.url_parts import may_be_id

_REFRESH = Operation("refresh", "refreshes the sign-in")
# The causes that are evidence of a read.
_BECAUSE = {"load": "the page sent it as it loaded", "reading": "a reading gesture sent it"}


def classify(call: Call, cause: Cause, address: str, known: Container[str]) -> Operation:
    """Returns the call's effect, by the first classifier that has an opinion.

    `known` has the kinds of call that have passed as reads with no command behind them.
    """
    operation = (
        _by_declared_kind(call)
        or _by_name(call)
        or _by_protocol(call, cause)
        or _by_form(cause)
        or _by_evidence(call, cause, address, known)
    )
    name = None if call.style == "resource" or operation is UPKEEP else call.name
    return replace(operation, name=name, fields=call.fields, on_socket=call.on_socket)


def _by_declared_kind(call: Call) -> Operation | None:
    """Classifies the calls whose protocol settles their effect, whatever their name or cause."""
    match call.declared:
        case "upkeep":
            return UPKEEP
        case "refresh":
            return _REFRESH
        case "query":
            return Operation("read", call.what)
        case "tooling":
            return Operation("telemetry", "a message to a development tool")
        case "dev-server":
            return Operation("external", "it would act on the developer's server")
    return None


def _by_name(call: Call) -> Operation | None:
    """Classifies by name the calls that sign out, destroy something or renew the sign-in."""
    if call.style == "resource":  # its address has been read already
        return None
    texts = call.fields or (call.name or "",)
    if any(names.names_sign_out(words_of(each)) for each in (*texts, call.name or "")):
        return Operation("sign-out", f"{call.name} signs out")
    if any(map(names.names_destruction, texts)):
        return Operation("destructive", call.what or f"{call.name} names a destructive act")
    return _REFRESH if all(map(names.names_refresh, texts)) else None


def _by_protocol(call: Call, cause: Cause) -> Operation | None:
    if call.declared == "mutation":
        # A tRPC client can be set to send its queries by POST too.
        misnamed = not call.fields and names.read_weight(call.name or "") == 2
        return Operation("write", call.what, may_read=misnamed)
    if call.declared == "opaque":
        ordered = cause.kind == "command" or (cause.kind == "submit" and not cause.searches)
        named = names.names_write(words_of(call.name or ""))
        return Operation("write", call.what, may_read=not (ordered or named))
    if call.on_socket and names.names_upkeep(call.name or ""):
        # "Acknowledge" and "Unsubscribe" are also buttons.
        ordered = cause.kind in ("command", "submit") and not names.names_heartbeat(call.name or "")
        if not (ordered or shape_of(call.arguments).is_record):
            return UPKEEP
    return None


def _by_form(cause: Cause) -> Operation | None:
    if cause.kind != "submit":
        return None
    return Operation("write", "a form post", may_read=cause.searches)


def _by_evidence(call: Call, cause: Cause, address: str, known: Container[str]) -> Operation:
    if call.arguments is UNKNOWN:
        return Operation("write", "the body could not be read", may_read=cause.kind != "command")
    shape = shape_of(call.arguments)
    name = _name_weight(call, cause, shape)
    body = shape.weight(named=name > 0)
    if call.style != "resource" and names.names_subscription(call.name or ""):
        name, body = 2, max(body, int(names.names_channel(shape.others)))
    if reason := _why_it_writes(call, name):
        return Operation("write", reason)
    if name < 2 and names.names_what_is_kept(" ".join((*call.scope[-1:], call.name or ""))):
        # With nothing to store, `/api/settings` may as well fetch them.
        is_bare = cause.kind == "load" and not (shape.parts or shape.others)
        return Operation("write", "it stores a choice or a trace of the visit", may_read=is_bare)
    if what := _what_it_would_store(call, cause, shape, name, body):
        return Operation("write", f"it carries {what}", may_read=name + body > 1)

    kind = f"{address} {call.name} {' '.join(sorted(shape.others))}"
    if kind in known:
        return Operation("read", "the page sends the same as it loads")
    if not (_is_enough(call, cause, name, body) or _only_browses(call, cause, shape)):
        return _for_want_of_evidence(call, cause, some=name + body > 0)
    evidence = [f"{call.name} names a read"] * bool(name) + ["it holds a query"] * bool(body)
    reason = ", and ".join(filter(None, (_BECAUSE.get(cause.kind), *evidence)))
    return Operation("read", reason, kind=kind if cause.kind == "load" else None)


def _name_weight(call: Call, cause: Cause, shape: ArgumentShape) -> int:
    name = call.name or ""
    words = words_of(name)
    if call.style == "component" and names.names_view_change(name):
        return 1
    if words[:1] == ("load",) and cause.kind == "load":
        return 1  # which is also said of putting data in
    reports = bool(shape.parts) and names.names_report(name)
    if call.style != "resource" or "." in name:
        return names.read_weight(name) or int(reports or names.echoes(name, cause.label))
    parent = call.scope[-1] if call.scope else "api"
    # In REST a POST to a noun creates one, and "list" and "count" are nouns too.
    asks = "position" in shape.parts if shape.is_record else bool(shape.parts)
    if names.may_be_a_noun(words) and parent != "rpc" and not asks:
        alone = len(words) == 1
        if (
            (may_be_id(parent) or parent == "api")
            if alone
            else (shape.others or words[-1] != "list")
        ):
            return 0
    below_a_search = names.names_search(parent) and not names.names_report(name)
    return names.read_weight(name) or int(
        reports or (below_a_search and not names.names_write(words))
    )


def _why_it_writes(call: Call, name_weight: int) -> str | None:
    name = call.name or ""
    for segment in call.scope:
        # `/saved-views/search` searches saved views; `/saved/search` may save a search.
        words = [word for word in words_of(segment) if word != "saved" or segment == "saved"]
        if word := names.write_word(words):
            return f'the path holds the write word "{word}"'
    if not name_weight and names.names_command(name):
        return f"{name} names a write"
    return write_in_body(call.arguments)


def _what_it_would_store(
    call: Call, cause: Cause, shape: ArgumentShape, name: int, body: int
) -> str | None:
    # Under a read's name, text that was typed for a query's field is what is looked for.
    typed = holds_text(
        list(shape.values) if name == 2 and shape.parts else call.arguments, cause.typed
    )
    if not (typed or shape.is_record or (shape.is_long and name < 2)):
        return None
    called, is_reading = call.name or "", cause.kind in _BECAUSE
    takes_fields = (name == 2 and names.names_search(called)) or names.names_preview(called)
    filters = name + body >= (2 if is_reading and body else 3)
    gets = name == 2 and "get" in words_of(called) and is_reading and not typed
    if cause.kind != "command" and (takes_fields or filters or gets):
        return None
    return "text that was typed into the page" if typed else "the fields of a record"


def _is_enough(call: Call, cause: Cause, name: int, body: int) -> bool:
    if call.name is None:  # nothing in it could speak against it
        return body == 2 and cause.kind in _BECAUSE
    if cause.kind in _BECAUSE:
        return name + body >= 1
    if name == 2 and names.gets_what_is_named(call.name, cause.label):
        return True
    if cause.kind == "command":
        return name + body == 4
    trusts_name = call.style == "service" or cause.kind == "choice"
    return name + body >= 2 and (body > 0 or trusts_name)


def _only_browses(call: Call, cause: Cause, shape: ArgumentShape) -> bool:
    """Whether a tab, sort, pager or search caused the call, and nothing in it suggests a write."""
    if not (cause.browses and call.name) or names.has_verb(call.name):
        return False
    creates = call.style == "resource" and call.name.endswith("s") and "." not in call.name
    is_a_preference = "value" in shape.others or (shape.parts and not shape.others)
    words = (word for text in short_texts(call.arguments) for word in words_of(text))
    return not (creates or is_a_preference or names.write_word(list(words)))


def _for_want_of_evidence(call: Call, cause: Cause, *, some: bool) -> Operation:
    if cause.kind == "command":
        return Operation("write", f'"{cause.label}" is a command', may_read=some)
    # What a click posts to one record, under a name that is not a read's, is an act on it.
    on_a_record = call.style == "resource" and any(
        map(may_be_id, (*call.scope[-1:], call.name or ""))
    )
    reason = "nothing shows that it only reads"
    if call.name is None:
        reason = "a server action does not show what it does"
    return Operation("write", reason, may_read=some or cause.kind == "load" or not on_a_record)
