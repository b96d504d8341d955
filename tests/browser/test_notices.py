"""Cookie notices and first-run tours are got out of the way, with no write."""

from agent_test.model.steps import Step, navigate
from tests.site_kit import page, use

VEIL = "position:fixed;inset:0;background:#0008;z-index:9"
COOKIES = "<p>We use cookies to improve your experience.</p>"
SAYS = "const say = (word) => fetch('/said?q=' + word), gone = () => window.notice.remove();"


def covered(notice: str, script: str = "") -> str:
    return page(f"<button onclick=\"say('chart')\">Chart</button>{notice}", SAYS + script)


def answer(label: str, does: str = "gone()") -> str:
    return f"<button onclick=\"say('{label.split()[0].lower()}'); {does}\">{label}</button>"


def veil(inside: str) -> str:
    return f"<div id=notice style='{VEIL}'><div style=background:white>{inside}</div></div>"


IN_SHADOW = f"""const root = notice.attachShadow({{mode: 'closed'}});
  root.innerHTML = `<div style='{VEIL}'>{COOKIES}{answer("Only necessary")}</div>`;"""
POSTS = "fetch('/api/consent', {method: 'POST'}).then(gone)"
NEXT = "step.textContent = ++step.textContent; if (step.textContent > 3) gone()"
NOTICES = {
    "/choice": (covered(veil(COOKIES + answer("Accept all") + answer("Reject all"))), ["reject"]),
    "/bar": (
        covered(
            "<section id=notice style='position:fixed;bottom:0'>Diese Website verwendet Cookies."
            f"{answer('Akzeptieren')}{answer('Ablehnen')}</section>"
        ),
        ["ablehnen"],
    ),
    "/shadow": (covered("<div id=notice></div>", IN_SHADOW), ["only"]),
    "/framed": (
        covered(f"<iframe id=notice src=/frame style='{VEIL};width:100%;height:100%'></iframe>"),
        ["decline"],
    ),
    "/posting": (covered(veil(COOKIES + answer("Decline", POSTS))), ["decline"]),
    "/native": (
        covered(
            f"<dialog id=notice>{COOKIES}<form method=post><button>Accept</button></form></dialog>",
            "notice.showModal()",
        ),
        [],
    ),
    "/tour": (covered(veil("<h2>Your board</h2>" + answer("Next") + answer("Skip"))), ["skip"]),
    "/endless": (
        covered(veil("<h2>Welcome! Tip <b id=step>1</b></h2>" + answer("Next", NEXT))),
        ["next"] * 3,
    ),
}


def said(site) -> list[str]:
    words = [call.query["q"] for call in site.got("/said")]
    site.calls[:] = [call for call in site.calls if call.method != "GET"]
    return words


async def test_each_is_declined_at_every_load_and_nothing_is_written(serve, visit):
    frame = page(
        COOKIES + answer("Agree") + answer("Decline", "frameElement.remove()"),
        "const say = (word) => parent.fetch('/said?q=' + word)",
    )
    pages = {path: html for path, (html, _) in NOTICES.items()}
    site = serve({**pages, "/": page(""), "/frame": frame, "/said": ""})
    tab = await visit(site)
    for path in (*NOTICES, "/choice"):
        loaded = await tab.perform(navigate(site.url + path))
        assert [control.name for control in loaded.after.controls] == ["Chart"], path
        assert (loaded.complaints, [stop for stop in loaded.stops if stop.matters]) == ([], [])
        await use(tab, "Chart")
        assert said(site) == [*NOTICES[path][1], "chart"], path
    assert site.writes == []
    assert tab.dismissed[0].name == "Reject all"


async def test_a_late_one_is_dismissed_but_not_a_dialog_that_was_asked_for(serve, visit):
    def opens(label: str, inside: str) -> str:
        return f"<button onclick='show(this)'>{label}</button><template>{veil(inside)}</template>"

    body = (
        opens("Cookie settings", COOKIES + answer("Reject all"))
        + opens("New order", "<h2>Welcome: step 1 of 3</h2>" + answer("Next") + answer("Skip"))
        + opens("Restock", "<p>Order 12 more chocolate cookies?</p>" + answer("Decline"))
    )
    script = """const show = (button) => document.body.append(
        button.nextElementSibling.content.cloneNode(true));
      const poll = setInterval(async () => { if (!window.due) return;
        clearInterval(poll); show(document.querySelectorAll('button')[1]); window.due(); }, 20)"""
    site = serve({"/": covered(body, script), "/said": ""})
    tab = await visit(site)
    await tab._window.page.evaluate("new Promise((shown) => { window.due = shown })")
    assert (await use(tab, "Chart")).missed is None
    assert said(site) == ["reject", "chart"]
    for opener, inside in (("Cookie settings", "Reject all"), ("New order", "Skip")):
        await use(tab, opener)
        await tab.perform(Step(action="wait"))
        assert said(site) == []
        await use(tab, inside)
        said(site)
    assert [each.name for each in (await use(tab, "Restock")).after.controls] == ["Decline"]
