"""A confirmed write passes once, from its own control, and nothing else does."""

import pytest

from agent_test.agents.jobs import JobFailed
from agent_test.browser_test.command import BrowserTestCommand
from agent_test.command.questions import AnswerNeeded
from agent_test.model.errors import BadInput, Blocked
from tests.browser_test.stock import ADD, ADD_COMMANDS, ADDING, NAME, Stock, check, writing
from tests.site_kit import Socket, page, redirect

slow = pytest.mark.slow
DELETING = writing(
    {"control": "Delete", "row": "Hook", "confirm": True}, check("no-text", "Hook", 2)
)
LOOK = ("snapshot", "errors", "get url")


async def test_a_write_is_made_once_whatever_is_tried_before_and_after(agents, serve):
    stock = Stock(serve)
    first = [
        *("open /", "check 2", f"write 1 {ADD}", "check 1", "write 1 #drop-Rope"),
        *(f"fill {NAME} Oar", f"click {ADD}", f"write 1 {ADD}", f"write 1 {ADD}"),
        JobFailed("its agent fell silent"),
    ]
    again = ["open /", f"fill {NAME} Oar", f"write 1 {ADD}", "press Enter"]

    cut = await agents.run(stock.url, ADDING, first, [*again, Blocked("The API is away.")])
    ending = await agents.resume([*again, "open /", "check 2"])

    assert stock.site.writes == ["POST /items"]
    assert "has not been made" in agents.said("check 2")[0]
    assert "not the control" in agents.said("write 1 #drop-Rope")[0]
    early, made, *repeats = agents.said(f"write 1 {ADD}")
    assert ("Make it first" in early, "is made" in made) == (True, True)
    assert ["never made twice" in each for each in repeats] == [True] * 3
    assert "DONE EARLIER" in agents.assignments[-1].prompt
    wrote = f'WROTE: case 1 — "Add" — POST {stock.url}/items → 303'
    assert (cut.cut_short, wrote in cut.report) == ("The API is away.", True)
    assert (ending.verdicts, wrote in ending.report) == (("PASS",), True)


async def test_a_yes_holds_only_for_the_plan_that_was_shown(agents, serve):
    stock, ask = Stock(serve), BrowserTestCommand().host_questions()
    with pytest.raises(AnswerNeeded) as asked:
        await agents.run(stock.url, ADDING, ask=ask, safe_to_mutate=False)
    question = asked.value.question
    assert 'Case 1: on /, click "Add": add the item "Oar"' in question.text
    token = question.options[0].flags.split()[1]

    test = agents.folder.load()
    test.plan.cases[0].writes[0].control, test.answer = "Delete", "write"
    agents.folder.save(test)
    with pytest.raises(BadInput, match="not the token"):
        await agents.resume(confirm_writes=token)
    with pytest.raises(AnswerNeeded, match="Delete"):
        await agents.resume(ask=ask)
    ending = await agents.resume(cancel=True)
    assert (ending.report, len(agents.assignments), stock.site.writes) == (None, 1, [])


@slow
async def test_a_native_confirm_is_accepted_for_the_confirmed_row_only(agents, serve):
    stock = Stock(serve)
    wrong = ["open /", "click #drop-Hook", "open /", "write 1 #drop-Rope"]
    right = ["write 1 #drop-Hook", "write 1 #drop-Anchor", "check 1"]
    ending = await agents.run(stock.url, DELETING, wrong + right)
    assert (stock.site.writes, ending.verdicts) == (["DELETE /items/Hook"], ("PASS",))


@slow
async def test_a_dialog_is_answered_as_part_of_the_write(agents, serve):
    stock = Stock(
        serve,
        "<dialog id=d aria-label='Delete it?'><button id=no onclick=d.close()>Cancel</button>"
        "<button id=yes onclick=drop(window.item)>Yes</button></dialog>",
        "ask = (item) => { window.item = item; d.showModal() }",
    )
    script = ["open /", "write 1 #drop-Hook", "write 1 #no", "write 1 #yes", "check 1"]
    ending = await agents.run(stock.url, DELETING, script)
    assert "asks for a confirmation" in agents.said("write 1 #drop-Hook")[0]
    assert (stock.site.writes, ending.verdicts) == (["DELETE /items/Hook"], ("PASS",))


