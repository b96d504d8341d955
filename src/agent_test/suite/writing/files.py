"""Writes a plan's recordings as a suite that runs without agent-test."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent_test.browser.locators.candidates import query_for
from agent_test.codegen.assertions import UNCHECKED, Unwritable
from agent_test.codegen.dialects import Dialect, Language
from agent_test.codegen.finding_test import CONSENT
from agent_test.codegen.page_objects import PageObjects, render_page, words_of
from agent_test.codegen.sign_in import python_sign_in, sign_in_statements, variables_needed
from agent_test.codegen.sources import runtime_code
from agent_test.codegen.suite_steps import relative_to
from agent_test.config.files import make_folder, write_text
from agent_test.model.secrets.masking import Masker
from agent_test.model.urls import address_in_tests, origin_of
from agent_test.suite.records import PlannedScenario, Recording, SuitePlan
from agent_test.suite.writing.guard import RECORDED, render_recorded, template_facts
from agent_test.suite.writing.manifest import (
    Manifest,
    Spec,
    WrittenFiles,
    is_user_file,
    read_manifest,
    replace_files,
    text_of,
    users_code,
)
from agent_test.suite.writing.project import (
    SuiteProject,
    playwright_release,
    python_requirements,
    root_of,
)
from agent_test.suite.writing.specs import path_of_spec, render_spec

_FILES = {
    "ts": (
        "package.json",
        "playwright.config.ts",
        "support/app.ts",
        "support/fixtures.ts",
        "support/guard.ts",
        "support/sign-in.ts",
    ),
    "python": (
        "conftest.py",
        "pytest.ini",
        "requirements.txt",
        "support/app.py",
        "support/guard.py",
        "support/sign_in.py",
    ),
}
_MAX_STEP_TIMEOUT_MS = 10_000  # for one action or assertion
_ELECTRON = {"ts": "support/electron.ts", "python": "support/electron.py"}
_WEB = {"ts": "support/network.ts", "python": "support/network.py"}


def write_suite(
    plan: SuitePlan,
    project: SuiteProject,
    language: Language,
    *,
    safe_to_mutate: bool = False,
    masker: Masker | None = None,
) -> WrittenFiles:
    """Only files that would change are written, and none that the user wrote or changed."""
    root, dialect = root_of(project.folder, language), Dialect(language)
    old, left_out = read_manifest(root), {}
    # A test that writes was consented to when it was generated, and stays skipped unless enabled.
    consented = {spec.id for spec in old.specs.values() if spec.writes}
    chosen = []
    for scenario in plan.scenarios:
        may_write = safe_to_mutate or scenario.id in consented
        if reason := _why_not(scenario, masker or Masker(), may_write=may_write):
            left_out[scenario.id] = reason
        elif scenario.recording:
            chosen.append((scenario, scenario.recording))

    page_objects = PageObjects((recording for _, recording in chosen), old.pages)
    _keep_what_users_need(page_objects, root, old, dialect)
    new = Manifest(
        pages={route: page.stem for route, page in page_objects.pages.items()},
        members={route: page.members for route, page in page_objects.pages.items()},
        addresses={
            route: page.address for route, page in page_objects.pages.items() if page.address
        },
    )
    files = {page.path(dialect): render_page(page, dialect) for page in page_objects.pages.values()}
    for scenario, recording in chosen:
        try:
            spec = render_spec(scenario, recording, page_objects, dialect, root)
            _check_members(spec.members, page_objects, root, old, files, dialect)
        except Unwritable as why:
            left_out[scenario.id] = str(why)
            # The test that it had stays, and fails if it must.
            new.specs |= {name: each for name, each in old.specs.items() if each.id == scenario.id}
            continue
        name = _free_path(scenario, dialect, root, old, files, spec.text)
        files[name] = spec.text
        new.specs[name] = Spec(
            id=scenario.id, title=scenario.title, writes=recording.writes, steps=spec.statements
        )
    files |= _project_files(project, dialect, root) | _recorded(plan, new)

    make_folder(root)
    written = replace_files(root, old, new, files)
    written.left_out = left_out
    for name in (".gitignore", "conftest.py") if dialect.is_python else (".gitignore",):
        if not (path := project.folder / name).exists():
            write_text(path, _templates().get_template(f"{name.lstrip('.')}.j2").render())
    return written


def renew_support(plan: SuitePlan, project: SuiteProject, language: Language) -> WrittenFiles:
    """Writes all but the tests and page objects anew, as for a suite that has no guard yet."""
    root = root_of(project.folder, language)
    old = read_manifest(root)
    files = _project_files(project, Dialect(language), root) | _recorded(plan, old)
    others = {name: digest for name, digest in old.files.items() if name not in files}
    own = Manifest(files={name: old.files[name] for name in files.keys() & old.files.keys()})
    return replace_files(root, own, old.model_copy(update={"files": others}), files)


def _recorded(plan: SuitePlan, manifest: Manifest) -> dict[str, str]:
    ids = {spec.id for spec in manifest.specs.values()}
    recordings = (each.recording for each in plan.scenarios if each.recording and each.id in ids)
    return {RECORDED: render_recorded(manifest.specs, recordings)}


def _why_not(scenario: PlannedScenario, masker: Masker, *, may_write: bool) -> str | None:
    recording = scenario.recording
    if recording is None or not recording.steps:
        return "its steps were never taken"
    if recording.writes and not may_write:
        return "it writes, which needs --safe-to-mutate"
    if not any(each.assertion and each.assertion.kind not in UNCHECKED for each in recording.steps):
        return "it has no assertion that code can check"
    if any(masker.text(text) != text for text in _texts(scenario, recording)):
        return "it would hold a secret; type one as ${NAME}, to read it from the environment"
    return None


def _texts(scenario: PlannedScenario, recording: Recording) -> Iterator[str]:
    """All that could get into its files."""
    yield from (scenario.id, scenario.title, scenario.description, *recording.routes)
    yield from (each.ref for each in scenario.traces_to)
    for step in recording.steps:
        yield from (
            step.target,
            step.value or "",
            step.assertion.expected if step.assertion else "",
        )
        if step.locator:
            for hop in query_for(step.locator).hops:
                yield from (hop.text, hop.value if hop.by != "role" else "")


def _keep_what_users_need(
    page_objects: PageObjects, root: Path, old: Manifest, dialect: Dialect
) -> None:
    """The user's own tests may use locators that the plan no longer has."""
    code = "\n".join(users_code(root, old, ".py" if dialect.is_python else ".ts"))
    for route, stem in old.pages.items():
        if f"{stem.replace(' ', '')}page" not in code.lower():
            continue
        page = page_objects.page(route)
        page.address = page.address or old.addresses.get(route)
        for name, query in old.members.get(route, {}).items():
            if name == " ".join(words_of(name, 30)) and _mentions(code, dialect.name(name)):
                page.members.setdefault(name, query)


