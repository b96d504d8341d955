"""What a stored trace cannot show: downloads, very long lists, and the sweep's own trials."""

from itertools import chain

import pytest

from agent_test.engine.player import Player
from agent_test.model.steps import Step, navigate
from agent_test.sweep.widgets.trials import trials_for
from tests.checks.fixture_pages import steps_from, symptoms_in
from tests.checks.widgets.broken_contracts import boats
from tests.checks.widgets.look_alikes import FLEET, table
from tests.site_kit import PATIENT, Reply, page


async def test_an_export_is_read_however_it_comes_and_only_if_it_is_small(serve, visit):
    text = "Boat,State\nOsprey,Open\n"
    attached = {"Content-Disposition": "attachment; filename=boats.csv"}
    links = "<a href=/file>File</a> <a href=/tab target=_blank>Tab</a> <a href=/huge>Huge</a>"
    site = serve(
        {
            "/": page(links.replace("</a>", " CSV</a>") + "<a href=/tab>Here CSV</a>" + FLEET),
            "/file": Reply(text, type="text/csv", headers=attached),
            "/tab": Reply(text, type="text/plain"),
            "/huge": Reply(text * 100_000, type="text/csv", headers=attached),
        }
    )
    tab = await visit(site, limits=PATIENT.model_copy(update={"download_megabytes": 2}))
    trace = await Player(tab).play(steps_from(site.url, ["File", "Tab", "Huge", "Here"], tab))
    assert [each.download for each in trace.observations[1:]] == [text, text, None, text]
    found = [each.url for each in symptoms_in(trace, widgets_only=True) if not each.lead]
    assert found == [site.url + path for path in ("/file", "/tab", "/tab")]


async def test_a_long_table_is_read_only_in_part(serve, visit):
    site = serve({"/": page(table("Ref Boat", [(n, "Tern") for n in range(5000)]))})
    (listing,) = (await visit(site)).snapshot.contents.lists
    assert (listing.size, len(listing.rows), listing.rows[1]) == (5000, 150, ["1", "Tern"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("markup", "paged"), [("table", True), ("grid", False), ("divs", True), ("cards", False)]
)
async def test_the_trials_find_nothing_on_a_correct_page(serve, visit, markup, paged):
    site = serve({"/": boats(markup, paged=paged)})
    tab = await visit(site)

    def steps_of(trial):
        yield navigate(site.url)
        yield from (each for each in trial(lambda: tab.snapshot) if isinstance(each, Step))

    trials = list(trials_for(tab.snapshot, []))
    assert trials
    for trial in trials:
        trace = await Player(tab).play(steps_of(trial))
        assert (trace.obstacle, symptoms_in(trace, widgets_only=True)) == (None, [])


@pytest.mark.slow
@pytest.mark.parametrize("breaks_ties", [True, False])
async def test_pages_must_join_after_a_sort_by_equal_values(serve, visit, breaks_ties):
    def orders(call):
        number, order = int(call.query.get("page", 1)), call.query.get("sort", "")
        step = 1 if breaks_ties or number == 1 or not order else 5
        rows = [(f"Order {at * step % 24}", ("open", "paid")[at % 2]) for at in range(24)]
        rows.sort(key=lambda row: row[1] if order else "")
        cells = "".join(f"<tr><td>{a}<td>{b}" for a, b in rows[6 * number - 6 : 6 * number])
        onward = f"<a href='?sort={order}&page={number + 1}'>Next</a>" * (number < 4)
        head = "<thead><tr><th>Name<th><a href='?sort=state'>State</a>"
        return page(f"<table>{head}<tbody>{cells}</table><p>Page {number} of 4 {onward}")

    site = serve({"/": orders})
    tab = await visit(site)
    trial = trials_for(tab.snapshot, [])[-2]
    trace = await Player(tab).play(chain([navigate(site.url)], trial(lambda: tab.snapshot)))
    found = {each.title for each in symptoms_in(trace, widgets_only=True) if not each.lead}
    assert found == (set() if breaks_ties else {'"Next" shows rows again that were shown before'})
