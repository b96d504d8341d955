"""A small version of benchmarks/healing: the real command and the real runner, on one page."""

import pytest

from tests.command import Command
from tests.site_kit import page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("lean_commands")]

CONFIG = "defaults: {timeout_ms: 4000, stability: {runs: 1}}\n"
DIALOGS = "".join(
    f"<dialog id={name} aria-label='{title}'><h2>{title}</h2><p>{text}</p></dialog>"
    for name, title, text in [
        ("hours", "Opening hours", "From nine until five"),
        ("tides", "Tide table", "High water at noon"),
        ("berths", "Free berths", "Along the north pier"),
    ]
)
BUTTONS = {
    "hours": "<p><button class=a onclick=hours.showModal()>Hours</button></p>",
    "tides": "<div><button class=b onclick=tides.showModal()>Tides</button></div>",
    "berths": "<section><button class=c onclick=berths.showModal()>Berths</button></section>",
}


def home(**changed):
    return page("".join((BUTTONS | changed).values()) + DIALOGS)


def test_a_rename_heals_a_regression_stays_red_and_an_edited_file_is_kept(serve, tmp_path):
    site, command = serve({"/": home()}), Command(tmp_path)
    (tmp_path / "testagent.config.yaml").write_text(CONFIG)
    (tmp_path / "port.target.yaml").write_text(f"name: port\nurl: {site.url}\n")
    folder = tmp_path / "generated/port"

    def run(*flags):
        return command.finish("suite", "run", "port", "--no-model", "--language", "python", *flags)

    def files():
        return {each.name: each.read_text() for each in (folder / "python").glob("*/*.py")}

    code, said = run("--yes", "--dry-run")
    assert code == 0, said
    before = files()
    (berths,) = (folder / "python/tests").glob("*berths*.py")
    # This test of the user's no longer goes through the page object.
    theirs = before[berths.name].replace(
        "home_page.berths_button", 'page.get_by_role("button", name="Berths")'
    )
    assert theirs != before[berths.name]
    berths.write_text(theirs)
    site.routes["/"] = home(
        hours=BUTTONS["hours"].replace("Hours", "When we open"),
        tides=BUTTONS["tides"].replace("tides.", "hours.").replace("Tides", "Tide times"),
        berths=BUTTONS["berths"].replace("Berths", "Moorings"),
    )

    code, said = run("--reuse")

    assert code == 1, said
    expected = before["home_page.py"].replace('name="Hours"', 'name="When we open"')
    assert files() == before | {"home_page.py": expected, berths.name: theirs}
    assert '+        self.hours_button = page.get_by_role("button", name="When we open"' in said
    assert "When we open" in (folder / "plan.json").read_text()
    bugs, _, rest = (folder / ".healing/report.md").read_text().partition("## Not healed")
    assert "Tide times" in bugs
    assert "another dialog" in bugs
    assert "which you have changed" in rest.partition("## Healed")[0]
    assert site.writes == []
