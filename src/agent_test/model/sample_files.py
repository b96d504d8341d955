"""Small made-up files for an `upload` step, so that no file of the user's is ever given away."""

import io
import mimetypes
from fnmatch import fnmatchcase
from typing import NamedTuple

ANY_SAMPLE = "sample"  # of a kind that the field accepts
_TEXTS = {
    "txt": "Agent test\n",
    "csv": "name,amount\nAgent test,2\n",
    "json": '{"name": "Agent test"}\n',
    "xml": '<?xml version="1.0"?>\n<name>Agent test</name>\n',
    "svg": '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">'
    '<rect width="64" height="64" fill="teal"/></svg>\n',
}
_PICTURES = {"png": "PNG", "jpg": "JPEG", "gif": "GIF", "pdf": "PDF"}
SAMPLE_KINDS = (*_PICTURES, *_TEXTS)


class SampleFile(NamedTuple):
    """A file that exists only in memory."""

    name: str
    type: str
    content: bytes


def is_sample(value: str) -> bool:
    return value in (ANY_SAMPLE, *(f"{ANY_SAMPLE}.{kind}" for kind in SAMPLE_KINDS))


def sample_file(value: str, accept: str = "") -> SampleFile:
    """`value` is `sample`, or such as `sample.png`. `accept` is the field's attribute."""
    wanted = [each.strip().lower().replace("jpeg", "jpg") for each in accept.split(",")]
    accepted = (
        kind
        for pattern in filter(None, wanted)
        for kind in SAMPLE_KINDS
        if pattern == f".{kind}" or fnmatchcase(_type_of(kind).replace("jpeg", "jpg"), pattern)
    )
    kind = value.partition(".")[2] or next(accepted, "txt")
    content = _TEXTS[kind].encode() if kind in _TEXTS else _picture(_PICTURES[kind])
    return SampleFile(f"agent-test.{kind}", _type_of(kind), content)


def _type_of(kind: str) -> str:
    return mimetypes.types_map[f".{kind}"]


def _picture(format_name: str) -> bytes:
    from PIL import Image  # few commands need it, and it is slow to import

    Image.new("RGB", (64, 64), "teal").save(content := io.BytesIO(), format_name)
    return content.getvalue()
