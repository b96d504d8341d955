"""The flow of `suite` for a `rest-api` target: the rules that `api` tries become pytest files."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from agent_test.agents.jobs import LimitReached
from agent_test.codegen.api_test import check_lines, support_code
from agent_test.codegen.sources import render_template
from agent_test.config.files import now, write_json, write_text
from agent_test.config.output_folder import OutputFolder
from agent_test.model.api import ApiRecord
from agent_test.model.errors import BadInput
from agent_test.model.secrets.masking import MASK
from agent_test.model.text import counted, printable
from agent_test.model.urls import origin_of
from agent_test.rest.accounts import read_token
from agent_test.rest.operations import Operation
from agent_test.rest.progress import Progress
from agent_test.rest.session import ApiSession, User, open_api
from agent_test.rest.trials import Trial
from agent_test.suite.agents.grounding import link_to_documents, read_grounding, requirement_refs
from agent_test.suite.context import SuiteContext
from agent_test.suite.explore.perception import PERCEPTION
from agent_test.suite.options import Subcommand
from agent_test.suite.plan import rules
from agent_test.suite.plan.files import PLAN, earlier_plan, read_plan, write_plan
from agent_test.suite.plan.traceability import write_traceability
from agent_test.suite.records import ApiCheck, PlannedScenario, RequirementLink, SuitePlan
from agent_test.suite.results import ApprovePlan, Proposal, TargetResult, not_approved
from agent_test.suite.runner.run import RunnerOptions, in_thread
from agent_test.suite.runner.stability import stabilise
from agent_test.suite.verdict import judge, validate
from agent_test.suite.writing.manifest import (
    Manifest,
    Spec,
    languages_in,
    read_manifest,
    replace_files,
)
from agent_test.suite.writing.project import QUARANTINE, TESTS, root_of

_FOR_PAGES = ("manual", "route", "diff", "reuse_perception", "safe_to_mutate", "headed")
_NOT_OURS = "its steps are not those of a rule. Write it as a test of your own"
_INI = f"[pytest]\ntestpaths = {TESTS}\nnorecursedirs = {QUARANTINE}\npythonpath = .\n"


async def run_api_target(
    subcommand: Subcommand, suite: SuiteContext, approve: ApprovePlan | None
) -> TargetResult:
    options, target = suite.options, suite.target
    if given := [each for each in _FOR_PAGES if each in options.given()]:
        flag = given[0].replace("_", "-")
        raise BadInput(
            f"--{flag} is for pages, and {target.name} is an API, whose suite only reads."
        )
    if "ts" in (options.languages or ()):
        raise BadInput("The suite of a rest-api target is in Python. Leave out --language.")
    await suite.sign_in()
    spec = target.spec or ""
    spec = spec if re.match("https?://", spec) else str(target.root / spec)
    user = User(suite.settings, read_token("", None))
    with OutputFolder(suite.folder).locked():
        async with open_api({None: user}, suite.project.config, suite.emit, spec) as session:
            if subcommand == "validate":
                return await _validate(suite, session)
            return await _run(subcommand, suite, session, approve)


def _runner_options(suite: SuiteContext, session: ApiSession) -> RunnerOptions:
    env = {"AGENT_TEST_HEADERS": json.dumps(session.client.accounts[None].headers)}
    env |= {"AGENT_TEST_INSECURE": "1"} if suite.settings.network.insecure else {}
    return RunnerOptions(
        suite.settings.url, env, masker=session.client.masker, say=suite.say, is_api=True
    )


async def _validate(suite: SuiteContext, session: ApiSession) -> TargetResult:
    target, success = suite.target, suite.target.success
    verdict, results = await in_thread(
        validate,
        target.name,
        suite.folder,
        _runner_options(suite, session),
        min_scenarios=success.min_scenarios,
        must_pass=success.must_pass,
    )
    return TargetResult(verdict.status, "", verdict, results)


async def _run(
    subcommand: Subcommand, suite: SuiteContext, session: ApiSession, approve: ApprovePlan | None
) -> TargetResult:
    options, target, folder = suite.options, suite.target, suite.folder
    documents, path = read_grounding(target, suite.emit), folder / PLAN
    if options.reuse and not languages_in(folder):
        raise BadInput(f"--reuse: there is no suite in {folder}. Leave it out once.")
    if options.plan or options.reuse:
        plan = read_plan(options.plan or path, target.name)
    else:
        try:
            await session.test(made_up=False)
        except LimitReached as cap:
            suite.say(str(cap))
        record = session.record()
        write_json(folder / PERCEPTION, record.model_dump())
        if subcommand == "explore":
            return TargetResult("explored", f"{record.sentence()} {folder / PERCEPTION}")
        plan = _merged(earlier_plan(folder, target.name), _draft(suite, session, record))
        link_to_documents(plan.scenarios, documents)
    if copy := write_plan(folder, plan):
        suite.say(f"Some of your edits do not fit the new plan. It is kept in {copy}.")
    plan = rules.sorted_by_stage(plan)
    if not plan.scenarios:
        return TargetResult("fail", f"Nothing could be planned. {path} says what was left out.")
    if subcommand == "plan":
        return TargetResult(
            "planned", f"Planned {counted(len(plan.scenarios), 'scenario')}: {path}"
        )
    if not (options.reuse or options.plan or options.yes or target.approval == "auto"):
        proposal = Proposal(plan, path, {}, target.approval == "manual-edit")
        if approve is None or not approve(proposal):
            return not_approved(proposal, was_asked=approve is not None)
        plan = read_plan(path, target.name)
    left_out = {each.id: _NOT_OURS for each in plan.scenarios if not _checks_of(each)}
    root = root_of(folder, "python")
    if not options.reuse:
        _write(suite, session, [each for each in plan.scenarios if each.id not in left_out])
    if options.dry_run:
        size = counted(len(plan.scenarios) - len(left_out), "test")
        return TargetResult("generated", f"Generated {size} in {root}", left_out=left_out)
    gate, runner = suite.project.settings.defaults.stability, _runner_options(suite, session)
    found = await in_thread(
        stabilise, folder, "python", runner, runs=gate.runs, quarantine=gate.quarantine
    )
    verdict = judge(
        target.name,
        {"python": found},
        min_scenarios=target.success.min_scenarios,
        must_pass=target.success.must_pass,
        titles={each.id: each.title for each in plan.scenarios},
    )
    write_traceability(folder, plan, {"python": found}, requirement_refs(documents))
    return TargetResult(
        verdict.status, f"The suite is in {root}", verdict, {"python": found}, left_out
    )


def _draft(suite: SuiteContext, session: ApiSession, record: ApiRecord) -> SuitePlan:
    assert session.tester
    scenarios: list[PlannedScenario] = []
    for operation, progress in session.tester.progress.items():
        trials = sorted(_trials_of(progress, operation), key=lambda each: each.about)
        for about, its in groupby(trials, lambda each: each.about):
            checks = {_sentence(each): each for each in its if "role" not in each.given}
            title, is_smoke = f"{operation.label}: {about}", about in ("it answers", "its schema")
            scenario = PlannedScenario(
                id=rules.id_for(title, [each.id for each in scenarios]),
                title=title,
                stage="smoke" if is_smoke else "core",
                layer="api",
                priority="p0" if is_smoke else "p1",
                traces_to=[RequirementLink(kind="exploration", ref=operation.label)],
                checks=[
                    ApiCheck(says=says, rule=t.rule, given=dict(t.given))
                    for says, t in checks.items()
                ],
            )
            scenario = session.client.masker.record(scenario)
            scenario.checks = [
                each for each in scenario.checks if MASK not in each.model_dump_json()
            ]
            scenario.steps = [each.says for each in scenario.checks]
            scenarios += [scenario] * bool(scenario.checks)
    return SuitePlan(
        target=suite.target.name,
        summary=f"Tests that only read, from the schema and the lists. {record.sentence()}",
        scenarios=rules.within_scope(scenarios, suite.target),
        out_of_scope=[
            f"{name}: {why}" for name, why in (record.not_tested | record.stopped).items()
        ],
        generated_at=now(),
    )


def _trials_of(progress: Progress, operation: Operation) -> Iterator[Trial]:
    """Those that hold, and those that are broken: their tests are red until the fault is fixed."""
    yield from (each for each in progress.judged if each.rule != "fits_schema")
    for call, reply in progress.sound[:1]:
        given: dict[str, Any] = {"address": operation.address(call)}
        if operation.is_graphql:
            yield Trial(operation, "query_runs", "it answers", given | {"body": call.body})
        elif (
            (described := operation.schema_of(reply.status))
            and operation.method == "GET"
            and reply.data is not None
        ):
            given |= {"status": reply.status, "schema": described}
            yield Trial(operation, "fits_schema", "its schema", given)
        else:
            yield Trial(
                operation,
                "answers",
                "it answers",
                given
                | {
                    "method": operation.method,
                    "body": call.body,
                    "gives_pages": operation.gives_pages,
                },
            )


def _sentence(trial: Trial) -> str:
    given = trial.given
    more = [f"{each['name']}={each['value']}" for each in given.get("filters", ())]
    more += [f"{name}={value}" for name, value in given.get("sort", {}).items()]
    more += [f"{given['name']}={given['word']}"] if "word" in given else []
    return printable(
        f"Check {trial.about} at {given['address']}{' with ' * bool(more)}{', '.join(more)}"
    )


def _merged(earlier: SuitePlan | None, new: SuitePlan) -> SuitePlan:
    """A rule comes from the schema and not from a reply, so a newer one records no regression."""
    newer = {(each.id, check.says): check for each in new.scenarios for check in each.checks}
    for scenario in earlier.scenarios if earlier else ():
        scenario.checks = [newer.get((scenario.id, each.says), each) for each in scenario.checks]
    return rules.merge_plans(earlier, new)


def _checks_of(scenario: PlannedScenario) -> list[ApiCheck]:
    """Those whose steps the user has left in the plan; none if they have written others."""
    known = {each.says: each for each in scenario.checks}
    steps = scenario.steps
    return [known[each] for each in steps] if known.keys() >= {*steps} else []


def _write(suite: SuiteContext, session: ApiSession, scenarios: list[PlannedScenario]) -> None:
    root, manifest = root_of(suite.folder, "python"), Manifest()
    support = support_code(origin_of(suite.settings.url), session.headers)
    files = {
        "api.py": render_template("api_suite.py", support=support) + "\n",
        "pytest.ini": _INI,
        "requirements.txt": "pytest>=8\njsonschema-rs>=0.60\n",
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
    }
    for scenario in scenarios:
        name = f"test_{scenario.id.replace('-', '_')}"
        lines = ["import api", "", "", f"# {printable(scenario.title)}", f"def {name}():"]
        for check in _checks_of(scenario):
            body = [f"# {printable(check.says)}", *check_lines(check.rule, check.given, "api")]
            lines += [f"    {each}" for each in body]
        files[f"{TESTS}/{name}.py"] = "\n".join(lines) + "\n"
        manifest.specs[f"{TESTS}/{name}.py"] = Spec(id=scenario.id, title=scenario.title)
    for path in replace_files(root, read_manifest(root), manifest, files).kept:
        suite.say(f"Kept your version of {path}.")
    outer = {".gitignore": f"{PERCEPTION}\n", "conftest.py": 'collect_ignore = ["python"]\n'}
    for name, text in outer.items():
        if not (suite.folder / name).exists():
            write_text(suite.folder / name, text)
