"""Scenarios in real Chromium, from their files to their evidence."""

import itertools
import json
from xml.etree import ElementTree

import pytest
from PIL import Image

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.options import ScenarioOptions
from agent_test.scenarios.run import run_scenarios
from tests.command import Command
from tests.plugin.scripted import PASSWORD, USERNAME, shop
from tests.site_kit import PATIENT, Reply, page, redirect

slow = pytest.mark.slow
NOTES = page(
    "<form method=post action=/notes><input name=note aria-label=Note><button>Add</button></form>"
)
ADD = (
    "steps:\n- {action: fill, label: Note, value: Hi}\n- {action: click, role: button, name: Add}\n"
)


@pytest.fixture
def play(tmp_path):
    """`play(site, name=text)` writes the files, runs them, and gives each one's results.json."""

    async def play(site, flags=None, *, ask=None, by_person=True, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.yaml").write_text(text)
        paths = [str(tmp_path / f"{name}.yaml") for name in files]
        play.evidence = evidence = EvidenceFolder.create(tmp_path)
        options = ScenarioOptions(paths, site.url, tmp_path, run=evidence.root.name, **flags or {})
        context = Context(Config(limits=PATIENT), print, ask, by_person=by_person)
        play.report = (await run_scenarios(options, context)).report
        return {n: json.loads((evidence.root / n / "results.json").read_bytes()) for n in files}

    return play


def failure(results):
    [step] = [step for step in results["steps"] if step["status"] == "failed"]
    return step["error_type"], step["error"]


async def test_a_scenario_signs_in_and_out_and_its_evidence_holds_no_secret(
    serve, play, monkeypatch
):
    home = page(
        f"<p>Your key is {PASSWORD}</p>"
        "<form method=post action=/logout><button>Sign out</button></form>"
    )
    routes = {"/": lambda got: home if got.cookies.get("sid") else redirect("/login")}
    site = serve({**shop(gated=True), **routes, "POST /logout": redirect("/login", "sid=")})
    monkeypatch.setenv("SECRET", PASSWORD)
    text = f"""
    url: http://localhost:3000/login
    steps:
    - {{action: fill, label: Email, value: {USERNAME}}}
    - {{action: fill, selector: "[type=password]", value: "${{SECRET}}"}}
    - {{action: press, key: Enter, wait_for: p}}
    - {{name: See the key!, action: assert, text: Your key, assertion: It looks tidy}}
    - {{action: click, role: button, name: Sign out}}
    - {{name: Wrong, action: assert, selector: h1, text: "<b>Bye</b>", timeout: 1ms}}
    - {{action: screenshot}}
    """

    results = (await play(site, login=text))["login"]

    statuses = [step["status"] for step in results["steps"]]
    assert statuses == [*["passed"] * 3, "not_judged", "passed", "failed", "skipped"]
    assert (results["status"], results["attempts"], results["pass_rate"]) == ("failed", 1, 0)
    assert failure(results)[0] == "assertion"
    assert site.writes == ["POST /login", "POST /logout"]
    root = play.evidence.root
    names = {path.name for path in (root / "login").iterdir()}
    assert names == {"results.json", "step-4-see-the-key.png", "step-6-wrong_FAILED.png"}
    assert not [path for path in root.rglob("*.*") if b"Tr0ub4dor" in path.read_bytes()]
    painted = Image.open(root / "login/step-4-see-the-key.png").convert("RGB").getcolors(10**6)
    assert {colour: count for count, colour in painted}[85, 85, 85] > 5000
    assert json.loads(play.evidence.summary.read_bytes())["failed"] == 1
    assert "<b>Bye</b>" in ElementTree.parse(play.evidence.junit).find(".//failure").text
    assert "| 4 | See the key! | not judged |" in play.report
    assert "<b>" not in play.report.replace("\\<", "")


@slow
async def test_only_a_hand_written_or_allowed_scenario_writes(serve, play):
    site = serve({"/": NOTES, "POST /notes": redirect("/")})
    files = {"reads": f"mode: read\n{ADD}", "writes": f"mode: write\n{ADD}"}

    results = await play(site, **files)
    assert [each["status"] for each in results.values()] == ["not_run", "not_run"]
    assert "POST" in results["reads"]["error"]
    assert "--safe-to-mutate" in results["writes"]["error"]
    assert not site.writes

    # The second scenario times out after its write, which a retry would repeat.
    late = ADD + "- {action: wait, selector: aside, timeout: 1ms}"
    results = await play(site, {"safe_to_mutate": True}, **files, own=late)
    assert [each["status"] for each in results.values()] == ["not_run", "validated", "failed"]
    assert (results["own"]["attempts"], site.writes) == (1, ["POST /notes"] * 2)


@slow
async def test_away_from_a_terminal_a_file_with_no_mode_reads_and_signs_in_but_no_more(serve, play):
    clear = page(
        "<form method=post action=/notes onsubmit='return confirm(`Sure?`)'>"
        "<button>Delete all</button></form>"
    )
    routes = {"/notes": NOTES, "/clear": clear, "POST /notes": redirect("/notes")}
    site = serve({**shop(gated=True), **routes})
    files = {
        "adds": f"url: /notes\n{ADD}",
        "clears": "url: /clear\nsteps: [{action: click, role: button, name: Delete all}]",
        "enters": f"url: /login\nsteps: [{{action: fill, label: Email, value: {USERNAME}}},"
        f" {{action: fill, selector: '[type=password]', value: '{PASSWORD}'}},"
        " {action: press, key: Enter}, {action: navigate, url: /orders},"
        " {action: assert, text: 'Total: 16'}]",
    }
    results = await play(site, by_person=False, **files)
    assert [each["status"] for each in results.values()] == ["not_run", "not_run", "validated"]
    assert "Add `mode: write`" in results["clears"]["error"]
    assert site.writes == ["POST /login"]

    def agree(writes, _token):
        assert site.writes == ["POST /login"] and '- click button "Add"' in writes
        return "write"

    assert (await play(site, ask=agree, by_person=False, adds=files["adds"]))["adds"][
        "status"
    ] == "validated"
    assert site.writes == ["POST /login", "POST /notes"]


async def test_text_is_seen_in_frames_unless_they_are_hidden(serve, play):
    frames = "<main><iframe src=/outer></iframe></main><iframe hidden srcdoc=Unseen></iframe>"
    inner = "<iframe sandbox srcdoc='<p>Payment failed'></iframe>"
    site = serve({"/": page(frames), "/outer": page(inner)})
    text = """steps:
    - {action: assert, text: Payment failed, no_text: Unseen}
    - {action: assert, selector: main, text: Payment failed}
    - {action: assert, selector: h1, no_text: Payment failed}
    - {action: assert, no_text: Payment failed, timeout: 1ms}
    """
    steps = (await play(site, framed=text))["framed"]["steps"]
    assert [step["status"] for step in steps] == [*["passed"] * 3, "failed"]


@slow
async def test_timeouts_are_retried_and_runs_give_the_rate(serve, play):
    loads = {"slow": itertools.count(), "odd": itertools.count()}
    site = serve(
        {
            "/": page(""),
            "/slow": lambda _: page("<aside>Here</aside>" if next(loads["slow"]) else ""),
            "/odd": lambda _: page("Wrong" if next(loads["odd"]) == 1 else "Right"),
            "/down": Reply(status=503),
        }
    )
    results = await play(
        site,
        {"runs": 2},
        first="steps: [{action: navigate, url: /}, {action: click, selector: 'p[['}]",
        slow="steps: [{action: navigate, url: /slow},"
        " {action: wait, selector: aside, timeout: 1ms}]",
        odd="pass_rate_threshold: 60%\nsteps: [{action: navigate, url: /odd},"
        " {action: assert, text: Right, timeout: 1ms}]",
        gone="steps: [{action: navigate, url: /gone}]",
        down="steps: [{action: navigate, url: /down}]",
    )
    keys = ("status", "pass_rate", "attempts")
    assert {name: tuple(each[key] for key in keys) for name, each in results.items()} == {
        "first": ("failed", 0, 2),
        "slow": ("validated", 1, 3),
        "odd": ("warning", 0.5, 2),
        "gone": ("failed", 0, 2),
        "down": ("not_run", 0, 1),
    }
    kinds = [failure(results[name])[0] for name in ("first", "odd", "down")]
    assert kinds == ["agent_error", "assertion", "infrastructure"]
    assert results["slow"]["history"][0]["error_type"] == "timeout"
    assert list(play.evidence.root.glob("slow/run-1-attempt-1/step-2-*_FAILED.png"))


@slow
async def test_a_changed_colour_fails_the_tokens_and_the_baseline(serve, play, tmp_path):
    def card(colour, clock):
        style = f"color: {colour}; padding: 16px; background: white"
        return page(
            f"<div id=card style='{style}'>Rope<time style='display: block'>{clock}</time></div>"
        )

    site = serve({"/": card("rgb(0, 0, 255)", "noon")})
    (tmp_path / "t.css").write_text(":root { --ink: #00f; --paper: #fff; --gap: 1rem }")
    step = "steps: [{{action: assert, selector: '#card', timeout: 1ms, {}}}]".format
    files = {
        "named": step("tokens: {file: t.css, expect: {color: --ink, padding: gap}}"),
        "any": step("tokens: t.css"),
        "looks": step("visual: {name: card, mask: time}"),
    }
    first = await play(site, **files)
    assert [each["status"] for each in first.values()] == ["validated", "validated", "warning"]
    site.routes["/"] = card("blue", "midnight")
    assert (await play(site, looks=files["looks"]))["looks"]["status"] == "validated"

    site.routes["/"] = card("green", "noon")
    changed = await play(site, **files)

    assert "rgb(0, 128, 0), but --ink is rgb(0, 0, 255)" in failure(changed["named"])[1]
    assert "color of div#card and 1 more is rgb(0, 128, 0)" in failure(changed["any"])[1]
    diff = Image.open(play.evidence.root / "looks" / changed["looks"]["steps"][0]["files"][0])
    red = {colour: count for count, colour in diff.getcolors(10**6)}[224, 0, 0]
    assert failure(changed["looks"])[1].startswith(f"{red} pixels")
    again = await play(site, {"update_baselines": True, "runs": 2}, looks=files["looks"])
    assert (again["looks"]["pass_rate"], again["looks"]["status"]) == (0.5, "warning")


@slow
def test_the_command_signs_in_and_its_exit_code_tells(serve, tmp_path):
    site, command = serve(shop(gated=True)), Command(tmp_path)
    sign_in = {"AGENT_TEST_USERNAME": USERNAME, "AGENT_TEST_PASSWORD": PASSWORD}
    for name, total in (("right", 16), ("wrong", 15)):
        (tmp_path / f"{name}.yml").write_text(
            f"story_id: {name}\nsteps: [{{action: navigate, url: /orders}},"
            f" {{action: assert, text: 'Total: {total}', timeout: 1ms}}]"
        )

    def run(*words):
        return command.finish("scenario", ".", f"URL={site.url}", "--no-model", *words, **sign_in)

    code, said = run()
    assert (code, "right: validated" in said, "wrong: failed" in said) == (1, True, True)
    (tmp_path / "vague.yml").write_text("story_id: v\nsteps: [{action: assert, assertion: Tidy}]")
    code, said = run("STORY=v")
    assert (code, "100%" in said, "1 not judged" in said) == (3, False, True)
    site.stop()
    code, said = run("STORY=right")
    assert (code, "does not answer" in said, "wrong" in said) == (3, True, False)
    (tmp_path / "bad.yml").write_text("step: []")
    assert run() == (2, 'bad.yml, line 1: unknown key "step". Did you mean "steps"?\n')
