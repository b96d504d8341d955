"""The config's `parameters:`, which fill the patterns that no link was seen for."""

from agent_test.config.settings import Parameters
from agent_test.config.yaml_values import Value
from agent_test.model.patterns import is_parameter, segments_of
from agent_test.routes.lists.reading import with_colons


def read_parameters(value: Value) -> Parameters:
    found: dict[str, dict[str, tuple[str, ...]]] = {"": {}}
    for key, entry in value.entries(value.mapping()).items():
        if not str(key).startswith("/"):
            found[""][str(key).lstrip(":")] = entry.each(_text)
            continue
        pattern = with_colons(key).rstrip("/")
        names = [each.strip(":*") for each in segments_of(pattern) if is_parameter(each)]
        if not names:
            raise value.file.error(entry.place, f"{key} has no parameter, such as :id, to fill.")
        if len(names) == 1 and not isinstance(entry.data, dict):
            found[pattern] = {names[0]: entry.each(_text)}
        else:
            found[pattern] = {name: e.each(_text) for name, e in entry.entries(names).items()}
    return found


def _text(value: Value) -> str:
    text = str(value.data).strip()
    is_scalar = not (value.data is None or isinstance(value.data, dict | list | bool))
    if not is_scalar or not text or {".", ".."} & set(text.split("/")):
        raise value.wrong("a value for the address, such as 7 or blue-mug")
    return text
