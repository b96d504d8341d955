import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.config.textfiles import decode, read_start, read_text
from agent_test.model.errors import BadInput


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "a.txt"
    path.write_bytes(f"/café{line_end}/€{line_end}".encode(encoding))
    assert read_text(path) == "/café\n/€\n"


WESTERN = bytes(range(0x80, 0x100)).decode("cp1252", "ignore")
ASCII = st.text(st.characters(min_codepoint=0x20, max_codepoint=0x7E), max_size=12)
LINE_END = st.sampled_from(["", "\n", "\r\n", "\n\x1a"])


@settings(derandomize=True, deadline=None, database=None)
@given(ASCII, st.sampled_from(WESTERN), ASCII | st.just(""), LINE_END)
def test_a_short_password_with_one_accent_is_never_misread(before, letter, after, end):
    text = f"PW={before}{letter}{after}{end}"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"):
        assert decode(text.encode(encoding)) == text, encoding


@pytest.mark.parametrize("text", ["PW=ã", "PW=cYÄ", "/gç", ""])
def test_a_last_accented_letter_is_no_broken_utf_8(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("max_bytes", range(60, 64))
def test_a_file_may_be_cut_in_the_middle_of_a_character(tmp_path, encoding, max_bytes):
    (tmp_path / "a").write_text("/кафе\n" * 40, encoding=encoding, newline="\n")
    text, is_cut = read_start(tmp_path / "a", max_bytes)
    assert is_cut and len(text) > 12 and ("/кафе\n" * 40).startswith(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"), (b"a" * 2049, "larger than 2 KB")],
    ids=["binary", "large"],
)
def test_other_content_is_refused(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_text(tmp_path / "a", max_bytes=2048)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(BadInput, match="missing does not exist"):
        read_text(tmp_path / "missing")
    with pytest.raises(BadInput, match="is a folder"):
        read_text(tmp_path)
