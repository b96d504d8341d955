"""What a generator has done since its last `start`: the steps, and the assertions that held."""

from dataclasses import dataclass

from agent_test.agents.browsing import actions, read_verbs
from agent_test.agents.browsing.record import RecordedStep, SessionRecord
from agent_test.agents.browsing.replies import BadArguments, CommandRefused, Reply, ReplyBuilder
from agent_test.agents.browsing.session import Session
from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE
from agent_test.browser.locators.choose import with_verified_query
from agent_test.model.matchers import COUNT, STATES, collapse_spaces, find_text
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.steps import Locator, Step, expect, rebased
from agent_test.model.traffic import JudgedRequest
from agent_test.suite.fingerprints import ControlFingerprint, fingerprint_of_step
from agent_test.suite.records import Recording
from agent_test.suite.writing.guard import traffic_in


@dataclass(frozen=True)
class _Performed:
    recorded: RecordedStep
    route: str
    fingerprint: ControlFingerprint | None
    observation: Observation


class AgentRecorder:
    """Implements the verbs `start` and `expect`, and notes each step of the agent's browser."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}  # since the job began: each assertion, and why it failed
        self._performed: list[_Performed] | None = None
        self._text_before: str | None = None  # of the page, before the last action

    def reset(self, _: SessionRecord) -> None:
        """Each attempt at the job starts afresh."""
        self.failures, self._performed, self._text_before = {}, None, None

    @property
    def has_started(self) -> bool:
        return bool(self._performed)

    @property
    def stopped(self) -> JudgedRequest | None:
        """The first request that the firewall stopped since `start`."""
        steps = (each.recorded for each in self._performed or [])
        return next((e for s in steps for e in (s.unsent if s.lacks_content else s.stopped)), None)

    def recording(self) -> Recording:
        observations = [each.observation for each in self._performed or []]
        # A test waits for its elements by itself.
        performed = [each for each in self._performed or [] if each.recorded.step.action != "wait"]
        return Recording(
            steps=[rebased(each.recorded.step, "") for each in performed],
            routes=[each.route for each in performed],
            writes=any(each.recorded.wrote for each in performed),
            sightings=[each.fingerprint for each in performed],
            sent=traffic_in(observations, observations[0].after.url) if observations else None,
        )

    def on_step(self, session: Session, observation: Observation, recorded: RecordedStep) -> None:
        if self._performed is not None:
            page = observation.after if recorded.step.action == "navigate" else observation.before
            self._performed.append(
                _Performed(
                    recorded,
                    session.site.patterns.pattern(page.url),
                    fingerprint_of_step(observation),
                    observation,
                )
            )
        if recorded.step.action == "navigate":
            self._text_before = None

    async def prepare(self, session: Session, step: Step) -> Step:
        _refuse_secrets(step, session)
        self._text_before = collapse_spaces((await session.probe("body")).text)
        return await with_verified_query(session.tab, step)

    async def start(self, session: Session, words: list[str]) -> Reply:
        if len(words) != 1:
            raise BadArguments
        self._performed = None
        await session.close()  # a test begins with no storage but the sign-in
        await session.open()
        self._performed = []
        try:
            return await actions.open_page(session, words)
        finally:
            self._performed = self._performed or None

    async def expect(self, session: Session, words: list[str]) -> Reply:
        if not self.has_started:
            raise CommandRefused("Nothing is being recorded. Begin with `start URL`.")
        await read_verbs.errors(session, [])  # takes in what has happened since the last step
        await session.scan()
        step = await _assertion(session, words)
        _refuse_secrets(step, session)
        if stop := self.stopped:
            raise CommandRefused(
                "A request was stopped, so this cannot be a test. `start` again without the "
                "step that sent it, or submit the outcome needs-write.",
                [f"{stop.method} {stop.url}"],
            )
        observation = await session.tab.perform(step)
        mask, draft = session.site.masker.text, ReplyBuilder(session.site.masker)
        evidence = (
            observation.checked.evidence if observation.checked else "the page did not answer"
        )
        if not (observation.checked and observation.checked.holds):
            self.failures[mask(step.describe())] = mask(evidence)[:300]
            draft.quote_some("That does not hold, and was not recorded:", [evidence], 1, 600)
            return draft.build(ok=False)
        self.failures.pop(mask(step.describe()), None)
        session.record_step(observation, await with_verified_query(session.tab, step))
        draft.quote_some("That holds, and is recorded:", [evidence], 1, 600)
        if self._held_before(step):
            draft.add("It held before your last action too, so it does not show its effect.")
        return draft.build()

    def _held_before(self, step: Step) -> bool:
        assertion = step.assertion
        if step.locator or not assertion or self._text_before is None:
            return False
        was_there = find_text(collapse_spaces(assertion.expected), self._text_before) is not None
        return assertion.kind == ("text" if was_there else "no-text")


async def _assertion(session: Session, words: list[str]) -> Step:
    match words:
        case ["no-errors"]:
            return expect("no-errors")
        case [("text" | "no-text" | "url" | "title") as kind, text] if text.strip("/* ") or (
            kind == "url" and text == "/"
        ):
            return expect(kind, text)
        case [("text" | "no-text") as kind, target, text] if text.strip():
            return expect(kind, text, await _locator(session, target))
        case [("visible" | "hidden") as kind, target]:
            return expect(kind, "", await _locator(session, target))
        case ["value", target, value]:
            return expect("value", value, await _locator(session, target))
        case ["state", target, state] if state in STATES:
            return expect("state", state, await _locator(session, target))
        case ["count", target, *amount] if COUNT.fullmatch(count := " ".join(amount)):
            if count == "at least 0":
                raise CommandRefused("That can never fail.")
            return expect("count", count, await _locator(session, target))
    raise BadArguments


async def _locator(session: Session, word: str) -> Locator:
    if word.startswith("role="):
        role, _, name = word.removeprefix("role=").partition(":")
        if not (role.isascii() and role.isalpha()):
            raise BadArguments
        return Locator(role=role.lower(), name=name.strip())
    target = session.find(word)
    if isinstance(target, Control):
        return target.locator()
    if target is None:
        raise CommandRefused("That control has gone. To expect that, name it as role=ROLE:NAME.")
    await session.probe(target)  # refuses what is not CSS
    return Locator(selector=target)


def _refuse_secrets(step: Step, session: Session) -> None:
    text = step.assertion.expected if step.assertion else step.value or ""
    if PASSWORD_REFERENCE in text or session.site.masker.text(text) != text:
        raise CommandRefused("A test may hold no secret. It starts signed in.")
    if "${" in text:  # a generated test would read its environment for it
        raise CommandRefused("A value in a test cannot hold `${`.")
