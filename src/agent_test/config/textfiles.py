"""Reads text files however an editor or a shell saved them."""

import codecs
from pathlib import Path

from agent_test.model.errors import BadInput

MEGABYTE = 1024 * 1024
# UTF-32 first, as its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, *, max_bytes: int = 64 * MEGABYTE) -> str:
    """The file's text, with `\\n` line ends and no byte order mark."""
    text, is_cut = read_start(path, max_bytes)
    if is_cut:
        raise BadInput(f"{path} is larger than {max_bytes // 1024:,} KB. Is it the right file?")
    return text


def read_start(path: Path, max_bytes: int) -> tuple[str, bool]:
    """As `read_text`, but a larger file is cut short. Also tells whether it was."""
    try:
        if path.is_dir():
            raise BadInput(f"{path} is a folder, not a file.")
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    is_cut = len(data) > max_bytes
    text = _decode(data, is_cut=is_cut)
    if text is None or "\0" in text:
        raise BadInput(f"{path} is not a text file. Save it as UTF-8 text.")
    # Joined files have a mark in the middle, and DOS tools end a file with Ctrl-Z.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a"), is_cut


def _decode(data: bytes, *, is_cut: bool) -> str | None:
    for encoding in _likely_encodings(data):
        try:
            return codecs.getincrementaldecoder(encoding)().decode(data, final=not is_cut)
        except UnicodeError:
            continue
    return None


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows by the zero byte in each Latin letter.
    start = data[:512]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 4:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    return ("utf-8", "cp1252")
