"""A distinct fault hides behind each kind of control, and the walk has to find just those."""

import pytest

from tests.planted import bare, last_steps, links, planted
from tests.site_kit import as_json, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

PLAIN = bare(
    """
    <div id=tile>Open the summary</div>
    <p><svg id=gear class=hand width=20 height=20><path d="M0 0h20v20z"/></svg></p>
    <details><summary>Shipping</summary><button onclick="boom('accordion')">Rates</button></details>
    <p><label><input type=checkbox onchange="this.checked && boom('toggle')"> Compact</label></p>
    <select aria-label=Period
      onchange="this.value == 'Year' ? boom('select') : $('o').textContent = this.value">
      <option>Day<option>Week<option>Month<option>Year</select> <output id=o></output>
    <form onsubmit="event.preventDefault(); this.q.value && boom('enter')">
      <input name=q placeholder=Search></form>
    <div style="height: 2500px"></div><button onclick="boom('fold')">Far down</button>
    """,
    """$('tile').addEventListener('click', () => boom('div'));
    $('gear').onclick = () => boom('icon')""",
)
HOVER = bare(
    """
    <ul class=bar><li><span>Tools</span><ul>
      <li><button onclick="boom('css menu')">Measure</button></li>
      <li><span>Convert</span><ul><li><button onclick="boom('css submenu')">To miles</button></ul>
    </ul></ul>
    <div id=view style="margin-top: 120px; width: 90px"><span>View</span>
      <div id=views class=pop hidden>
        <div class=hand onclick="boom('script menu')">Zoom</div>
        <div id=more>Layers<div id=layers class=pop style="left: 100%; top: 20px" hidden>
          <div class=hand onclick="boom('script submenu')">Tides</div></div></div>
    </div></div>
    """,
    """for (const [trigger, menu] of [['view', 'views'], ['more', 'layers']]) {
      $(trigger).addEventListener('mouseenter', () => show(menu));
      $(trigger).addEventListener('mouseleave', () => hide(menu));
    }""",
    """.bar li { position: relative; width: 110px; list-style: none }
    .bar ul { display: none; position: absolute; padding: 0; background: #fff }
    .bar ul ul { left: 100%; top: 0 } .bar li:hover > ul { display: block }""",
)
LAYERS = bare(
    """
    <button onclick="show('outer')">Details</button> <button onclick="show('side')">Filters</button>
    <div id=outer class=veil hidden><div><b>Berth</b>
      <button onclick="show('inner')">History</button>
      <button onclick="hide('outer')">Close</button></div></div>
    <div id=inner class=veil hidden><div><button onclick="boom('nested')">Older</button>
      <button onclick="hide('inner')">Close</button></div></div>
    <div id=side style="position: fixed; inset: 0 0 0 70%; background: #eee" hidden>
      <span class=hand onclick="boom('drawer')">Only mine</span>
      <span class=hand onclick="hide('side')">×</span></div>
    """
)
HIDDEN_AWAY = bare(
    "<tide-box></tide-box><iframe title=Chart src=/chart></iframe>",
    """customElements.define('tide-box', class extends HTMLElement { connectedCallback() {
      const root = this.attachShadow({mode: 'closed'});
      root.innerHTML = '<button>Tide table</button>';
      root.firstChild.onclick = () => boom('shadow');
    }})""",
)
FEED = bare(
    "<p>News<div style='height: 3000px'></div><div id=end>.</div>",
    """new IntersectionObserver(async ([seen], self) => {
      if (!seen.isIntersecting) return;
      self.disconnect();
      await fetch('/api/more');
      $('end').innerHTML = `<button onclick="boom('scrolled')">Read on</button>`;
    }).observe($('end'))""",
)


