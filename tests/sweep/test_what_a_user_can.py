"""The sweep does all that a user can with views, files and selects, and nothing that none can."""

from tests.checks.fixture_pages import HEAD, FixturePage, open_recorder
from tests.planted import bare
from tests.site_kit import Reply

VIEWS = {"1": "Name", "2": "Name", "3": "Name", "4": "Name", "5": "Berth"}
TITLES = ("Mine", "Moored", "Sold", "Laid up", "In detail")


def boats(call) -> str:
    view = call.query.get("view", "")
    rows = "".join(f"<tr><td>{name}<td>{name} Ltd" for name in ("Gull", "Tern", "Skua"))
    saved = " ".join(f"<a href='/?view={n}'>{t}</a>" for n, t in zip(VIEWS, TITLES, strict=True))
    return bare(
        f"""<h1>Boats</h1><table><thead><tr><th>{VIEWS.get(view, "Name")}<th>Owner<tbody>{rows}
        </table><p>{saved}</p><p><a href='/boats.pdf{view and "?view="}{view}'>PDF</a></p>"""
    )


def pdf(call) -> Reply:
    if call.query.get("view") == "5":
        return Reply("No berth", status=500)
    return Reply("%PDF-1.4", type="application/octet-stream")


async def test_a_file_is_asked_for_in_each_view_of_its_list(serve, sweep):
    run = await sweep(serve({"/": boats, "/boats.pdf": pdf}))
    assert [kind for kind, _ in run.found] == ["http-5xx"]


async def test_links_to_one_missing_anchor_are_one_minor_finding(serve, sweep):
    text = "<p>Mooring is in the <a href=#rules>Rules</a>.<h2>So are <a href=#rules>Fees</a>.</h2>"
    run = await sweep(serve({"/": bare(f"<h1>Harbour</h1>{text}")}))
    found = [(each["kind"], each["severity"], len(each["also"])) for each in run.findings]
    assert found == [("dead-control", "minor", 1)]


FILTERS = """
<h1>Boats</h1><p id=out>No filter</p>
<select id=add aria-label="Add filter"><option value=""></option><option>Berth<option>Owner</select>
<select id=state aria-label=State><option>Moored<option>Sold</select>
<script>
add.onchange = () => {
  if (add.selectedOptions[0].disabled) throw new TypeError('disabled');
  out.textContent += add.value;
  add.selectedOptions[0].disabled = true;
};
let was = state.value;
state.onchange = () => {
  if (!state.value || state.value == was) throw new TypeError('no change');
  out.textContent = was = state.value;
};
</script>"""


async def test_a_select_takes_only_what_a_user_can_choose():
    steps = ("Add filter=Berth", "Add filter=Owner", "Add filter=Berth", "State=", "State=Moored")
    page = FixturePage("selects", {"correct": (HEAD + FILTERS,)}, (*steps, "State=Sold"))
    async with open_recorder() as recorder:
        _, *seen = (await recorder.record(page, "correct")).observations
    assert [bool(each.obstacle) for each in seen] == [False, False, True, True, False, False]
    assert [each.complaints for each in seen] == [[]] * 6
    assert "Sold" in seen[-1].after.text and "No filter" not in seen[-1].after.text
