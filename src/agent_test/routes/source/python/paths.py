"""Turns the paths and regular expressions of Python frameworks into route patterns."""

import re

_PLACEHOLDER = re.compile(
    r"<(?:(?P<converter>\w+)(?:\(.*?\))?:)?\s*(?P<angled>\w+)>|\{(?P<braced>\w+)(?::(?P<kind>\w+))?\}"
)
_GROUP = re.compile(r"\((\?P<(?P<name>\w+)>|(?P<other>\?[:=!<i]))?")
_REPEAT = re.compile(r"([*+?]|\{[\d,]*\})\??")
_ATOM = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_MAX_FORMS = 16


def with_parameters(path: str) -> str:
    """Marks each parameter as `{name}`, or as `{name*}` if it may hold slashes."""

    def marked(found: re.Match[str]) -> str:
        rest = "*" if "path" in (found["converter"], found["kind"]) else ""
        return f"{{{found['angled'] or found['braced']}{rest}}}"

    return _PLACEHOLDER.sub(marked, path)


def pattern_of(marked: str) -> str:
    """A segment that holds a parameter anywhere is one, unless it ends like a file."""
    segments = []
    parts = re.sub("/+", "/", f"/{marked}").split("/")
    for index, part in enumerate(parts):
        if found := re.search(r"\{(\w+)(\*?)\}", part):
            ending = re.search(r"\.[a-z]\w{1,7}$", part)
            is_last = not any(parts[index + 1 :])
            part = f":{found[1]}{ending[0] if ending else found[2] * is_last}"
        segments.append(part)
    return "/".join(segments)


def forms_of(expression: str) -> list[str]:
    """The marked paths that a regular expression allows: one for each choice and optional part."""
    forms, _ = _choices(expression, 0)
    return list(dict.fromkeys(forms))


def _choices(text: str, at: int) -> tuple[list[str], int]:
    done: list[str] = []
    forms = [""]
    while at < len(text) and text[at] != ")":
        if text[at] == "|":
            done, forms, at = done + forms, [""], at + 1
            continue
        options, at = _part(text, at)
        forms = [form + option for form in forms for option in options][:_MAX_FORMS]
    return done + forms, at + 1


def _part(text: str, at: int) -> tuple[list[str], int]:
    if group := _GROUP.match(text, at):
        options, end = _choices(text, group.end())
        if group["other"] not in (None, "?:"):
            options = [""]
        elif not group["other"] and (group["name"] or "{" in "".join(options)):
            options = _captured(group["name"] or "id", options)
    else:
        atom = _ATOM.match(text, at)
        assert atom is not None
        options, end = [_atom(atom[0], repeated=text[atom.end() :][:1] in ("*", "+"))], atom.end()
    if repeat := _REPEAT.match(text, end):
        end = repeat.end()
        if repeat[1] == "?" and options != ["/"]:
            options = ["", *options]
    return options, end


def _captured(name: str, options: list[str]) -> list[str]:
    if not any("{" in option for option in options):
        return options  # a choice of words, each a page of its own
    if any(re.search(r"\{(?!id\*?\})", option) for option in options):
        return options  # it only holds other groups
    return [f"{{{name}{'*' * any('*' in option for option in options)}}}"]


def _atom(atom: str, *, repeated: bool) -> str:
    if atom in ("^", "$", r"\Z", r"\A", r"\b"):
        return ""
    if atom == "." and repeated:
        return "{id*}"
    if atom.startswith("[") or re.fullmatch(r"\\[wdSD]", atom):
        return "{id}"
    return atom[-1]
