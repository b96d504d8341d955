"""The older dialect of target files, which aidlc-testagent's published example is written in."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from agent_test.config.fields import CountOrZero, Switch
from agent_test.suite.targets.model import Target

# Its keys, each with the one that it means today. The JSON schema accepts them too.
ALIASES = {
    "grounding": "context",
    "manualTests": "manual_tests",
    "successCriteria": "success",
    "minScenarios": "min_scenarios",
    "mustPass": "must_pass",
    "maxHealAttempts": "max_heal_attempts",
    "autoApprove": "auto_approve",
}
PRIVATE_TARGETS = ".targets/private/*.target.y*ml"  # always read: the example lists it nowhere


class TargetInEitherDialect(Target):
    """What a target's file may hold: today's keys, and those of the older dialect."""

    aliases: ClassVar[Mapping[str, str]] = ALIASES

    auto_approve: Switch | None = Field(None, description="Generate without asking about the plan.")
    max_heal_attempts: CountOrZero | None = Field(
        None, description="The same as success.max_heal_attempts, which wins."
    )

    def upgraded(self) -> Target:
        given = {key: getattr(self, key) for key in self.model_fields_set & {*Target.model_fields}}
        if self.auto_approve is not None:
            given["approval"] = "auto" if self.auto_approve else "prompt"
        if self.max_heal_attempts is not None:
            given["success"] = self.success.with_defaults(max_heal_attempts=self.max_heal_attempts)
        return Target(**given)
