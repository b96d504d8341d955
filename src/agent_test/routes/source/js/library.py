"""Calls: the built-in functions that route tables are made with, imports, and the project's own."""

import posixpath
import re

from agent_test.routes.source.js.literals import array, merged
from agent_test.routes.source.js.modules import folder_of, globbed
from agent_test.routes.source.js.names import Lookup
from agent_test.routes.source.js.syntax import bare, part, text
from agent_test.routes.source.js.values import (
    Expr,
    Function,
    Module,
    Record,
    Unknown,
    Value,
    either,
    truth,
)

_SAME = re.compile(
    r"(Object\.freeze|Promise\.resolve|Array\.from|String|markRaw|reactive|readonly|useCallback"
    r"|cloneDeep|compact|setupLayouts|createRoutesFrom(Elements|Children))$"
)
_ROUTING = re.compile(r"^(route|index|layout|prefix)$|Route[rs]")
_KEEPS_ITEMS = ("sort", "toSorted", "reverse", "toReversed")


def call(js: Lookup, expr: Expr) -> Value:
    callee = part(expr.node, "function") or part(expr.node, "constructor")
    given = part(expr.node, "arguments")
    if callee is None:
        return Unknown()
    if given and given.type == "template_string":
        message = js.string(expr.to(given)) if text(callee) == "$localize" else None
        return Unknown() if message is None else re.sub(r"^:[^:]*:", "", message)
    arguments = array(js, expr, given)
    if text(callee) in ("import", "require"):
        files = (js.modules.resolve(expr.file, name) for name in js.strings(arguments[:1]))
        return either([Module(file) for file in files if file] or [Unknown("import")])
    if text(callee).startswith("import.meta.glob"):
        return _glob(js, expr, arguments)
    if (callee := bare(callee)).type == "member_expression":
        owner, name = js.force(expr.at(part(callee, "object"))), text(part(callee, "property"))
        if name in ("then", "catch", "finally"):
            return js.call(arguments[0], [owner]) if name == "then" and arguments else owner
        options = [option for option in js.options(owner) if option is not None]
        if options and all(isinstance(option, str) for option in options):
            return either([_of_string(js, str(option), name, arguments) for option in options])
        if any(isinstance(option, list) for option in options):
            return _of_list(js, js.items(owner), name, arguments)
    function = js.force(expr.to(callee))
    if isinstance(function, Unknown) and arguments:
        return _foreign(js, function, arguments)
    return _or_its_tables(js, js.call(function, arguments), arguments)


def _or_its_tables(js: Lookup, result: Value, arguments: list[Value]) -> Value:
    """A helper that cannot be followed, given route tables, most likely sorts or merges them."""
    items = [option for item in js.items(result) for option in js.options(item)]
    lost = [each for each in items if isinstance(each, Unknown) and not _ROUTING.search(each.name)]
    if not lost or len(lost) < len(items):
        return result
    lists = [each for each in map(js.force, arguments) if isinstance(each, list) and each]
    tables = [item for each in lists if _is_route(js.force(each[0])) for item in each]
    return [*tables, lost[0]] if tables else result  # the last one has it reported as a gap


def _is_route(value: Value) -> bool:
    if isinstance(value, Unknown):
        return bool(_ROUTING.search(value.name))
    return isinstance(value, Record) and bool(value.fields.keys() & {"path", "children"})


def _foreign(js: Lookup, function: Unknown, arguments: list[Value]) -> Value:
    name, first = function.name, arguments[0]
    if _SAME.match(name) or _SAME.match(name.rpartition(".")[2]):
        return first
    if name.endswith("useMemo"):
        return js.call(first, [])
    if name.rpartition(".")[2] == "computed":  # of MobX and Vue
        return Record({"get": first, "value": js.call(first, [])})
    if name == "Object.assign":
        return Record(merged(js, arguments))
    if name in ("Object.keys", "Object.values", "Object.entries"):
        owner = js.force(first)
        if isinstance(owner, Module):
            names = js.names.scope(js.top(owner.file).node).exports
            owner = Record({each: js.names.exported(owner.file, each) for each in names})
        if isinstance(owner, Record) and name == "Object.entries":
            return [[key, value] for key, value in owner.fields.items()]
        if isinstance(owner, Record):
            return [*owner.fields] if name == "Object.keys" else [*owner.fields.values()]
    return js.call(function, arguments)


