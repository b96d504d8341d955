"""Reads the fields of a Protocol Buffers message without its schema."""

_FIXED_WIDTHS = {1: 8, 5: 4}


def fields_of(message: bytes) -> list[tuple[int, int | bytes]]:
    """Each field's number and value. Raises ValueError for what is no such message."""
    fields: list[tuple[int, int | bytes]] = []
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        number, kind = tag >> 3, tag & 7
        if kind == 0:
            value, at = _varint(message, at)
            fields.append((number, value))
            continue
        width, at = _varint(message, at) if kind == 2 else (_FIXED_WIDTHS.get(kind, -1), at)
        if not 0 <= width <= len(message) - at:
            raise ValueError("not a Protocol Buffers message")
        fields.append((number, message[at : at + width]))
        at += width
    return fields


def parts_at(message: bytes, *path: int) -> list[bytes]:
    """The strings or messages that a path of field numbers leads to."""
    found = [message]
    for step in path:
        fields = (field for part in found for field in fields_of(part))
        found = [value for number, value in fields if number == step and isinstance(value, bytes)]
    return found


def text_at(message: bytes, *path: int) -> str:
    return b"".join(parts_at(message, *path)[-1:]).decode(errors="replace")


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("not a Protocol Buffers message")
