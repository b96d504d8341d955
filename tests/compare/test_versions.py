"""`--against` and `--record`, with a real browser on two versions of one app."""

import lzma
import re
import shlex
import sqlite3
import subprocess
import sys

import pytest
from PIL import Image

from agent_test.browser.network.connection import free_port
from agent_test.command.agent_sources import HostAgents
from agent_test.command.base import Context
from agent_test.compare import playing
from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.shards import Shard
from agent_test.run.options import RunOptions
from agent_test.run.pipeline import run_roles
from tests.command import Command
from tests.compare.shop import shop
from tests.site_kit import PATIENT, page, run_on

pytestmark = pytest.mark.usefixtures("without_axe", "without_minimizing", "without_widget_trials")

SLIPS = ("total", "filter", "no forecast", "order", "shape", "footer", "colour", "no help", "news")


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changes_of(run):
    return [(each["aspect"], each["route"]) for each in run.findings_json["changes"]]


async def test_two_copies_of_one_version_give_no_change(serve, sweep, without_pictures):
    run = await sweep(serve(shop()), against=serve(shop()).url, fail_on_change=True)

    assert run.findings_json["changes"] == []
    assert run.findings_json["against"]["views"] > 8
    assert [(each["kind"], each["new"]) for each in run.findings] == [("js-error", False)]
    assert run.exit_code == 0


@pytest.mark.slow
async def test_each_slip_is_one_change_and_the_worst_come_first(serve, sweep, tmp_path):
    base, head = serve(shop()), serve(shop(*SLIPS, "share", "hint"))

    run = await sweep(head, against=base.url)

    changes = {each["title"]: each for each in run.findings_json["changes"]}
    assert [each["aspect"] for each in changes.values()][:3] == ["route-gone", "number", "rows"]
    total = changes['The text reads "Total due: $62", and no longer "Total due: $152"']
    assert (total["before"], total["after"]) == ("Total due: $152", "Total due: $62")
    rows = changes["The list has other rows: 2 rows new"]
    assert [each["target"] for each in rows["steps"]] == [
        f"{head.url}/orders",
        'button "Only open"',
    ]
    assert len(changes['The text "Prices include tax" is new']["routes"]) >= 3
    assert {
        "The route /help is gone",
        "The route /news is new",
        'The control "Forecast" is gone',
        "The rows are in another order",
        "The reply to GET /api/orders has another shape",
        'The text reads "Nothing found", and no longer "No match"',
    } < changes.keys()
    assert [each["aspect"] for each in changes.values()].count("look") == 1
    assert len(changes) <= 13, list(changes)
    for name in ("before_picture", "after_picture"):
        colours = Image.open(run.out / total[name]).convert("RGB").getcolors(1 << 20)
        assert (255, 0, 80) in [colour for _, colour in colours]

    ages = {each["steps"][-1]["target"]: each["new"] for each in run.findings}
    assert ages == {'button "Audit"': False, 'button "Share"': True}
    assert (run.exit_code, base.writes, head.writes) == (1, [], [])
    reports = run.out / "monkey-test-reports"
    assert "<del>152</del>" in (reports / "report.html").read_text()
    assert f"agent-test accept {total['id']}" in (reports / "comment.md").read_text()


async def test_a_finding_that_only_the_base_has_is_fixed(serve, sweep, without_pictures):
    run = await sweep(serve(shop()), against=serve(shop("print")).url, route=["/"])

    assert ["missing" in each["title"] for each in run.findings_json["baseline"]["fixed"]] == [True]
    assert run.exit_code == 0


async def test_other_data_is_one_line(serve, sweep, without_pictures):
    orders = [("Fender", 12, "open"), ("Grapnel", 31, "paid"), ("Hawser", 5, "paid")]
    head = serve(shop("no forecast", orders=orders, people=["Di Prince", "Ed Moses"]))

    run = await sweep(head, against=serve(shop()).url)

    assert changes_of(run) == [("data", "/orders"), ("control-gone", "/orders")]
    assert "different data" in run.summary.sentences()[-1]


