"""Writes the steps by which the run signed in as code, for a suite or a finding's test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent_test.codegen.dialects import Code, Dialect
from agent_test.codegen.sources import render_template
from agent_test.config.credentials import PASSWORD, TOTP_SECRET, USERNAME
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.sign_in_steps import SignInStep
from agent_test.model.urls import address_in_tests

_SETTLE = "settle()"


@dataclass(frozen=True)
class FormSignIn:
    """How to get through a sign-in form, and the variables that hold the credentials."""

    steps: Sequence[SignInStep] = ()  # by which the run got through the form
    username_env: str = USERNAME
    password_env: str = PASSWORD
    totp_secret_env: str = TOTP_SECRET


def python_sign_in(sign_in: FormSignIn, origin: str, timeout_ms: int) -> str:
    """`fill_in_form(page)` and its helpers, without their imports, `env` and `CannotStart`."""
    dialect = Dialect("python")
    return render_template(
        "fill_in_form.py",
        steps=sign_in.steps,
        statements=sign_in_statements(sign_in, dialect, origin),
        variables=map(dialect.literal, variables_needed(sign_in)),
        timeout_ms=timeout_ms,
    )


def variables_needed(sign_in: FormSignIn) -> list[str]:
    names = (_variable(sign_in, step) for step in sign_in.steps)
    return list(dict.fromkeys(filter(None, names)))


def sign_in_statements(sign_in: FormSignIn, dialect: Dialect, origin: str) -> list[str]:
    """They begin on the page that the first step opens."""
    steps = list(sign_in.steps)
    if first := next((each for each in steps if each.action == "open"), None):
        steps.remove(first)
    lines = [dialect.statement(_SETTLE)]
    for step in steps:
        if step.source == "code" and not step.digit:
            code = dialect.call("oneTimeCode", _read(sign_in, step, dialect))
            lines.append(f"code = {code}" if dialect.is_python else f"const code = await {code};")
        lines += _statements(sign_in, step, dialect, origin)
    return lines


def _statements(
    sign_in: FormSignIn, step: SignInStep, dialect: Dialect, origin: str
) -> Iterator[str]:
    python, do = dialect.is_python, dialect.statement
    at = Code(".".join(["page", *dialect.chain(step.query.hops if step.query else ())]))
    value = _read(sign_in, step, dialect)
    match step.action:
        case "open":
            yield do(dialect.method("page", "goto", address_in_tests(step.address, origin)))
        case "click":
            yield do(f"{at}.click()")
        case "press":
            yield do(dialect.method(at, "press", "Enter"))
        case "click if shown" if python:
            yield from (f"if {at}.is_visible():", f"    {at}.click()")
        case "click if shown":
            yield f"if (await {at}.isVisible()) await {at}.click();"
        case "dismiss":
            answer = Code("lambda it: it.click()" if python else "(it) => it.click()")
            yield do(dialect.method("page", "addLocatorHandler", at, answer, times=1))
        case "enter popup" if python:
            yield from ("with page.expect_popup() as popup:", f"    {at}.click()")
            yield "page = popup.value"
        case "enter popup":
            yield f'[page] = await Promise.all([page.waitForEvent("popup"), {at}.click()]);'
        case "leave popup" if python:
            yield from (
                "if not page.is_closed():",
                '    page.wait_for_event("close")',
                "page = app",
            )
        case "leave popup":
            yield from ('if (!page.isClosed()) await page.waitForEvent("close");', "page = app;")
        case "fill" if step.source == "code":
            digits = Code("code" if step.digit is None else f"code[{step.digit}]")
            yield do(dialect.method(at, "pressSequentially", digits))
        case "fill":
            yield do(dialect.call("typeInto", at, value))
        case "select":
            yield do(dialect.method(at, "selectOption", value))
        case "choose":
            yield do(dialect.method(at, "getByRole", "option", name=value, exact=True) + ".click()")
        case "check":
            yield do(dialect.method(at, "setChecked", dialect.call("isYes", value)))
        case "gone":
            yield do(dialect.method(dialect.first(at), "waitFor", state="hidden"))
    if step.action not in ("dismiss", "fill") or (
        step.source == "code" and step.digit in (None, 5)
    ):
        yield do(_SETTLE)


def _read(sign_in: FormSignIn, step: SignInStep, dialect: Dialect) -> str:
    """What the step enters: the code that reads its variable, or the config's own text."""
    if name := _variable(sign_in, step):
        return dialect.call("env", name)
    return step.source.value if isinstance(step.source, SignInField) else ""


def _variable(sign_in: FormSignIn, step: SignInStep) -> str | None:
    if isinstance(step.source, SignInField):
        return step.source.variable
    names = {
        "user name": sign_in.username_env,
        "password": sign_in.password_env,
        "code": sign_in.totp_secret_env,
    }
    return names.get(step.source or "")
