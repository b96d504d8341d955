import pytest

from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "a.txt"
    path.write_bytes(f"/café{line_end}/€{line_end}".encode(encoding))
    assert read_text(path) == "/café\n/€\n"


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