async def test_each_kind_of_control_is_used(serve, sweep):
    pages = {
        "/plain": PLAIN,
        "/hover": HOVER,
        "/layers": LAYERS,
        "/hidden": HIDDEN_AWAY,
        "/feed": FEED,
    }
    chart = bare("<button onclick=\"boom('frame')\">Redraw</button>")
    site = serve({"/": bare(links(pages)), **pages, "/chart": chart, "/api/more": as_json([])})
    run = await sweep(site)
    assert planted(run) == {
        "div": ['click generic "Open the summary"'],
        "icon": ['click generic at "#gear"'],
        "accordion": ['click button "Shipping"', 'click button "Rates"'],
        "toggle": ['click checkbox "Compact"'],
        "select": ['select combobox "Period"'],
        "enter": ['fill textbox "Search"', 'press textbox "Search"'],
        "fold": ['click button "Far down"'],
        "css menu": ['hover generic "Tools"', 'click button "Measure"'],
        "css submenu": [
            'hover generic "Tools"',
            'hover generic "Convert"',
            'click button "To miles"',
        ],
        "script menu": ['hover generic "View"', 'click generic "Zoom"'],
        "script submenu": [
            'hover generic "View"',
            'hover generic "Layers"',
            'click generic "Tides"',
        ],
        "nested": ['click button "Details"', 'click button "History"', 'click button "Older"'],
        "drawer": ['click button "Filters"', 'click generic "Only mine"'],
        "shadow": ['click button "Tide table"'],
        "frame": ['click button "Redraw" in frame "Chart"'],
        "scrolled": ["scroll", 'click button "Read on"'],
    }


def wizard(name: str, *, dialog: bool) -> str:
    """Its Next is disabled until the step is valid, and its second step has a custom select."""
    holder = "<div id=w class=veil hidden><div role=dialog aria-label=Booking>" if dialog else ""
    opener = "<button onclick=\"show('w')\">Book</button>" if dialog else ""
    return bare(
        f"{opener}{holder}<div id=step></div><button id=next disabled>Next</button>",
        """let at = 0;
        const steps = [
          `<label>Email <input type=email required></label>
           <label>Code <input required pattern="[A-Z]{3}"></label>`,
          `<label>Boat <input required></label>
           <div id=pick class=hand onclick="show('list')">Choose a pier</div>
           <div id=list class=pop hidden><div class=hand onclick="pick(this)">North</div>
             <div class=hand onclick="pick(this)">South</div></div>`,
          `<label><input type=checkbox> I accept the terms</label>`,
          `<button onclick="boom('NAME')">Preview</button>`,
        ];
        const valid = () => at < 3 && (at != 1 || $('pick').dataset.chosen)
          && !$('step').querySelector(':invalid, [type=checkbox]:not(:checked)');
        const check = () => { $('next').disabled = !valid() };
        function pick(option) {
          $('pick').textContent = $('pick').dataset.chosen = option.textContent;
          hide('list'); check();
        }
        const draw = () => { $('step').innerHTML = steps[at]; check() };
        $('next').onclick = () => { at++; draw() };
        addEventListener('input', check); draw()""".replace("NAME", name),
    )


