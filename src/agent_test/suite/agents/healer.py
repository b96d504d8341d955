"""The healer's job. It has no browser, and its answer can only be a control, a wait or neither."""

from collections.abc import Mapping
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.model.secrets.masking import Masker
from agent_test.suite.healing.repairs import RepairCase, RepairChoice

HEALER = "suite-healer"
_MAX_CANDIDATES = 120


class HealerJob:
    """Asks a model to choose the repair of one failing step."""

    def __init__(self, case: RepairCase, masker: Masker) -> None:
        mask = masker.text
        self._case, self._masker = case, masker
        self._candidates = case.candidates[:_MAX_CANDIDATES]
        self.pick: RepairChoice | None = None
        self.job = Job(
            agent=HEALER,
            title=f"Repair: {mask(case.title)}",
            template="suite-healer.md",
            inputs={
                "TITLE": mask(case.title),
                "STEPS": [mask(step.describe()) for step in case.steps],
                "FAILED": case.failed + 1,
                "ERROR": mask(case.error),
                "URL": mask(case.url),
                "CANDIDATES": [mask(each.describe())[:160] for each in self._candidates],
                "TRIED": list(map(mask, case.tried)),
                "PICTURE": str(case.picture or ""),
            },
            brief={"The text of the page": list(map(mask, case.page))},
            schema="suite-repair-result.schema.json",
            pictures=(case.picture,) if case.picture else (),
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        answer, number, seconds = result["answer"], result.get("control"), result.get("seconds")
        if (answer == "control") != (number is not None):
            raise ResultRejected("Give `control` if the answer is control, and only then.")
        if (answer == "wait") != (seconds is not None):
            raise ResultRejected("Give `seconds` if the answer is wait, and only then.")
        if number is not None and number > len(self._candidates):
            raise ResultRejected(
                f"There is no control {number}: the list has {len(self._candidates)}."
            )
        index = None if number is None else int(number) - 1
        pick = RepairChoice(index, seconds, self._masker.text(result["reason"]))
        if answer != "regression" and (objection := self._case.check(pick)):
            raise ResultRejected(f"That repair cannot be taken: {self._masker.text(objection)}")
        self.pick = pick

    def give_up(self, reason: str) -> None:
        """The test stays red."""