@pytest.mark.slow
async def test_records_with_other_ids_are_other_data(serve, sweep, without_pictures):
    def version(*keys):
        links = "".join(f"<p><a href=/notes/{each}>Note</a>" for each in keys)
        notes = {f"/notes/{each}": page(f"<p>Note {each}<p><a href=/>All</a>") for each in keys}
        return serve({"/": page(links), **notes})

    run = await sweep(version(71, 72), against=version(11, 12).url, workers=1)

    assert changes_of(run)[0] == ("data", "/notes/:id")
    assert "route-new" not in dict(changes_of(run))


@pytest.mark.slow
async def test_a_change_fails_only_on_request_and_until_it_is_accepted(
    serve, sweep, tmp_path, without_pictures
):
    def version(total):
        body = f"<p>Total due: ${total}<details><summary>Hours</summary>Nine to five</details>"
        return serve({"/": page(body)})

    head, flags = version(62), {"against": version(152).url, "route": ["/"]}

    run = await sweep(head, **flags)
    strict = await sweep(head, **flags, yes=False, fail_on_change=True)
    [change] = run.findings_json["changes"]
    code, said = Command(tmp_path).finish("accept", change["id"][:10], "--out", "out")
    again = await run_on(version(62).url, tmp_path / "next", **flags, fail_on_change=True)

    assert (run.exit_code, strict.exit_code, code, again.exit_code) == (0, 1, 0, 0), said
    assert [each["id"] for each in again.findings_json["accepted_changes"]] == [change["id"]]
    assert change["id"] in (tmp_path / "testagent.accepted.yaml").read_text()
    code, said = Command(tmp_path).finish("accept", "change-0000", "--out", "out")
    assert (code, change["title"] in said) == (2, True)


@pytest.mark.slow
async def test_a_recording_stands_in_for_a_base_that_is_gone(serve, tmp_path, without_pictures):
    base = serve(shop("print"))
    await run_on(base.url, tmp_path / "main", record=True)
    base.stop()

    head = serve(shop("total", "filter", "no help", "news"))
    run = await run_on(head.url, tmp_path / "head", against="main")

    expected = [("route-gone", "/help"), ("number", "/"), ("rows", "/orders")]
    assert changes_of(run)[:3] == expected
    assert ("route-new", "/news") in changes_of(run)
    assert not [
        each
        for each in run.findings_json["changes"]
        if re.search("Visit|Lucky|Server|Request", each["title"])
    ]
    assert (run.out / run.findings_json["changes"][1]["before_picture"]).is_file()
    assert [each["new"] for each in run.findings] == [False]
    assert len(run.findings_json["baseline"]["fixed"]) == 1


@pytest.mark.slow
async def test_shards_are_merged_into_one_list(serve, tmp_path, without_pictures):
    base, head = serve(shop()), serve(shop("total", "footer", "order"))
    for index in (1, 2):
        await run_on(head.url, tmp_path / f"s{index}", against=base.url, shard=Shard(index, 2))

    command = Command(tmp_path)
    code, said = command.finish("merge", "s1", "s2", "--out", "all", "--fail-on-change")

    changes = command.read("all/monkey-test-reports/findings.json")["changes"]
    assert ([each["aspect"] for each in changes], code) == (["number", "order", "text-new"], 1), (
        said
    )
    assert len(changes[2]["routes"]) == 4
    assert all((tmp_path / "all" / each["after_picture"]).is_file() for each in changes)


@pytest.mark.slow
async def test_a_comparison_that_is_cut_short_goes_on(serve, sweep, monkeypatch, without_pictures):
    base, head, played = serve(shop()), serve(shop("total", "filter")), []
    play = playing.FirstPlay.__call__

    async def until_the_second(self, due, way, *tabs):
        played.append((due.route, str(way)))
        await play(self, due, way, *tabs)
        if len(played) == 2:
            self._head.site.ends_at = 1

    monkeypatch.setattr(playing.FirstPlay, "__call__", until_the_second)

    first = await sweep(head, against=base.url)
    assert (first.exit_code, first.findings_json["against"]["routes_left"] > 0) == (3, True)
    run = await sweep(head, yes=False)

    assert changes_of(run) == [("number", "/"), ("rows", "/orders")]
    assert len(played) == len(set(played))


