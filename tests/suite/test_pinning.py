"""The locators that are chosen on a live page."""

from agent_test.codegen.dialects import Dialect
from tests.suite import harbour


async def test_controls_are_found_by_what_they_mean_and_never_by_position(serve, visit):
    site = serve(harbour.routes())
    steps = await harbour.tour(await visit(site, "/enter"), site)
    chains = {
        ".".join(Dialect("python").chain(step.locator.query.hops))
        for step in steps
        if step.locator and step.action != "assert"
    }

    def button(name):
        return f'get_by_role("button", name="{name}", exact=True)'

    def having(text):
        return f'filter(has=page.get_by_text("{text}", exact=True))'

    assert chains >= {
        f'get_by_role("row").{having("Ship 1")}.{button("View")}',
        f'get_by_role("row").{having("Ship 3")}',
        f'locator("div.card").{having("East")}.{button("Pick")}',
        f'get_by_role("dialog").{button("Close")}',
        f"""frame_locator('iframe[title="Chart"]').{button("Zoom")}""",
        r'get_by_role("button", name=re.compile(r"^\s*Inbox\s*\([\d.,]+\)\s*$"))',
        'locator("button.icon-gear")',
        'get_by_text("Notes", exact=True)',
    }
    assert not [each for each in chains if "nth" in each or "first" in each]
