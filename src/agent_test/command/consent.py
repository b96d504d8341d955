"""Whether a plan's writes may be made. Only the user's answer or flag says so, never an agent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NoReturn

from agent_test.browser_test.agents.progress import BrowserTestProgress
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.questions import Choice, Question, Unanswered
from agent_test.model.text import printable

Answer = Literal["write", "read-only", "cancel"]
# Given each write, and the token that stands for the plan.
Ask = Callable[[Sequence[str], str], Answer]

WRITE_LABEL, READ_ONLY_LABEL, CANCEL_LABEL = "Run with these writes", "Run read-only", "Cancel"


@dataclass(frozen=True)
class Consent:
    token: str | None = None
    safe_to_mutate: bool = False
    refusal: Literal["read-only", "cancel"] | None = None
    ask: Ask | None = None  # None: there is no one to ask

    def check_token(self, book: BrowserTestProgress) -> None:
        plan = book.test.plan
        if self.token and (plan is None or self.token != book.folder.token_for(plan)):
            raise BadInput(
                "--confirm-writes: that is not the token of this run's plan. Leave the flag out "
                "to see the writes and their token."
            )

    def decide(
        self, book: BrowserTestProgress, check_host: Callable[[], None], emit: Listener
    ) -> None:
        test, plan = book.test, book.test.plan
        assert plan is not None
        if self.refusal and test.answer != "cancel":
            test.answer = self.refusal
        # A yes holds only for the plan that it was given to.
        if test.answer is None or (test.answer == "write" and not book.folder.has_consent(plan)):
            writes = [printable(line) for line in plan.describe_writes()]
            test.answer = self._answer(writes, book.folder.token_for(plan), check_host, emit)
            if test.answer == "write":
                book.folder.note_consent(plan)
        book.save()

    def _answer(
        self, writes: Sequence[str], token: str, check_host: Callable[[], None], emit: Listener
    ) -> Answer:
        if not writes:
            return "read-only"
        try:
            check_host()
        except BadInput as refusal:
            emit(Notice(f"The run is read-only: {refusal}"))
            return "read-only"
        if self.token == token or self.safe_to_mutate:
            return "write"
        if self.ask:
            return self.ask(writes, token)
        emit(Notice("No one confirmed the plan's writes, so the run is read-only."))
        return "read-only"


def ask_the_host(writes: Sequence[str], token: str) -> NoReturn:
    options = (
        Choice(WRITE_LABEL, f"--confirm-writes {token}", "Each is made once."),
        Choice(READ_ONLY_LABEL, "--read-only", "Each case ends before its first write."),
        Choice(CANCEL_LABEL, "--cancel", "Nothing is run."),
    )
    text = "\n".join(["This test would change data in the app:", *writes])
    raise Unanswered(Question("writes", text, options))
