"""What the testers and reviewers did, what they did not do, and what it cost."""

from collections import Counter, defaultdict

from agent_test.model.text import counted
from agent_test.report.coverage import some_of
from agent_test.report.markdown import section, table
from agent_test.report.summary import AgentWork, RunSummary

_WORDS = {"due": "still to do", "failed": "failed", "skipped": "skipped"}


def sentences(summary: RunSummary) -> list[str]:
    """For the top of a report."""
    work = summary.agent_work
    if not work:
        return []
    if _had_no_model(work):
        return ["No model took part: the tester and review phases were skipped."]
    done = Counter(each.phase for each in work if each.progress == "done")
    routes = counted(len(summary.results), "route")
    lines = [f"Testers covered {done['tester']} of {routes}, and reviewers {done['review']}."]
    if failed := sum(each.progress == "failed" for each in work):
        lines.append(f"{counted(failed, 'phase')} failed.")
    if summary.cost_usd:
        lines.append(f"The model cost ${summary.cost_usd:.2f}.")
    return lines


def not_done(summary: RunSummary, heading: str) -> str:
    """A Markdown table of the work that failed, was skipped or is still to do."""
    if _had_no_model(summary.agent_work):
        return ""
    routes: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for each in summary.agent_work:
        if each.progress != "done":
            reason = each.reason or ("no model" if each.progress == "skipped" else "")
            routes[each.phase, _WORDS[each.progress], reason].append(each.route)
    rows = [(phase, some_of(on), state, why) for (phase, state, why), on in sorted(routes.items())]
    return section(heading, table(("Phase", "Routes", "State", "Reason"), rows))


def _had_no_model(work: list[AgentWork]) -> bool:
    return all(each.progress == "skipped" and not each.reason for each in work)