def _glob(js: Lookup, expr: Expr, arguments: list[Value]) -> Record:
    files: dict[str, Value] = {}
    export = js.string(js.get(arguments, "1", "import"))
    for pattern in js.strings(js.get(arguments, "0")):
        for file in globbed(js.modules, expr.file, pattern.lstrip("!")):
            key = posixpath.relpath("/" + file, "/" + folder_of(expr.file))
            key = key if key.startswith("../") else "./" + key
            if pattern.startswith("!"):
                files.pop(key, None)
            elif file != expr.file:
                files[key] = js.names.exported(file, export) if export else Module(file)
    return Record(files)


def _of_list(js: Lookup, items: list[Value], name: str, arguments: list[Value]) -> Value:
    first = js.force(arguments[0]) if arguments else None

    def applied(index: int) -> Value:
        return js.call(first, [items[index], index])

    match name:
        case "map":
            return [applied(index) for index in range(len(items))]
        case "flatMap":
            return [each for index in range(len(items)) for each in js.items(applied(index))]
        case "filter" | "find":
            verdicts = map(applied, range(len(items))) if isinstance(first, Function) else items
            pairs = zip(items, verdicts, strict=True)
            kept = [item for item, verdict in pairs if truth(js.force(verdict)) is not False]
            return kept if name == "filter" else either(kept or [None])
        case "reduce" if len(arguments) == 2:
            total = arguments[1]
            for item in items:
                total = js.force(js.call(first, [total, item]))
            return total
        case "concat":
            return [*items, *(item for more in arguments for item in js.items(more))]
        case "flat":
            return [item for more in items for item in js.items(more)]
        case "join":
            between = "," if first is None else first
            return js.concatenated([piece for item in items for piece in (between, item)][1:])
        case "slice" if (span := _span(js, arguments)) is not None:
            return items[span]
        case "pop":
            return items[-1] if items else None
    return items if name in _KEEPS_ITEMS else Unknown(name)


def _of_string(js: Lookup, value: str, name: str, arguments: list[Value]) -> Value:
    first = js.force(arguments[0]) if arguments else None
    match name:
        case "toLowerCase" | "toLocaleLowerCase":
            return value.lower()
        case "toString" | "trim":
            return value.strip()
        case "concat":
            return js.concatenated([value, *arguments])
        case "slice" | "substring" if (span := _span(js, arguments)) is not None:
            return value[span]
        case "split" if isinstance(first, str) and first:
            return [*value.split(first)]
        case "startsWith" | "endsWith" | "includes" if isinstance(first, str):
            if name == "includes":
                return first in value
            return value.startswith(first) if name == "startsWith" else value.endswith(first)
        case "replace" | "replaceAll" if isinstance(new := js.get(arguments, "1"), str):
            return _replaced(value, first, new, everywhere=name == "replaceAll")
    return Unknown(name)


def _replaced(value: str, old: Value, new: str, *, everywhere: bool) -> Value:
    if isinstance(old, str):
        return value.replace(old, new, -1 if everywhere else 1)
    if isinstance(old, Unknown) and old.name == "RegExp" and len(old.arguments) == 2:
        pattern, flags = map(str, old.arguments)
        # Only patterns that cannot take long, and that mean the same in both languages.
        if "$" not in new and re.fullmatch(r"(\\[/.*]|[\w/|^$-])+(\+\$?)?", pattern):
            try:
                return re.sub(pattern, lambda _: new, value, count=0 if "g" in flags else 1)
            except re.error:
                pass
    return Unknown("replace")


def _span(js: Lookup, arguments: list[Value]) -> slice | None:
    ends = [js.force(argument) for argument in arguments[:2]]
    if any(not isinstance(end, int) for end in ends):
        return None
    return slice(*[*ends, None, None][:2])
