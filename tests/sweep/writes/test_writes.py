"""`--safe-to-mutate`: each write is made once, logged, and checked after a reload."""

import asyncio

import pytest

from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.browsing.write_verbs import with_writes
from agent_test.agents.jobs import TESTER, Job
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.config.write_log import LoggedWrite, log_path, log_write, read_writes
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput
from agent_test.model.traffic import Request
from agent_test.policy import off_limits
from agent_test.sweep.writes.writer import open_writer
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT, as_json, page, run_on
from tests.sweep.writes.chandlery import Chandlery

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing")

# The sweep that comes before the writes need only meet each form once.
LEAN = {"limits": PATIENT.model_copy(update={"examples_per_route": 1}), "workers": 1}
STYLES = [False, pytest.param(True, marks=pytest.mark.slow)]


def titles(run):
    return sorted(each["title"].partition('" ')[2] or each["title"] for each in run.findings)


@pytest.mark.parametrize("scripted", STYLES)
async def test_a_correct_app_gives_no_finding_and_keeps_its_own_records(serve, sweep, scripted):
    shop = Chandlery(serve, scripted=scripted)

    run = await sweep(shop.site, safe_to_mutate=True, workers=1)

    assert titles(run) == []
    assert shop.parts == shop.at_first
    acts = [each.rpartition("/")[2] for each in shop.site.writes]
    assert sorted(acts) == ["5", "approve", "delete", "delete", "new", "new", "new", "reject"]
    logged = read_writes(OutputFolder(run.out))
    assert [f"{e.method} {e.url.removeprefix(shop.site.url)}" for e in logged] == shop.site.writes


