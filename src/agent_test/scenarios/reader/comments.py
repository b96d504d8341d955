"""Finds the values that YAML has cut short, by taking their ` #` for the start of a comment."""

import re
from collections.abc import Iterator

from ruamel.yaml import nodes

from agent_test.config.values import plain_key
from agent_test.config.yamlfiles import Place, YamlFile

# The keys whose values are a page's or an author's own words. No other value can hold a #.
_OF_FREE_TEXT = (
    *("text", "notext", "withtext", "title", "value", "option", "aria", "assertion"),
    *("label", "named", "row", "column", "dialog", "frame", "selector", "css", "target", "mask"),
    *("waitfor", "url", "baseurl", "file", "files", "path", "expectedresult"),
)
_NO_TEXT_BELOW = ("description", "metadata", "browsers", "properties")
_COMMENT = re.compile(r"([ \t]+)(#.*)")
_PART_OF_A_VALUE = re.compile(r"#[^\s#]|# \S*\d")  # "#999", "#save", "# 1042"


def check_comments(file: YamlFile) -> list[str]:
    """Raises BadInput where a value plainly goes on, and returns a note where it may."""
    notes = []
    for place, node in _texts(file.root, ()):
        found = _COMMENT.match(node.end_mark.buffer, node.end_mark.pointer)
        if not found:
            continue
        gap, comment = found[1], found[2].strip()
        if _PART_OF_A_VALUE.match(comment) and (gap == " " or comment[1] != " "):
            raise file.error(
                place,
                "YAML ends this value at its #, and takes the rest for a comment. Put the whole "
                "value in quotes; or, if it is a comment, the part before it.",
            )
        if gap == " ":
            line = node.end_mark.line + 1
            notes.append(f"{file.path.name}, line {line}: what follows the # counts as a comment.")
    return notes


def _texts(node: nodes.Node | None, place: Place) -> Iterator[tuple[Place, nodes.ScalarNode]]:
    """The values of free text that have no quotes."""
    if isinstance(node, nodes.MappingNode):
        # Beside a role, `name` is an element's. Elsewhere it is only a title.
        has_role = any(plain_key(key.value) == "role" for key, _ in node.value)
        for key, item in node.value:
            name = plain_key(key.value)
            is_text = name in _OF_FREE_TEXT or (name == "name" and has_role)
            if is_text or not (isinstance(item, nodes.ScalarNode) or name in _NO_TEXT_BELOW):
                yield from _texts(item, (*place, str(key.value)))
    elif isinstance(node, nodes.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _texts(item, (*place, index))
    elif isinstance(node, nodes.ScalarNode) and node.value and not node.style:
        yield place, node