APP = """
import http.server, sqlite3, sys
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        [(total,)] = sqlite3.connect("shop.db").execute("select sum(price) from orders")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write((PAGE % (total + 0)).encode())
PAGE = "<html lang=en><title>Shop</title><h1>Shop</h1><p>Due: %d<details><summary>Hours</summary>9"
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Page).serve_forever()
"""


class Reviewer:
    command = None

    def __init__(self):
        self.diffs = []

    async def perform(self, assignment):
        job = assignment.job
        if job.agent != "change-reviewer":
            assignment.submit({"summary": "Fine.", "findings": []})
            return
        self.diffs += [each.read_text() for each in job.readable]
        ids = re.findall(r"^(change-\w+):", assignment.prompt, re.MULTILINE)
        answers = [{"id": each, "intent": "unintended", "reason": "app.py adds 5"} for each in ids]
        assignment.submit({"changes": answers})


@pytest.mark.slow
async def test_a_git_ref_is_started_aside_and_a_reviewer_gets_the_diff(tmp_path):
    def git(*words):
        names = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *names, *words], check=True, capture_output=True).stdout

    (tmp_path / "app.py").write_text(APP)
    (tmp_path / ".env.test").write_text("KEY=old")
    (tmp_path / ".gitignore").write_text("*.db\nout/\n")
    with sqlite3.connect(tmp_path / "shop.db") as database:
        database.executescript("create table orders(price); insert into orders values (30), (12)")
    for words in (["init"], ["add", "app.py", ".gitignore", ".env.test"], ["commit", "-m", "One"]):
        git(*words)
    (tmp_path / "app.py").write_text(APP.replace("total + 0", "total + 5"))
    (tmp_path / ".env.test").write_text("KEY=new")
    status, port, reviewer = git("status", "--short"), free_port(), Reviewer()
    start = shlex.join([sys.executable, "app.py", str(port)])
    options = RunOptions.of(
        url=f"http://127.0.0.1:{port}/", out=tmp_path / "out", yes=True, start=start, against="HEAD"
    )
    context = Context(Config(limits=PATIENT), print, agents=HostAgents(reviewer))

    [done] = await run_roles(options.with_values(testers="gaps"), context)

    [change] = done.summary.changes.open
    assert (change.before, change.after, change.intent) == ("Due: 42", "Due: 47", "unintended")
    assert ["total + 5" in each and "KEY" not in each for each in reviewer.diffs] == [True]
    assert "reviewer: unintended" in (tmp_path / "out/monkey-test-reports/comment.md").read_text()
    assert (git("status", "--short"), len(git("worktree", "list").splitlines())) == (status, 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"against": "nowhere"}, "no folder, and no commit"),
        ({"against": "."}, "holds no recording"),
        ({"against": "http://127.0.0.1:9/"}, "names the app under test"),
        ({"against": "https://shop.example.com"}, "--allow-host"),
        ({"fail_on_change": True}, "Add --against"),
    ],
)
async def test_a_base_that_cannot_be_had_is_refused_before_the_sweep(flags, message, tmp_path):
    with pytest.raises(BadInput, match=message):
        await run_on("http://127.0.0.1:9/", tmp_path / "out", **flags)


async def test_secrets_are_in_no_change_and_no_recording(serve, sweep, without_pictures):
    def version(key):
        fields = f"<input aria-label=Key name=api_key value={key}>"
        fields += f"<input autocomplete=cc-csc value={key}>"
        return serve({"/": page(f"{fields}<p>Token: sk_live_{key * 2}<p>Made by {len(key)} hands")})

    run = await sweep(version("quietharbour"), against=version("stormyinlet").url, record=True)

    assert [each["after"] for each in run.findings_json["changes"]] == ["Made by 12 hands"]
    files = [each for each in run.out.rglob("*") if each.is_file()]
    texts = [
        lzma.decompress(e.read_bytes()) if e.suffix == ".xz" else e.read_bytes() for e in files
    ]
    assert any(each.suffix == ".xz" for each in files)
    assert not [each for each in texts if b"quietharbour" in each or b"stormyinlet" in each]
