"""The hook's shell parser, by table and against real shells."""

import shlex
import shutil
import subprocess
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.agents.guard.command import our_command
from agent_test.agents.guard.shell import ShellCommand, UnsupportedSyntax, parse

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
TEXT = st.text(st.characters(exclude_categories=("Cc", "Cs")) | st.sampled_from("'\"$`\\\n ;"))
ATOMS = [
    *("a", "é", "@e3", "=", "-", " ", " ", "\t", "'", "'", '"', '"', "\\", "\\\\", '\\"', "\\\n"),
    *("'$x'", '"a b"', '"\\$x"', '"\\a"', "''", "; say ", " && say ", "\nsay ", "%", "!", "#"),
    *("$x", "`", "*", "~", "{a,b}", "(", "|", "&", ">", "<", "\u00a0"),
]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a  b\t@e3", [["a", "b", "@e3"]]),
        ("a 'b $c `d`' \"e f\"g ''", [["a", "b $c `d`", "e fg", ""]]),
        (r'a "\$5 \"x\" \n" b\ c', [["a", '$5 "x" \\n', "b c"]]),
        ("a 'it'\\''s' Größe", [["a", "it's", "Größe"]]),
        ("a \\\n  b", [["a", "b"]]),
        ("a && b; c\n\nd;", [["a"], ["b"], ["c"], ["d"]]),
        ("a &&\n b ';' '&&'", [["a"], ["b", ";", "&&"]]),
    ],
)
def test_literal_words_and_chains_are_read(line: str, words: list[list[str]]) -> None:
    assert parse(line) == [ShellCommand(each) for each in words]


@pytest.mark.parametrize("quote", ["'", '"'])
def test_a_quoted_heredoc_is_only_data(quote: str) -> None:
    body = '{"a": "$(b) `c` \\\\"}\n EOF\nEOF2\n'
    assert parse(f"a b <<{quote}EOF{quote}\n{body}EOF\n") == [ShellCommand(["a", "b"], body)]


@pytest.mark.parametrize(
    "line",
    [
        *("", " ", "; a", "a &&", "a ;; b", "a && ; b", "a & b", "a &", "a | b", "a || b"),
        *("a $b", "a ${b}", "a $(b)", "a `b`", 'a "$b"', 'a "`b`"', "a $'\\n'", "a $((1))"),
        *("a > b", "a >> b", "a < b", "a 2>&1", "a <(b)", "a <<< b", "(a)", "{ a; }", "! a"),
        *("a *", "a b?", "a [b]", "a {b,c}", "a ~", "a =b", "a ''=b", "a # b", "a 'b", 'a "b'),
        *("a\\\nb", "a \\", "a\rb", "a\0", "a '\x01'", "a\u00a0b"),
        *("a <<EOF\n$(b)\nEOF", "a <<-'EOF'\nb\nEOF", "a <<'EOF'\nb", "a <<'EOF'x\nb\nEOFx"),
        *("a <<'EOF' && b\nc\nEOF", "a <<'EOF'\nb\nEOF\nc", "a <<'EOF'\nEOF\nb\nEOF"),
        *("a 3<<'EOF'\nb\nEOF", "<<'EOF'\nb\nEOF"),
    ],
)
def test_all_else_is_refused(line: str) -> None:
    with pytest.raises(UnsupportedSyntax):
        parse(line)


@SEEDED
@given(st.lists(TEXT.filter(lambda word: not word.startswith("=")), min_size=1, max_size=4))
def test_any_words_can_be_said_with_quotes(words: list[str]) -> None:
    assert parse(shlex.join(words)) == [ShellCommand(words)]


@SEEDED
@given(TEXT.filter(lambda name: "\n" not in name))
def test_our_command_survives_any_folder_name(name: str) -> None:
    root = PurePosixPath(f"/plugins/x{name}")
    assert parse(our_command(root)) == [ShellCommand(["sh", f"{root}/scripts/agent-test"])]


@pytest.mark.parametrize("shell", [name for name in ("bash", "zsh", "dash") if shutil.which(name)])
def test_what_is_accepted_means_the_same_to_a_real_shell(shell: str, tmp_path) -> None:
    accepted: dict[str, list[ShellCommand]] = {}

    @settings(SEEDED, max_examples=600)
    @given(st.lists(st.sampled_from(ATOMS), max_size=7).map("".join))
    def collect(tail: str) -> None:
        try:
            commands = parse(f"say {tail}")
        except UnsupportedSyntax:
            return
        if all(command.words[0] == "say" for command in commands):
            accepted[f"say {tail}"] = commands

    collect()
    assert len(accepted) > 50
    define = 'say() { printf \'%s\\0\' "$#" "$@"; }\n'
    script = define + "".join(f"eval {shlex.quote(line)}\n" for line in accepted)
    done = subprocess.run([shell], input=script.encode(), capture_output=True, cwd=tmp_path)
    said = [command.words[1:] for commands in accepted.values() for command in commands]
    expected = [word for words in said for word in (str(len(words)), *words)]
    assert (done.stdout.decode().split("\0")[:-1], done.stderr) == (expected, b"")
