"""Writes a finding as a pytest file, which fails while the bug is there.

Most such tests need only Playwright. If nothing but the check's Python code can tell whether the
bug is there, the test runs `agent-test replay`. Page text enters a test only as literals.
"""

import json
import re
from collections.abc import Iterator, Sequence

from agent_test.browser.locators.candidates import guess_for
from agent_test.checks.rule_scripts import read_rule
from agent_test.codegen.api_test import check_lines, support_code
from agent_test.codegen.assertions import Unwritable, assertion_code
from agent_test.codegen.dialects import HISTORY_METHODS, Code, Dialect
from agent_test.codegen.guard import python_guard
from agent_test.codegen.pointer import pointer_code, resize_code
from agent_test.codegen.sign_in import FormSignIn, python_sign_in
from agent_test.codegen.sources import render_template, runtime_code
from agent_test.config.output_folder import REPORTS
from agent_test.model.api import ApiRecord
from agent_test.model.electron import ALIAS
from agent_test.model.findings import API, Finding
from agent_test.model.proof import Proof, Signal
from agent_test.model.routes import Route
from agent_test.model.sample_files import sample_file
from agent_test.model.secrets.masking import MASK, loads_masked_path
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import Locator, Step, last_action
from agent_test.model.text import printable
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.lexicon import action_pattern

CONSENT = "AGENT_TEST_SAFE_TO_MUTATE"
_TIMEOUT_MS = 15_000
_SCROLLS = {"up": ("down", -1), "down": ("down", 1), "left": ("right", -1), "right": ("right", 1)}
_PYTHON = Dialect("python")
_literal = _PYTHON.literal


def path_of_test(finding: Finding) -> str | None:
    """From the output folder. There is none without steps, for an Electron app's files, or for a
    page whose path is a secret."""
    steps = finding.steps
    if finding.source == API:
        is_whole = finding.expectation and MASK not in json.dumps(finding.expectation.given)
        return f"{REPORTS}/tests/{_name(finding)}.py" if is_whole else None
    if not steps or steps[0].action != "navigate" or loads_masked_path(steps):
        return None
    if origin_of(finding.steps[0].target) == ALIAS:
        return None
    return f"{REPORTS}/tests/{_name(finding)}.py"


def render_test(
    finding: Finding,
    base_url: str,
    login_url: str | None = None,
    device: str | None = None,
    sign_in: RecordedSignIn | None = None,
    routes: Sequence[Route] = (),
) -> str:
    """The whole file. All but the finding is as the run had it."""
    common = {"file": f"{_name(finding)}.py", "test": function_of(finding, device)}
    if _needs_replay(finding):
        files = _run_files(finding, base_url, {"login_url": login_url, "device": device}, routes)
        text = render_template(
            "replay_test.py",
            **common,
            finding=_literal(finding.id),
            run_files=json.dumps(files, indent=2),  # its own quotes cannot end a raw string
            runtime=runtime_code("replay"),
        )
        return text + "\n"
    forms = [] if sign_in else _likely_sign_in_pages(finding, base_url, login_url)
    text = render_template(
        "finding_test.py",
        **common,
        origin=_literal(origin_of(finding.steps[0].target) or origin_of(base_url)),
        constants="\n".join([*_constants(finding, forms), f"DEVICE = {device!r}"]),
        recorded_sign_in=sign_in is not None,
        names_an_act=repr(action_pattern()),
        guard=python_guard(),
        assertions=runtime_code("assertions") if _assertion_statements(finding) else "",
        sign_in=_sign_in_code(sign_in, origin_of(base_url)),
        app=runtime_code("app"),
    )
    return text + "\n"


def render_api_test(finding: Finding, api: ApiRecord) -> str:
    support = support_code(origin_of(api.url), api.headers)
    values = {"file": f"{_name(finding)}.py", "support": support, "test": function_of(finding)}
    return render_template("api_test.py", **values) + "\n"


def function_of(finding: Finding, device: str | None = None) -> str:
    """The test function alone, with the finding's title above it."""
    lines = [f"# {printable(finding.title)}"]
    if finding.expected:
        lines.append(f"# Expected: {printable(finding.expected)}")
    if finding.writes:
        lines.append(f'@pytest.mark.skipif(os.environ.get("{CONSENT}") != "1",')
        lines.append(f'                    reason="It changes data. Set {CONSENT}=1 to run it.")')
    if finding.source == API and finding.expectation:
        fixture, body = "", iter(check_lines(finding.expectation.rule, finding.expectation.given))
    elif _needs_replay(finding):
        fixture, body = "tmp_path", _replay_body(finding)
    else:
        fixture, body = "app", _body(finding, touch="desktop" not in (device or "desktop").lower())
    lines.append(f"def {_name(finding)}({fixture}):")
    return "\n".join([*lines, *(f"    {line}" for line in body)])


def _name(finding: Finding) -> str:
    return "test_" + re.sub(r"[^a-z0-9]+", "_", finding.id.lower())[:80]


