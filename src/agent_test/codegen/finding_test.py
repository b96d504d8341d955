"""A finding as a pytest file that needs only Playwright. Page text enters it only as literals."""

import re
from collections.abc import Iterator
from string import Template

from agent_test.checks.rule_scripts import read_rule
from agent_test.codegen.bundled import read_template, render_template
from agent_test.codegen.guard import python_guard
from agent_test.codegen.sign_in import FormSignIn, python_sign_in
from agent_test.config.output_folder import REPORTS
from agent_test.model.electron import ALIAS
from agent_test.model.findings import Finding
from agent_test.model.proof import Proof, Signal
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import Locator, Step
from agent_test.model.text import printable
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.lexicon import act_pattern

CONSENT = "AGENT_TEST_SAFE_TO_MUTATE"
_TIMEOUT_MS = 15_000
_SCROLLS = {"up": ("down", -1), "down": ("down", 1), "left": ("right", -1), "right": ("right", 1)}


def path_of_test(finding: Finding) -> str | None:
    """From the output folder. There is none without steps, for an Electron app's files, or for a
    page whose path is a secret."""
    steps = finding.steps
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
) -> str:
    forms = [] if sign_in else _likely_forms(finding, base_url, login_url)
    constants = [*_constants(finding, forms), f"DEVICE = {device!r}"]
    head = Template(read_template("test_head.txt")).substitute(
        file=f"{_name(finding)}.py",
        origin=_literal(origin_of(finding.steps[0].target) or origin_of(base_url)),
        test=function_of(finding, device),
        constants="\n".join(constants),
        also="any other variable that `fill_in_form` names"
        if sign_in
        else "AGENT_TEST_LOGIN_URL if the form is not found",
    )
    return head + Template(read_template("test_support.txt")).substitute(
        names_an_act=repr(act_pattern()),
        guard=python_guard(),
        sign_in=_sign_in_code(sign_in, origin_of(base_url)),
    )


def _sign_in_code(sign_in: RecordedSignIn | None, origin: str) -> str:
    if sign_in is None:
        return render_template("test_sign_in.txt", recorded=False)
    return render_template(
        "test_sign_in.txt",
        recorded=True,
        sent=repr(sign_in.sent),
        addresses=repr(sign_in.addresses),
        address=_literal(next((each.address for each in sign_in.steps if each.address), "/")),
        fill_in_form=python_sign_in(FormSignIn(sign_in.steps), origin, _TIMEOUT_MS),
    )


def _likely_forms(finding: Finding, base_url: str, login_url: str | None) -> list[str]:
    asks_password = finding.proof and finding.proof.asks_password
    first = [] if asks_password else [address_of(finding.steps[0].target)]
    forms = [login_url] if login_url else []
    if login_url and origin_of(login_url) == origin_of(base_url):
        forms = [address_of(login_url)]
    return list(dict.fromkeys([*forms, address_of(base_url), *first, "/login"]))


def function_of(finding: Finding, device: str | None = None) -> str:
    return "\n".join(
        _function(finding, touch=bool(device) and "desktop" not in str(device).lower())
    )


def _name(finding: Finding) -> str:
    return "test_" + re.sub(r"[^a-z0-9]+", "_", finding.id.lower())[:80]


def _function(finding: Finding, touch: bool) -> Iterator[str]:
    yield f"# {printable(finding.title)}"
    if finding.expected:
        yield f"# Expected: {printable(finding.expected)}"
    if finding.writes:
        yield f'@pytest.mark.skipif(os.environ.get("{CONSENT}") != "1",'
        yield f'                    reason="It changes data. Set {CONSENT}=1 to run it.")'
    yield f"def {_name(finding)}(app):"
    yield from (f"    {line}" for line in _body(finding, touch))