@slow
async def test_the_dialog_of_another_row_cannot_be_answered(agents, serve):
    stock = Stock(
        serve,
        "<dialog id=d><button id=yes onclick=drop(window.item)>Yes</button></dialog>",
        "ask = (item) => { window.item = item; d.showModal() }",
    )
    script = ["open /", "write 1 #drop-Hook", "open /", "click #drop-Rope", "write 1 #yes"]
    await agents.run(stock.url, DELETING, script)
    assert "never made twice" in agents.said("write 1 #yes")[0]
    assert not stock.site.writes


@slow
async def test_a_confirmation_may_be_a_page_of_its_own(agents, serve):
    stock = Stock(serve, "<a id=drop href=/items/7/delete/>Remove all</a>")
    stock.site.routes["GET /items/7/delete/"] = page(
        "<form method=post><button id=yes>Yes, I am sure</button></form>"
    )
    stock.site.routes["POST /items/7/delete/"] = redirect("/")
    case = writing({"control": "Remove all", "confirm": True}, check("url", "/", 2))
    script = ["open /", "write 1 #drop", "write 1 #yes", "check 1", "errors"]
    ending = await agents.run(stock.url, case, script)
    assert (stock.site.writes, ending.verdicts) == (["POST /items/7/delete/"], ("PASS",))


@slow
async def test_enter_in_a_field_can_be_the_write_but_only_on_its_page(agents, serve):
    stock = Stock(serve)
    stock.site.routes["/copy"] = stock.listing
    case = writing({"control": "Name", "action": "enter"}, check("text", "Oar", 2))
    send = [f"fill {NAME} Oar", f"write 1 {NAME}"]
    ending = await agents.run(
        stock.url, case, ["open /copy", *send, "open /", send[1], *send, "check 1"]
    )
    elsewhere, unfinished, _ = agents.said(f"write 1 {NAME}")
    assert ("not the page" in elsewhere, "required fields are empty" in unfinished) == (True, True)
    assert (stock.site.writes, ending.verdicts) == (["POST /items"], ("PASS",))


@slow
async def test_a_control_with_no_label_is_confirmed_by_its_selector(agents, serve):
    stock = Stock(serve, "<button class=bin onclick=\"drop('Hook')\" style=padding:9px></button>")
    case = writing({"control": "button.bin"}, check("no-text", "Hook", 2))
    await agents.run(
        stock.url, case, ["open /", f"write 1 {ADD}", "write 1 .bin", "check 1", *LOOK]
    )
    assert stock.site.writes == ["DELETE /items/Hook"]


@slow
async def test_what_else_a_page_sends_is_stopped_or_reported(agents, serve):
    post = "const post = (to) => fetch(to, {method: 'POST'}).catch(() => {});"
    stock = Stock(
        serve,
        "<button id=save>Save</button>",
        f"{post} post('/api/presence'); const socket = new WebSocket('ws://' + location.host + "
        "'/live'); save.onclick = async () => { socket.send('{\"type\": \"save\"}');"
        "for (const to of ['/api/presence', '/logout', '/api/save']) await post(to);"
        "location = '/saved' }",
    )
    stock.site.routes["/live"] = Socket()
    stock.site.routes["/saved"] = page("<p>Saved.", f"{post} post('/api/stamp')")
    case = writing({"control": "Save"}, check("text", "Saved", 2))
    script = ["open /", "write 1 #save", "open /saved", "check 1", "errors"]
    ending = await agents.run(stock.url, case, script)
    assert sorted(stock.site.writes) == ["POST /api/save", "POST /api/stamp", "WS /live"]
    changed, wrote = ending.report.split("\n\n")[1:3]
    assert changed.startswith(f"**DATA CHANGED: case 1 — POST {stock.url}/api/stamp → 200")
    assert ("/api/save → 200" in wrote, "/live save" in wrote, "stamp" in wrote) == (1, 1, 0)


@slow
async def test_with_no_one_to_ask_a_case_ends_before_its_write(agents, serve):
    stock = Stock(serve)
    ending = await agents.run(stock.url, ADDING, [*ADD_COMMANDS, *LOOK], safe_to_mutate=False)
    assert "no such verb" in agents.said(f"write 1 {ADD}")[0]
    assert [each.job.agent for each in agents.assignments[1:]] == ["browser-tester"]
    assert "INCOMPLETE (write not confirmed): case 1" in ending.report
    assert not stock.site.writes