def orders() -> str:
    """Its two odd rows lie beyond the 60 that a scan reads whole."""

    def row(number: int) -> str:
        status = "<b class=badge>Disputed</b>" if number == 67 else "Paid"
        carrier = "" if number == 73 else f"Carrier {'ABCDEFGHIJK'[number % 11]}"
        return (
            f"<tr><td><input type=checkbox aria-label=Tick><td>Order {number}<td>{status}"
            f"<td>{carrier}<td><button onclick='peek({number})'>Peek</button>"
        )

    return page(
        """<button id=compare disabled onclick="boom('two ticked')">Compare</button>
        <button onclick="ticked() && boom('silent')">Summarise</button>
        <button onclick="menu.hidden = false">Actions</button>
        <div id=menu role=menu style="position: fixed; right: 0; top: 0" hidden>
          <button onclick="menu.hidden = true; ticked() && boom('bulk menu')">Chart</button></div>
        <p id=bar hidden><button onclick="boom('bulk bar')">Labels</button></p><p id=note></p>
        <table><thead><tr><th><th>Order<th>Status<th>Carrier<th></thead><tbody>"""
        + "".join(map(row, range(1, 81)))
        + "</table>",
        """const boom = (name) => { throw new Error('planted <' + name + '>') };
        const ticked = () => document.querySelectorAll(':checked').length;
        onkeydown = () => { menu.hidden = true };
        onchange = () => { bar.hidden = !ticked(); compare.disabled = ticked() < 2 };
        function peek(number) {
          fetch('/api/peek/' + number);
          if (number == 67) boom('badge');
          if (number == 73) boom('empty cell');
          note.textContent = 'Order ' + number;
        }""",
    )


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing", "without_widget_trials")
async def test_wizards_bulk_actions_and_odd_rows(serve, sweep):
    pages = {
        "/in-dialog": wizard("dialog wizard", dialog=True),
        "/on-page": wizard("page wizard", dialog=False),
        "/orders": orders(),
    }
    site = serve({"/": bare(links(pages)), **pages, "/api/peek/*": as_json({})})
    run = await sweep(site)
    assert last_steps(run) == {
        "dialog wizard": 'click button "Preview" in dialog "Booking"',
        "page wizard": 'click button "Preview"',
        "bulk bar": 'click button "Labels"',
        "bulk menu": 'click button "Chart"',
        "silent": 'click button "Summarise"',
        "two ticked": 'click button "Compare"',
        "badge": 'click button "Peek" in row "Order 67"',
        "empty cell": 'click button "Peek" in row "Order 73"',
    }
    assert len({call.path for call in site.got("/api/peek/*")}) <= 5


def namesakes(route: str) -> str:
    def refresh(place: str) -> str:
        return f"<button onclick=\"boom('{route} {place}')\">Refresh</button>"

    sound = "<button onclick='this.dataset.at = Date.now()'>Refresh</button>"
    bar = links(["/", "/tabs", "/cards", "/folds", "/other"]) + (
        " <button onclick=\"fetch('/api/bell')\">Notices</button>"
    )
    bodies = {
        "home": "<p>Welcome",
        "other": refresh("page"),
        "folds": "".join(
            f"<details name=one><summary>{name}</summary>"
            + (refresh(name) if name == "Stern" else sound)
            + "</details>"
            for name in ("Bow", "Mast", "Stern")
        ),
        # One panel is drawn anew for each tab, and nothing has a role.
        "tabs": "<div>"
        + "".join(f"<span class=hand onclick='tab(this)'>{n}</span> " for n in ("Sea", "Air"))
        + "</div><div id=panel></div>",
        "cards": "<div>"
        + "".join(
            f"<div class=card><h3>{name}</h3><p>Figures for {name}</p>"
            + (refresh(name) if name in ("Tax", "Crew") else sound)
            + "</div>"
            for name in ("Sales", "Stock", "Tax", "Fuel", "Rent", "Fees", "Dues", "Crew")
        )
        + "</div>",
    }
    return bare(
        f"<div style='height: 40px'>{bar}</div><div>{bodies[route]}</div>",
        """function tab(chosen) {
          for (const each of chosen.parentNode.children)
            each.classList.toggle('active', each == chosen);
          $('panel').innerHTML = `<p>By ${chosen.textContent}</p>
            <button onclick="boom('tabs ${chosen.textContent}')">Refresh</button>`;
        }
        if ($('panel')) tab(document.querySelector('.hand'))""",
        "body { margin: 0 }",
    )


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_namesakes_are_all_tried_and_shared_navigation_once(serve, sweep):
    pages = {f"/{name}": namesakes(name) for name in ("tabs", "cards", "folds", "other")}
    site = serve({"/": namesakes("home"), **pages, "/api/bell": as_json([])})
    run = await sweep(site, workers=3)
    assert set(planted(run)) == {
        "other page",
        "tabs Sea",
        "tabs Air",
        "cards Tax",
        "cards Crew",
        "folds Stern",
    }
    assert len(site.got("/api/bell")) == 1
    for label in ("Notices", "cards"):
        outcomes = sorted(run.nodes(route)[label].outcome for route in run.routes)
        assert outcomes.count("exercised") <= (1 if label == "Notices" else 2)
        assert set(outcomes) == {"exercised", "same"}