def _check_members(
    members: set[tuple[str, str]],
    page_objects: PageObjects,
    root: Path,
    old: Manifest,
    files: dict[str, str],
    dialect: Dialect,
) -> None:
    """A new test cannot be written against a page object that may not be brought up to date."""
    for route, name in sorted(members):
        path = page_objects.pages[route].path(dialect)
        text = text_of(root / path) or ""
        is_stuck = is_user_file(root, path, old) and text != files[path]
        if is_stuck and not _mentions(text, dialect.name(name)):
            raise Unwritable(
                f"{path} is yours, and has no {dialect.name(name)}; add it, or move the file "
                "aside to have it written anew"
            )


def _mentions(code: str, identifier: str) -> bool:
    return bool(re.search(rf"\b{re.escape(identifier)}\b", code))


def _free_path(
    scenario: PlannedScenario,
    dialect: Dialect,
    root: Path,
    old: Manifest,
    files: dict[str, str],
    text: str,
) -> str:
    attempt = 1
    while True:
        name = path_of_spec(scenario, dialect, attempt)
        is_anothers = is_user_file(root, name, old) and text_of(root / name) != text
        if name not in files and not (
            is_anothers and getattr(old.specs.get(name), "id", "") != scenario.id
        ):
            return name
        attempt += 1


def _project_files(project: SuiteProject, dialect: Dialect, root: Path) -> dict[str, str]:
    sign_in, origin = project.sign_in, origin_of(project.base_url)
    form = next((each.address for each in sign_in.steps if each.address), project.base_url)
    command = sign_in.command
    executable = Path(project.executable or "")
    cwd = project.cwd or Path.cwd()
    is_near = executable.is_relative_to(cwd)
    facts = {
        "project": project,
        "package": "-".join(re.findall(r"[a-z0-9]+", f"{project.target} tests".lower())),
        "origin": origin,
        "sign_in": sign_in,
        "form": address_in_tests(form, origin),
        "sign_in_statements": sign_in_statements(sign_in, dialect, origin),
        "sign_in_variables": list(map(dialect.literal, variables_needed(sign_in))),
        "python_sign_in": python_sign_in(sign_in, origin, project.timeout_ms),
        "state_file": relative_to(root, sign_in.state_file) if sign_in.state_file else "",
        "command": command if isinstance(command, str) else list(command or ()),
        "cwd": relative_to(root, sign_in.cwd or Path.cwd()),
        "executable": f"./{relative_to(root, executable)}" if is_near else executable.as_posix(),
        "app_cwd": relative_to(root, cwd),
        "patience": min(project.timeout_ms, _MAX_STEP_TIMEOUT_MS),
        "notices": [
            "page." + ".".join(dialect.chain(query_for(each).hops)) for each in project.notices
        ],
        "assertions": runtime_code("assertions"),
        "consent": CONSENT,
        "guard": template_facts(),
        "release": playwright_release(),
        "requirements": python_requirements(),
        "literal": dialect.literal,
    }
    names = [
        *_FILES[dialect.language],
        (_ELECTRON if project.executable else _WEB)[dialect.language],
    ]
    return {
        name: _templates().get_template(f"{dialect.language}/{Path(name).name}.j2").render(facts)
        for name in names
    }


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("agent_test.suite"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
