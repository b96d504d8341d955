"""The job in which a reviewer reads the changes beside the git diff."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.config.git import commit_of, git, repository_of
from agent_test.config.output_folder import OutputFolder
from agent_test.model.changes import Change
from agent_test.model.secrets.masking import Masker

AGENT = "change-reviewer"
CHANGES_IN_A_JOB = 8

_MAX_DIFF = 200_000  # characters
_WITH_PICTURES = ("look", "layout", "picture")
# Files of secrets are never shown, and those that a tool writes would only take room.
_LEFT_OUT = (".env*", "*.pem", "*.key", "*secret*", "*credential*", "*.lock", "*-lock.*", "*.min.*")


def git_diff(ref: str | None, masker: Masker) -> str | None:
    """From the ref to the files as they are. None if there is no such commit here."""
    root = repository_of(Path.cwd()) if ref else None
    if not (ref and root and (commit := commit_of(ref, root))):
        return None
    left_out = (f":(exclude,glob,icase)**/{each}" for each in _LEFT_OUT)
    diff = git(
        root, "diff", "--no-ext-diff", "--no-textconv", "--no-color", commit, "--", *left_out
    )
    return None if diff is None else masker.text(diff[:_MAX_DIFF])


class ChangeReview:
    """Asks which of a few changes look unintended. `save` is called once they hold the answers."""

    def __init__(
        self,
        changes: Sequence[Change],
        diff: Path | None,
        folder: OutputFolder,
        masker: Masker,
        save: Callable[[], None],
    ) -> None:
        self._changes, self._masker, self._save = {e.id: e for e in changes}, masker, save
        shown = (each for each in changes if each.aspect in _WITH_PICTURES)
        names = (name for each in shown for name in (each.before_picture, each.after_picture))
        pictures = tuple(path for path in map(folder.inside, names) if path and path.is_file())
        self.job = Job(
            agent=AGENT,
            title="Review the changes",
            template="change-reviewer.md",
            inputs={"DIFF": str(diff or ""), "PICTURES": list(map(str, pictures))},
            schema="change-result.schema.json",
            brief={each.id: _lines_about(each) for each in changes},
            pictures=pictures,
            readable=(diff,) if diff else (),
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        given = {each["id"]: each for each in result["changes"]}
        if given.keys() != self._changes.keys():
            raise ResultRejected(f"changes: give one for each of {', '.join(self._changes)}.")
        for key, change in self._changes.items():
            change.intent = given[key]["intent"]
            change.reason = self._masker.text(given[key]["reason"])
        self._save()

    def give_up(self, reason: str) -> None:
        for change in self._changes.values():
            change.intent, change.reason = "unsure", f"The reviewer gave no answer ({reason})."
        self._save()


def _lines_about(change: Change) -> list[str]:
    return [
        change.title,
        f"Before: {change.before}",
        f"After: {change.after}",
        f"On: {', '.join(change.routes)}",
        f"Steps: {'; '.join(each.describe() for each in change.steps)}",
        *(f"With it: {each}" for each in change.with_it),
    ]
