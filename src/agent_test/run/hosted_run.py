"""The flow of `next`: a run, and the reply that tells the host how it ended."""

from dataclasses import asdict, replace

from agent_test.command.base import Context
from agent_test.command.questions import AnswerNeeded, Choice, Question
from agent_test.hosts.calls import Reply
from agent_test.report.summary import RunSummary
from agent_test.run import allow_rules
from agent_test.run.options import NextOptions
from agent_test.run.pipeline import RoleRun, run_roles
from agent_test.run.questions import Questions, how_to_sign_in

_MAX_FINDINGS = 10


async def run_for_host(options: NextOptions, context: Context[Questions]) -> Reply:
    """Raises AnswerNeeded, BadInput or Blocked."""
    needs_sign_in = False

    def note_sign_in_form() -> None:
        """It gives no credentials, since a password must never pass through a chat."""
        nonlocal needs_sign_in
        needs_sign_in = True

    context = replace(context, ask_credentials=note_sign_in_form)
    (done,) = await run_roles(options, context, by_hand=options.sign_in_by_hand)
    if done.summary.ending == "blocked" and needs_sign_in:
        raise AnswerNeeded(how_to_sign_in(done.summary.base_url))
    reply = summary_reply(done.summary) | _offer_reply(done)
    if report := done.of_all_roles:
        reply["message"] += f" {report.sentence()} All roles: {report.folder / 'REPORT.md'}"
    return reply


def _offer_reply(done: RoleRun) -> Reply:
    if not (offers := done.offers):
        return {}
    choices = tuple(Choice(each.describe(), f"--allow-read {each.key}") for each in offers)
    return {"offer": asdict(Question("allow", allow_rules.introduction(offers), choices))}


def summary_reply(summary: RunSummary) -> Reply:
    sentences = (summary.reason, summary.too_little, *summary.sentences())
    has_no_result = summary.too_little and not summary.findings
    return {
        "status": "blocked" if summary.ending == "blocked" or has_no_result else "done",
        "interrupted": summary.ending == "interrupted",
        "partial": summary.ending != "done",
        "message": " ".join(filter(None, sentences)),
        "coverage": summary.coverage.figures(),
        "report": str(summary.report),
        "findings": [
            finding.model_dump(include={"id", "severity", "route", "title"})
            for finding in summary.findings[:_MAX_FINDINGS]
        ],
    }
