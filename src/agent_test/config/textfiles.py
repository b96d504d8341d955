"""Reads text files however an editor or a shell saved them."""

from pathlib import Path

from agent_test.model.errors import BadInput

MEGABYTE = 1024 * 1024
# What editors, shells and spreadsheets save. With a wider choice, a short file is misread.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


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
    text = decode(data, is_cut=is_cut)
    if text is None:
        raise BadInput(f"{path} is not a text file. Save it as UTF-8 text.")
    # Joined files have a mark in the middle, and DOS tools end a file with Ctrl-Z.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a"), is_cut


def decode(data: bytes, *, is_cut: bool = False) -> str | None:
    """None if it is not text. With `is_cut`, the data may end in the middle of a character."""
    import chardet  # slow to import, and `status` needs none

    # chardet takes Ctrl-Z for binary data, and a last é for a UTF-8 character that was cut short,
    # unless more text follows it.
    sample = (data + data[:16]).replace(b"\x1a", b" ")
    examined = len(data) + (0 if is_cut else 16)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=examined)
    if found["encoding"] is None:
        return None
    try:
        text = data.decode(found["encoding"], "ignore" if is_cut else "strict")
    except UnicodeError:
        return None
    return None if "\0" in text else text