@pytest.mark.slow
@pytest.mark.parametrize("scripted", [True])  # sandbox/test_runs.py has plain forms
@pytest.mark.usefixtures("without_widget_trials")
async def test_faults_of_writes_are_found(serve, sweep, scripted):
    shop = Chandlery(serve, "field", "label", "all", "neighbour", "empty", scripted=scripted)

    assert titles(await sweep(shop.site, safe_to_mutate=True, **LEAN)) == [
        'accepts an empty "Name *"',
        "changes other records too",
        "deletes the wrong record",
        "does not do as labelled",
        'does not save "Maker"',
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("without_widget_trials")
async def test_a_finished_run_goes_on_to_its_writes_and_they_can_be_proved(serve, tmp_path):
    shop = Chandlery(serve, "twice", "crash", "field")
    await run_on(shop.site.url, tmp_path, **LEAN)
    assert shop.site.writes == []

    run = await run_on(shop.site.url, tmp_path, safe_to_mutate=True, yes=False, **LEAN)
    assert titles(run) == [
        "/parts/:id/reject returned 500",
        "creates more than one record",
        'does not save "Maker"',
    ]
    assert "## Writes" in run.report
    count = len(shop.site.writes)
    await run_on(shop.site.url, tmp_path, safe_to_mutate=True, yes=False, **LEAN)
    assert len(shop.site.writes) == count

    async def state_of(finding, consent=True):
        return (await replay_flow(finding["id"], tmp_path, Config(), safe_to_mutate=consent)).state

    tests = run.out / "monkey-test-reports/tests"
    for each in [*tests.glob("test_accessibility*"), *tests.glob("test_http*")]:
        each.unlink()
    replayed = [each for each in run.findings if "Maker" not in each["title"]]

    async def outcomes(**variables):
        found, said = await asyncio.to_thread(run_generated, tests, **variables)
        assert "Cannot tell" not in said, said
        return list(found.values())

    with pytest.raises(BadInput, match="--safe-to-mutate"):
        await state_of(run.findings[0], consent=False)
    assert (await outcomes(), len(shop.site.writes)) == (["SKIPPED"] * 2, count)
    assert await outcomes(AGENT_TEST_SAFE_TO_MUTATE="1") == ["FAILED"] * 2
    assert [await state_of(each) for each in replayed] == ["present", "present"]
    shop.faults.clear()
    assert await outcomes(AGENT_TEST_SAFE_TO_MUTATE="1") == ["PASSED"] * 2
    assert [await state_of(each) for each in replayed] == ["fixed", "fixed"]


@pytest.mark.slow
@pytest.mark.usefixtures("without_widget_trials")
async def test_a_record_that_is_never_stored_is_found(serve, sweep):
    assert titles(await sweep(Chandlery(serve, "lost").site, safe_to_mutate=True, **LEAN)) == [
        "does not save"
    ]


async def test_a_tester_may_write_but_not_pay_and_each_write_is_logged(serve, tmp_path):
    shop, folder = Chandlery(serve), OutputFolder(tmp_path)
    folder.reports.mkdir()
    job = Job(TESTER, "Test /parts", "page-tester-agent.md", {}, "tester-result.schema.json")
    async with (
        open_engine(Settings(shop.site.url, limits=PATIENT), print) as engine,
        open_writer(engine, folder) as writer,
        open_sessions(engine) as sessions,
    ):
        job = with_writes(job, "/parts", writer, sessions)
        sessions.grant(job.session, tmp_path)
        said = [
            (await sessions.run(job.session, line.split())).text
            for line in (
                *("open /parts/new", "fill [name=name] Oar", "click form>button", "open /account"),
                *("click [action='/bills/7']>button", "click [action='/bills/7/pay']>button"),
            )
        ]

    assert (job.inputs["SAFE_TO_MUTATE"], shop.site.writes) == (True, ["POST /parts/new"]), said
    assert "changed data" in said[2] and "it pays" in said[4] and "it pays" in said[5]
    assert [each.wrote for each in sessions.record(job.session).steps[:3]] == [False, False, True]
    assert [(each.by, each.method) for each in read_writes(folder)] == [("tester", "POST")]


async def test_a_tester_is_not_told_that_a_refused_write_changed_data(serve, tmp_path):
    send = "<button onclick=\"fetch('/api/notes', {method: 'POST'})\">Add</button>"
    site = serve({"/": page(send), "POST /api/notes": as_json({"error": "Too short"}, 422)})
    (folder := OutputFolder(tmp_path)).reports.mkdir()
    job = Job(TESTER, "Test /", "page-tester-agent.md", {}, "tester-result.schema.json")
    async with (
        open_engine(Settings(site.url, limits=PATIENT), print) as engine,
        open_writer(engine, folder) as writer,
        open_sessions(engine) as sessions,
    ):
        job = with_writes(job, "/", writer, sessions)
        sessions.grant(job.session, tmp_path)
        await sessions.run(job.session, ["open", "/"])
        said = (await sessions.run(job.session, ["click", "button"])).text

    assert "did not accept it" in said and "POST /api/notes: 422" in said
    assert "changed data" not in said


def test_a_write_is_logged_after_a_line_that_a_crash_cut_short(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.reports.mkdir()
    written = LoggedWrite(
        at="now", by="sweep", route="/", control="Save", method="POST", url="/parts"
    )
    log_write(folder, written)
    log_path(folder).write_bytes(log_path(folder).read_bytes() + b'{"at": "la')

    log_write(folder, written)

    assert read_writes(folder) == [written, written]


async def test_any_host_may_be_read_by_the_config_but_not_written_to(tmp_path):
    with pytest.raises(BadInput, match="--allow-host"):
        await run_on(
            "https://shop.invalid/", tmp_path, config=Config(env="any"), safe_to_mutate=True
        )


@pytest.mark.parametrize(
    ("line", "body", "refused"),
    [
        ("POST /invoices/7/pay", "", True),
        ("POST /invoices/7/mark-paid", "", False),
        ("POST /api/checkout", "{}", True),
        ("POST /settings", '{"newPassword": "x"}', True),
        ("POST /settings", "title=Harbour&password=", False),
        ("POST /x", '--b\r\nContent-Disposition: form-data; name="password1"\r\n\r\nx\r\n', True),
        ("DELETE /api/me", "", True),
        ("PUT /api/profile", '{"name": "Al", "email": "ada@example.com"}', False),
        ("PUT /api/profile", '{"email": "other@example.com"}', True),
        ("POST /admin/users/1/change", "email=ada%40example.com&is_active=", True),
        ("POST /admin/users/2/change", "email=bo%40example.com", False),
        ("DELETE /api/v1/me", "", True),
        ("PATCH /api/me", '{"role": "viewer"}', True),
        ("PUT /api/user", '{"email": "other@example.com"}', True),
        ("PUT /settings", '{"email": "ada@example.com", "city": "Kiel"}', False),
        ("DELETE /api/accounts/7", "", False),
        ("POST /api/orders", '{"paymentMethodId": "pm_1"}', True),
        ("POST /api/payments/8f3a-11/capture", "", True),
        ("POST /notes", '{"text": "pay the password bill"}', False),
    ],
)
def test_paying_and_the_accounts_access_are_refused_by_the_request_too(line, body, refused):
    method, path = line.split()
    request = Request(method, f"http://localhost{path}", "data", body=body)
    assert bool(off_limits.why_not_request(request, None, "ada@example.com")) is refused
