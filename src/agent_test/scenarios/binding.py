"""Makes a scenario ready to run: its variables filled in, and its addresses whole."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

from agent_test.config.credentials import USERNAME
from agent_test.model.errors import BadInput
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.text import as_text
from agent_test.model.urls import address_of, origin_of, parse_start_url
from agent_test.policy.login_form import is_sign_in_path
from agent_test.scenarios.model import ApiRequest, Part, Scenario, ScenarioStep

_VARIABLE = re.compile(r"\$(\$?)\{(?:([A-Za-z_]\w*)\})?")
_PASSWORD = re.compile(r"(?i)passw|pwd|passcode")
_IN_A_LOCATOR = ("name", "selector", "label", "text", "row", "dialog", "test_id", "frame", "column")


@dataclass(frozen=True)
class BoundScenario:
    """A scenario with its variables filled in and its addresses made absolute."""

    scenario: Scenario  # which now holds secrets, in its parts only
    start: str  # the page that is asked whether the app answers
    origins: frozenset[str]
    secrets: tuple[str, ...]
    signs_in_itself: bool


def variables_in(scenario: Scenario) -> set[str]:
    names: set[str] = set()

    def note(text: str) -> str:
        names.update(name for escape, name in _VARIABLE.findall(text) if name and not escape)
        return text

    _rewritten(scenario, note)
    return names - {name for each in scenario.requests() for name in each.saved}


def with_saved(step: ScenarioStep, saved: Mapping[str, Any]) -> ScenarioStep:
    """Fills in what earlier requests have saved. In a body, a value by itself keeps its type."""

    def change(text: str) -> str:
        return _VARIABLE.sub(lambda found: as_text(saved.get(found[2], found[0])), text)

    def in_body(text: str) -> Any:
        whole = _VARIABLE.fullmatch(text)
        return saved[whole[2]] if whole and whole[2] in saved else change(text)

    return _rewritten_step(step, change, in_body) if saved else step


def bind(
    scenario: Scenario, variables: Mapping[str, str], given: str | None, fallback: str | None
) -> BoundScenario:
    """`given` is --url, which outranks the file's address. `fallback` is the config's."""
    names = variables_in(scenario)
    if missing := sorted(names - variables.keys()):
        raise BadInput(
            f"{scenario.path} needs {', '.join(missing)}. Set it in the environment or in the "
            "file of --env-file."
        )

    def value_of(found: re.Match[str]) -> str:
        return found[0][1:] if found[1] else variables[found[2]] if found[2] in names else found[0]

    scenario = _rewritten(scenario, lambda text: _VARIABLE.sub(value_of, text))
    try:
        scenario, start = _with_addresses(scenario, given, fallback)
    except BadInput as error:
        raise BadInput(f"{scenario.path}: {error}") from None
    steps = list(scenario.browser_steps())
    pages = [step.target for step in steps if step.action == "navigate"]
    passwords = [s.value or "" for s in steps if s.action == "fill" and _PASSWORD.search(s.target)]
    secrets = [variables[name] for name in names - {USERNAME} if not origin_of(variables[name])]
    signs_in = bool(passwords) or is_sign_in_path(pages[0])
    origins = frozenset(
        map(origin_of, (start, *pages, *(each.url for each in scenario.requests())))
    )
    return BoundScenario(scenario, start, origins, (*secrets, *passwords), signs_in)


def _with_addresses(
    scenario: Scenario, given: str | None, fallback: str | None
) -> tuple[Scenario, str]:
    pages = [step.target for step in scenario.browser_steps() if step.action == "navigate"]
    is_path = (scenario.url or "/").startswith("/")
    own = None if is_path else parse_start_url(scenario.url or "")
    if own is None and pages and origin_of(pages[0]):
        own = origin_of(pages[0]) + "/"
    base = given or own or fallback
    if base is None:
        raise BadInput("it names no app. Give --url, as in --url http://localhost:3000.")
    if scenario.url and not (given and address_of(given) != "/"):
        base = urljoin(base, scenario.url if is_path else address_of(own or ""))

    def whole(part: Part) -> Part:
        if isinstance(part, ApiRequest):
            return replace(part, url=absolute(part.url, "request"))
        if not isinstance(part, Step) or part.action != "navigate":
            return part
        return navigate(absolute(part.target, "navigate"))

    def absolute(address: str, action: str) -> str:
        if own and origin_of(address) == origin_of(own):
            return origin_of(base) + address_of(address)
        try:
            return parse_start_url(urljoin(base, address))
        except ValueError:
            raise BadInput(f"a {action} step has no valid address.") from None

    first, *others = (replace(s, parts=tuple(map(whole, s.parts))) for s in scenario.steps)
    opening = first.parts[0] if first.parts else None
    if not isinstance(opening, Step) or opening.action != "navigate":
        first = replace(first, parts=(opening := navigate(base), *first.parts))
    start = base if address_of(base) != "/" else opening.target
    return replace(scenario, steps=(first, *others)), start


def _rewritten(scenario: Scenario, change: Callable[[str], str]) -> Scenario:
    steps = tuple(_rewritten_step(each, change, change) for each in scenario.steps)
    return replace(scenario, url=scenario.url and change(scenario.url), steps=steps)


def _rewritten_step(
    step: ScenarioStep, change: Callable[[str], str], in_body: Callable[[str], Any]
) -> ScenarioStep:
    """Prose is left as it is, since a model reads it."""

    def of_body(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: of_body(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(of_body, value))
        return in_body(value) if isinstance(value, str) else value

    def of_locator(locator: Locator) -> Locator:
        texts = {key: text for key in _IN_A_LOCATOR if (text := getattr(locator, key))}
        return locator.model_copy(update={key: change(text) for key, text in texts.items()})

    def of_part(part: Part) -> Part:
        if isinstance(part, ApiRequest):
            return replace(
                part,
                url=change(part.url),
                headers={name: change(text) for name, text in part.headers.items()},
                body=of_body(part.body),
                expected={name: change(text) for name, text in part.expected.items()},
            )
        locator = part.locator and of_locator(part.locator)
        if not isinstance(part, Step):
            return replace(part, locator=locator)
        assertion = part.assertion
        if assertion and assertion.kind != "prose":
            assertion = assertion.model_copy(update={"expected": change(assertion.expected)})
        return Step(
            action=part.action,
            target="" if locator else change(part.target),
            value=part.value and (part.value if part.action == "upload" else change(part.value)),
            locator=locator,
            assertion=assertion,
            at=part.at,
            to=part.to and of_locator(part.to),
        )

    return replace(step, parts=tuple(map(of_part, step.parts)))
