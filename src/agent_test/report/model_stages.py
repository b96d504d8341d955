"""What the testers and reviewers did, what they did not do, and what it cost."""

from collections import Counter, defaultdict

from agent_test.model.text import counted
from agent_test.report.coverage import some_of
from agent_test.report.markdown import section, table
from agent_test.report.summary import ModelStage, RunSummary

_WORDS = {"due": "still to do", "failed": "failed", "skipped": "skipped"}


def sentences(summary: RunSummary) -> list[str]:
    stages = summary.model_stages
    if not stages:
        return []
    if _had_no_model(stages):
        return ["No model took part: the tester and review stages were skipped."]
    done = Counter(each.stage for each in stages if each.progress == "done")
    routes = counted(len(summary.results), "route")
    said = [f"Testers covered {done['tester']} of {routes}, and reviewers {done['review']}."]
    if failed := sum(each.progress == "failed" for each in stages):
        said.append(f"{counted(failed, 'stage')} failed.")
    if summary.cost_usd:
        said.append(f"The model cost ${summary.cost_usd:.2f}.")
    return said


def left_undone(summary: RunSummary, heading: str) -> str:
    if _had_no_model(summary.model_stages):
        return ""
    routes: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for each in summary.model_stages:
        if each.progress != "done":
            reason = each.reason or ("no model" if each.progress == "skipped" else "")
            routes[each.stage, _WORDS[each.progress], reason].append(each.route)
    rows = [(stage, some_of(on), state, why) for (stage, state, why), on in sorted(routes.items())]
    return section(heading, table(("Stage", "Routes", "State", "Reason"), rows))


def _had_no_model(stages: list[ModelStage]) -> bool:
    return all(each.progress == "skipped" and not each.reason for each in stages)
