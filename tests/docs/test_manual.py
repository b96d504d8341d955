"""The manual agrees with the product, and its links lead somewhere."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import typer
from markdown_it import MarkdownIt

from agent_test.cli.commands import build_app
from agent_test.config.accepted import ACCEPTED_NAME, read_accepted
from agent_test.config.config import Config
from agent_test.suite.targets.project import load_project
from tests.docs import cli_reference

ROOT = Path(__file__).parents[2]
FOLDERS = ("docs", "reference", "skills", "agents", "examples", "benchmarks")
PAGES = sorted([*ROOT.glob("*.md"), *(p for f in FOLDERS for p in (ROOT / f).rglob("*.md"))])


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    for block in blocks(page):
        for token in block.children or ():
            if address := token.attrs.get("href") or token.attrs.get("src"):
                yield urlsplit(address)


def anchors(page):
    """As GitHub makes them."""
    found = []
    for before, block in zip(blocks(page), blocks(page)[1:], strict=False):
        if before.type == "heading_open":
            text = "".join(token.content for token in block.children)
            found.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:i].count(name)) else name for i, name in enumerate(found)}


def test_the_command_reference_is_fresh():
    stored = cli_reference.PAGE.read_text(encoding="utf-8")
    assert stored == cli_reference.render(), "Refresh it: python3 scripts/cli-reference"


def test_the_command_reference_names_the_variables_that_the_product_reads():
    variable = re.compile(r"AGENT_TEST_[A-Z_]*[A-Z]\b")
    sources = [ROOT / "scripts/environment.py", *(ROOT / "src").rglob("*")]
    read = {
        name
        for path in sources
        if path.suffix in (".py", ".txt", ".j2")
        for name in variable.findall(path.read_text(encoding="utf-8"))
    }
    named = set(variable.findall(cli_reference.TEMPLATE.read_text(encoding="utf-8")))
    assert named == read, f"Correct {cli_reference.TEMPLATE.name}, then run scripts/cli-reference"


def code(page):
    for block in blocks(page):
        for token in (block, *(block.children or ())):
            if token.type in ("fence", "code_inline"):
                yield from token.content.splitlines()


def test_example_commands_use_only_commands_and_flags_that_exist():
    known = dict(cli_reference.commands(typer.main.get_command(build_app())))
    del known["browser"]  # it parses its own words
    example = re.compile(r"""(?:^|\$ |scripts/)agent-test"? (?!browser )([a-z][^#|]*)""")
    wrong, tried = [], 0
    for page in PAGES:
        for words in (found for line in code(page) for found in example.findall(line)):
            tried += 1
            name = max((each for each in known if f"{words} ".startswith(f"{each} ")), default="")
            flags = {flag for each in known[name].params for flag in each.opts} if name else None
            if flags is None or set(re.findall(r"(?<= )--[a-z-]+", words)) - flags:
                wrong.append(f"{page.relative_to(ROOT)}: agent-test {words}")
    assert not wrong
    assert tried > 50


def test_example_configs_and_targets_load(tmp_path):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/shop.py").touch()
    examples = [
        block.content
        for page in PAGES
        for block in blocks(page)
        if block.info == "yaml" and not re.search(r"(?m)^(steps:|- |jobs:)", block.content)
    ]
    for text in examples:
        if text.startswith("accepted:"):
            (tmp_path / ACCEPTED_NAME).write_text(text, encoding="utf-8")
            assert read_accepted(Config(path=tmp_path / "config"))
            continue
        is_target = text.startswith("name:")
        name = "a.target.yaml" if is_target else "testagent.config.yaml"
        (tmp_path / name).write_text(text, encoding="utf-8")
        assert len(load_project(tmp_path).targets) == is_target
        (tmp_path / name).unlink()
    assert len(examples) > 5


def test_the_readme_leads_to_every_page():
    listed = {ROOT / link.path for link in links(ROOT / "README.md")}
    assert not set((ROOT / "docs").rglob("*.md")) - listed


def test_every_relative_link_and_anchor_resolves():
    broken, followed = [], 0
    for page in PAGES:
        for link in links(page):
            if link.scheme:
                continue
            followed += 1
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link.geturl()}")
    assert not broken
    assert followed > 100


def test_the_architecture_names_every_package_and_only_files_that_exist():
    source = ROOT / "src/agent_test"
    paths = {each for each in code(ROOT / "ARCHITECTURE.md") if re.fullmatch(r"\w+/[\w/.]*", each)}
    assert {each for each in paths if not (source / each).exists()} == {"src/agent_test/"}
    assert {f"{each.parent.name}/" for each in source.glob("*/__init__.py")} <= paths