def _needs_replay(finding: Finding) -> bool:
    """Whether a check found it, and Playwright alone could not tell that it is still there."""
    proof = finding.proof
    if not proof or proof.by != "check" or finding.writes:
        return False
    if any(step.manner in ("held", "slowly") for step in finding.steps):
        return True
    if _rule_of(finding) or _assertion_statements(finding):
        return False
    return proof.check is not None or not (proof.signal or finding.kind == "covered-control")


def _replay_body(finding: Finding) -> Iterator[str]:
    for number, step in enumerate(finding.steps, 1):
        yield _PYTHON.comment(f"{number}. {step.describe()}")
    yield from ("problem = replay(tmp_path)", "assert not problem, problem")


def _run_files(
    finding: Finding, base_url: str, options: dict[str, str | None], routes: Sequence[Route]
) -> dict[str, object]:
    """An output folder with this one finding, in stored formats, which every release reads."""
    entry = finding.model_dump(mode="json", exclude_defaults=True, exclude={"screenshot"})
    if finding.proof and finding.proof.check:
        # An agent-test that lacks the check then says so, and does not call the bug fixed.
        entry["source"] = f"check:{finding.proof.check}"
    # A finding's id may hold the pattern of a route, which depends on the routes around it.
    patterns = [
        {"path": each.path, **({"examples": each.examples} if ":" in each.path else {})}
        for each in routes
    ]
    meta = {"base_url": base_url, "options": {key: it for key, it in options.items() if it}}
    return {
        f"{REPORTS}/findings.json": {"version": 1, "base_url": base_url, "findings": [entry]},
        f"{REPORTS}/.routes.json": {"routes": patterns},
        ".monkey-test-state.json": {"version": 1, "meta": meta, "pending": []},
    }


def _body(finding: Finding, *, touch: bool) -> Iterator[str]:
    steps, proof, rule = finding.steps, finding.proof, _rule_of(finding)
    last = last_action(steps)
    noted = finding.expectation.given.get("noted_before_step") if finding.expectation else None
    last = noted if isinstance(noted, int) and 0 < noted < len(steps) else last
    takes_note = bool(rule and last and re.search(r"\bbefore\s*[(:]", rule))
    for index, step in enumerate(steps):
        if takes_note and index == last:
            yield "before = app.note(RULE, GIVEN)"
        if proof and index == proof.strict_from:
            yield from ("app.settle()", "app.destructive = True")
        if step.language:
            override = {"userAgent": "", "acceptLanguage": step.language}
            yield "session = app.page.context.new_cdp_session(app.page)"
            yield f'session.send("Emulation.setUserAgentOverride", {override!r})'
        yield from _statements(step, touch=touch)
    if rule:
        yield from ["app.load_axe()"] if finding.kind == "accessibility" else []
        yield f"problem = app.breach_of(RULE, GIVEN{', before' if takes_note else ''})"
        yield "assert not problem, problem"
    elif assertions := _assertion_statements(finding):
        yield from ("page = app.loaded_page()", *assertions)
    elif proof and proof.signal:
        may_refuse = bool(finding.recipe and finding.recipe.odd)
        watch = _watch_for(proof.signal, may_refuse=may_refuse)
        yield from (f"problem = {watch}", "assert not problem, problem")
    elif finding.kind == "covered-control" and proof and proof.by == "check":
        yield "# Playwright refuses that last step while something covers the control."
    else:
        why = "Only a person can judge this page" if proof else "Test its route again to get one"
        if finding.recipe and finding.recipe.needs_tables:
            why = "Only the database shows this fault, so use agent-test replay with --sandbox"
        yield "app.settle()"
        yield f'pytest.skip("The steps were taken, but there is no assertion. {why}.")'


def _rule_of(finding: Finding) -> str | None:
    return read_rule(finding.expectation.rule) if finding.expectation else None


def _assertion_statements(finding: Finding) -> list[str]:
    """Those of all the check's assertions, or none if one of them cannot be written."""
    statements: list[str] = []
    for step in finding.expectation.assertions if finding.expectation else ():
        # With a masked secret it would look for other text, and only a suite collects errors.
        if not step.assertion or step.assertion.kind == "no-errors" or MASK in step.describe():
            return []
        query = guess_for(step) if step.locator else None
        element = Code(".".join(["page", *_PYTHON.chain(query.hops)])) if query else None
        try:
            code = assertion_code(step, _PYTHON, element, many=bool(query and query.many))
        except Unwritable:
            return []
        statements.append(code)
    return statements


def _statements(step: Step, *, touch: bool) -> Iterator[str]:
    if step.locator and step.action == "upload":
        name, kind, content = sample_file(step.value or "")
        yield "with app.page.expect_file_chooser() as chooser:"
        yield f"    {_find(step.locator)}.click()"
        yield f"chooser.value.set_files({ {'name': name, 'mimeType': kind, 'buffer': content}!r})"
    elif step.locator and step.manner == "twice":
        yield f"{_find(step.locator)}.dblclick(delay=50)"
    else:
        yield _statement(step, touch=touch)


