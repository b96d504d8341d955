"""A small shop with a flag and a wizard, and a stand-in for the person at the two windows."""

from pathlib import Path

from playwright.async_api import expect

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.events import Notice
from agent_test.suite.manual.run import explore_by_hand
from tests.site_kit import PATIENT, as_json, page

TOKEN = "tok-7f3a9c1e55d04b2a"
PASSWORD = "Correct-Horse-91"
PATIENCE = 60_000

HOME = page(
    """<label><input type=checkbox id=flag> Try new things</label>
    <a href=/wizard>Wizard</a> <a href=/notes>Notes</a>""",
    "flag.onchange = () => localStorage.labs = flag.checked",
)
WIZARD = page(
    """<section id=one><label>Voucher <input id=voucher></label>
    <label>Size <select><option>Small<option>Medium</select></label>
    <button id=next>Next</button></section><section id=two></section>""",
    """next.onclick = () => {
      if (voucher.value !== 'SESAME' || !localStorage.labs) return
      one.hidden = true
      two.innerHTML = '<h2>Extras</h2><button id=wrap>Gift wrap</button> <a href=/labs>Labs</a>'
      wrap.onclick = () => missing.wrap()
    }""",
)
LABS = page(
    "<p>Things to come.",
    """if (localStorage.labs) document.querySelector('main').innerHTML +=
      '<button onclick="fetch(`/api/forecast`).then((r) => r.text())">Forecast</button>'""",
)
NOTES = page(
    """<label>Note <input id=note></label> <label>Password <input type=password id=word></label>
    <input type=hidden name=csrf value=hidden-value-123>
    <button id=save>Save</button> <button id=bin>Delete all</button><p id=said>""",
    """fetch('/api/notes')
    save.onclick = () => fetch('/api/notes', {method: 'POST',
      headers: {'X-Auth-Token': 'abc-123456789'},
      body: JSON.stringify({note: note.value, proof: word.value})})
      .then(() => said.textContent = 'Saved: ' + note.value, () => {})
    bin.onclick = () => fetch('/api/tidy').catch(() => {})""",
)
SHOP = {
    "/": HOME,
    "/wizard": WIZARD,
    "/labs": LABS,
    "/notes": NOTES,
    "/api/notes": as_json({"session": {"accessToken": TOKEN}, "echo": f"for {TOKEN}"}),
    "/api/tidy": as_json({}),
    "/api/forecast": as_json({}, 500),
}


class Person:
    """Acts in the app's window and the toolbar's, as a user would."""

    def __init__(self, app, bar):
        self.app, self.bar = app, bar

    async def sees(self, selector, text):
        await expect(self.bar.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    async def presses(self, name):
        await self.bar.get_by_role("button", name=name, exact=True).click()

    async def checkpoint(self, name):
        await self.bar.get_by_label("Checkpoint name").fill(name)
        await self.presses("Save checkpoint")
        await self.sees("#message", f"checkpoint {name}")

    async def records(self, name):
        await self.bar.get_by_label("Use case name").fill(name)
        await self.presses("Record")
        await self.sees("#recording", name)

    async def expects(self, text):
        await self.bar.get_by_label("Expected text").fill(text)
        await self.presses("Expect text")

    async def stops(self, name):
        await self.presses("Stop and save")
        await self.sees("#use-cases", name)

    async def types(self, label, text):
        await self.app.get_by_label(label).click()
        await self.app.keyboard.type(text)

    async def clicks(self, name, role="button"):
        await self.app.get_by_role(role, name=name).click()


async def explore(url: str, folder: Path, acts, **settings) -> list[str]:
    """Gives what the terminal would have shown."""
    said: list[str] = []

    def listen(event):
        if isinstance(event, Notice):
            said.append(event.text)

    async def person(window, toolbar):
        window.page.set_default_timeout(PATIENCE)
        toolbar.page.set_default_timeout(PATIENCE)
        await acts(Person(window.page, toolbar.page))

    async with open_engine(Settings(url, limits=PATIENT, **settings), listen) as engine:
        await explore_by_hand(engine, "shop", folder, listen, person=person)
    return said