def _body(finding: Finding, touch: bool) -> Iterator[str]:
    steps, proof, rule = finding.steps, finding.proof, _rule_of(finding)
    last = max(index for index, step in enumerate(steps) if step.action != "wait")
    noted = finding.expectation.given.get("noted_before_step") if finding.expectation else None
    last = noted if isinstance(noted, int) and 0 < noted < len(steps) else last
    notes = bool(rule and last and re.search(r"\bbefore\s*[(:]", rule))
    for index, step in enumerate(steps):
        if notes and index == last:
            yield "before = app.note(RULE, GIVEN)"
        if proof and index == proof.strict_from:
            yield from ("app.settle()", "app.destructive = True")
        yield _statement(step, touch)
    if rule:
        yield from ["app.load_axe()"] if finding.kind == "accessibility" else []
        yield f"problem = app.breach_of(RULE, GIVEN{', before' if notes else ''})"
    elif proof and proof.signal:
        yield f"problem = app.{_question(proof.signal)}"
    elif finding.kind == "covered-control" and proof and proof.by == "check":
        yield "# Playwright refuses that last step while something covers the control."
        return
    else:
        why = "Only a person can judge this page" if proof else "Test its route again to get one"
        yield "app.settle()"
        yield f'pytest.skip("The steps were taken, but there is no assertion. {why}.")'
        return
    yield "assert not problem, problem"


def _rule_of(finding: Finding) -> str | None:
    return read_rule(finding.expectation.rule) if finding.expectation else None


def _statement(step: Step, touch: bool) -> str:
    value = _literal(step.value or "")
    if step.action == "navigate":
        return f"app.open({_literal(address_of(step.target))})"
    if step.locator:
        control = _control(step.locator)
        # A custom select draws its value over its own input.
        force = "force=True" if step.locator.role == "combobox" else ""
        return {
            "click": f"{control}.{'tap' if touch else 'click'}({force})",
            "fill": f"app.type({control}, {value})",
            "select": f"{control}.select_option({'label=' if step.value else ''}{value})",
            "press": f"{control}.press({_literal(step.value or 'Enter')})",
        }.get(step.action, f"{control}.{step.action}({force})")
    if step.action == "wait":
        number = re.fullmatch(r"\d+(\.\d+)?", step.value or "")
        seconds = float(number[0]) if number else 0.25
        return f"app.page.wait_for_timeout({round(seconds * 1000)})"
    if step.action == "scroll":
        how = re.fullmatch(r"(up|down|left|right) (\d+)", step.value or "")
        if not how:
            return "app.scroll()"
        axis, sign = _SCROLLS[how[1]]
        return f"app.scroll({axis}={sign * int(how[2])}{', down=0' if axis == 'right' else ''})"
    return (
        "app.back()" if step.action == "back" else f"app.press({_literal(step.value or 'Escape')})"
    )


def _control(locator: Locator) -> str:
    words = [_literal(each) for each in (locator.role, locator.name) if each] or ['"generic"']
    scopes = {"row": locator.row, "css": locator.css}
    words += [f"{key}={_literal(value)}" for key, value in scopes.items() if value]
    return f"app.find({', '.join(words + ['in_frame=True'] * bool(locator.frame))})"


def _question(signal: Signal) -> str:
    request = ", ".join(_literal(each) for each in (signal.method, signal.path))
    named = f"{request}, {_literal(signal.operation)}" if signal.operation else request
    return {
        "request": f"failure_of({named})",
        "slow": f"delay_of({named}, seconds={signal.seconds:g})",
        "reply": f"error_in_reply({request}, {_literal(signal.text)})",
        "script": f"script_error({_literal(signal.text)})",
        "screen": f"error_screen({_literal(signal.text)})",
        "loop": "redirect_loop()",
        "frozen": "freeze()",
        "blank": "blankness()",
    }[signal.type]


def _constants(finding: Finding, forms: list[str]) -> Iterator[str]:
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
    yield from [f"SIGN_IN_AT = {forms!r}"] if forms else []
    yield f"ASKS_PASSWORD = {proof.asks_password}"
    yield f"NOTICES = {list(dict.fromkeys((n.role, n.name) for n in proof.dismissed if n.name))!r}"


def _literal(text: str) -> str:
    literal = repr(text)
    return f'"{literal[1:-1]}"' if '"' not in text else literal