def _statement(step: Step, *, touch: bool) -> str:
    """An action. Unlike a suite, it finds a control as a replay does, through `app.find`."""
    call, value = _PYTHON.method, step.value or ""
    if step.action == "navigate":
        return call("app", "open", address_of(step.target))
    if step.locator:
        control = _find(step.locator)
        # A custom select draws its value over its own input.
        force = {"force": True} if step.locator.role == "combobox" else {}
        match step.action:
            case "fill":
                return call("app", "type", control, value)
            case "select" if value:
                return call(control, "selectOption", label=value)
            case "select":
                return call(control, "selectOption", value)
            case "press":
                return call(control, "press", value or "Enter")
            case "click" if touch and not step.at:
                return call(control, "tap", **force)
        return pointer_code(step, _PYTHON, control, _find(step.to) if step.to else None, **force)
    if step.action == "resize":
        return resize_code(step, _PYTHON, "app.page")
    if step.action == "wait":
        seconds = float(value) if re.fullmatch(r"\d+(\.\d+)?", value) else 0.25
        return call("app.page", "waitForTimeout", round(seconds * 1000))
    if step.action == "scroll":
        how = re.fullmatch(r"(up|down|left|right) (\d+)", value)
        if not how:
            return "app.scroll()"
        axis, sign = _SCROLLS[how[1]]
        return f"app.scroll({axis}={sign * int(how[2])}{', down=0' if axis == 'right' else ''})"
    if step.action in HISTORY_METHODS:
        return call("app", step.action)
    return call("app", "press", value or "Escape")


def _find(locator: Locator) -> Code:
    if locator.selector:
        return _PYTHON.method("app.loaded_page()", "locator", locator.selector)
    names = [each for each in (locator.role, locator.name) if each] or ["generic"]
    scopes = {"row": locator.row, "css": locator.css, "in_frame": bool(locator.frame)}
    return _PYTHON.method("app", "find", *names, **{key: it for key, it in scopes.items() if it})


def _watch_for(signal: Signal, *, may_refuse: bool) -> str:
    """The call of `App` that looks for the signal."""
    request = [signal.method, signal.path]
    named = [*request, signal.operation] if signal.operation else request
    if signal.type == "request" and may_refuse:
        return _PYTHON.method("app", "failure_of", *named, least=500)
    if signal.type == "slow":
        return _PYTHON.method("app", "delay_of", *named, seconds=Code(f"{signal.seconds:g}"))
    method, *arguments = {
        "request": ["failure_of", *named],
        "reply": ["error_in_reply", *request, signal.text],
        "script": ["script_error", signal.text],
        "screen": ["error_screen", signal.text],
        "loop": ["redirect_loop"],
        "frozen": ["freeze"],
        "blank": ["blankness"],
    }[signal.type]
    return _PYTHON.method("app", method, *arguments)


def _constants(finding: Finding, sign_in_pages: list[str]) -> Iterator[str]:
    proof = finding.proof or Proof(by="steps")
    if finding.expectation and (rule := _rule_of(finding)):
        yield f"GIVEN = {finding.expectation.given!r}"
        yield f'RULE = r"""\n{rule}\n"""' if '"""' not in rule else f"RULE = {rule!r}"
        yield ""
    passed = {(each.method, each.path): each.shapes for each in proof.passed}
    yield "# What the run's firewall did on these steps. Whatever else could write is stopped."
    yield f"LET_THROUGH = {passed!r}  # digests of what was sent"
    yield f"STOPPED = {proof.stopped!r}"
    yield f"HARMLESS = {proof.addresses!r}"
    yield f"WRITES = {finding.writes}"
    yield from [f"SIGN_IN_AT = {sign_in_pages!r}"] if sign_in_pages else []
    yield f"ASKS_PASSWORD = {proof.asks_password}"
    yield f"NOTICES = {list(dict.fromkeys((n.role, n.name) for n in proof.dismissed if n.name))!r}"


def _sign_in_code(sign_in: RecordedSignIn | None, origin: str) -> str:
    if sign_in is None:
        return runtime_code("plain_sign_in")
    return render_template(
        "recorded_sign_in.py",
        sent=repr(sign_in.sent),
        addresses=repr(sign_in.addresses),
        address=_literal(next((each.address for each in sign_in.steps if each.address), "/")),
        fill_in_form=python_sign_in(FormSignIn(sign_in.steps), origin, _TIMEOUT_MS),
    )


def _likely_sign_in_pages(finding: Finding, base_url: str, login_url: str | None) -> list[str]:
    asks_password = finding.proof and finding.proof.asks_password
    first = [] if asks_password else [address_of(finding.steps[0].target)]
    pages = [login_url] if login_url else []
    if login_url and origin_of(login_url) == origin_of(base_url):
        pages = [address_of(login_url)]
    return list(dict.fromkeys([*pages, address_of(base_url), *first, "/login"]))
