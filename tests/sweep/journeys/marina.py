"""Small pages that remember too much or too little. Each has one fault, which `BUG` turns on."""

import json
import time
from dataclasses import dataclass

from tests.site_kit import as_json, page

BOATS = [
    {"id": 1, "name": "Petrel", "kind": "Sloop", "note": "Needs paint"},
    {"id": 2, "name": "Gannet", "kind": "Ketch", "note": None},
    {"id": 3, "name": "Fulmar", "kind": "Sloop", "note": None},
    {"id": 4, "name": "Skua", "kind": "Yawl", "note": None},
    {"id": 5, "name": "Tern", "kind": "Cutter", "note": None},
    {"id": 6, "name": "Shag", "kind": "Cutter", "note": None},
]
_HELPERS = f"""const BOATS = {json.dumps(BOATS)}, $ = (css) => document.querySelector(css);
const all = (css) => [...document.querySelectorAll(css)];
const get = async (url) => (await fetch(url)).json();
const draw = (boats) => $("tbody").innerHTML = boats.map((b) =>
  `<tr><td>${{b.name}}<td>${{b.kind}}<td><button data-id=${{b.id}}>Open</button>`).join("");
const list = (boats) => $("tbody").innerHTML =
  boats.map((b) => `<tr><td>${{b.name}}<td>${{b.kind}}`).join("");
const onOpen = (show) => $("tbody").onclick = ({{target}}) =>
  target.dataset.id && show(BOATS[target.dataset.id - 1]);
const onTab = (show) => all("[role=tab]").forEach((tab) => tab.onclick = () => {{
  all("[role=tab]").forEach((each) => each.ariaSelected = each === tab);
  show(tab.textContent);
}});
"""
TABLE = "<table><thead><tr><th>Name<th>Kind</thead><tbody></tbody></table>"
ROWS = "<table><thead><tr><th>Name<th>Kind<th>More</thead><tbody></tbody></table>"
TABS = """<div role=tablist><button role=tab aria-selected=true>Sloop</button><button role=tab
  aria-selected=false>Ketch</button><button role=tab aria-selected=false>Yawl</button></div>"""
SEARCH = "<input type=search aria-label=Search>"


@dataclass(frozen=True)
class Case:
    body: str
    script: str
    title: str  # a part of its finding's


CASES = {
    "left-over": Case(
        f"{ROWS}<section><h2></h2><p></p></section>",
        """draw(BOATS.slice(0, 2)); onOpen((b) => { $("h2").textContent = b.name;
        if (b.note || !BUG) $("p").textContent = b.note; })""",
        '"Needs paint" is left over',
    ),
    "draft": Case(
        f"""{ROWS}<dialog><h2></h2><label>Berth <input></label>
        <button onclick="this.parentNode.close()">Cancel</button></dialog>""",
        """draw(BOATS.slice(0, 2)); onOpen((b) => { $("h2").textContent = b.name;
        if (!BUG) $("input").value = ""; $("dialog").showModal(); })""",
        '"Berth" keeps its earlier value',
    ),
    "chart": Case(
        f"{TABS}<canvas width=300 height=120></canvas>",
        """const pen = $("canvas").getContext("2d"), show = (kind) => {
          if (!BUG) pen.clearRect(0, 0, 300, 120);
          pen.fillRect(kind.charCodeAt(0) * 12 - 880, 20, 30, 80); };
        onTab(show); show("Sloop")""",
        "a chart or a picture is not the right one",
    ),
    "back": Case(
        f"<a href='?kind=Ketch'>Ketches</a> <a href='?kind=Yawl'>Yawls</a>{TABLE}",
        """const show = () => { const kind = new URLSearchParams(location.search).get("kind");
          list(BOATS.filter((b) => !kind || b.kind === kind)); };
        all("a").forEach((a) => a.onclick = (event) => { event.preventDefault();
          history.pushState(0, "", a.href); show(); });
        if (!BUG) onpopstate = show; show()""",
        "Back, the page lacks",
    ),
    "routed": Case(
        "<p><a href=/routed/sloop>Sloops</a></p><h2></h2><table></table><div></div>",
        """let boats; const show = () => { const kind = location.pathname.split("/")[2];
          boats = (BUG && boats?.length && boats)
            || BOATS.filter((b) => b.kind.toLowerCase() === kind);
          $("h2").textContent = kind;
          $("table").innerHTML = boats.map((b) => `<tr><td>${b.name}`).join("");
          $("div").innerHTML = kind === "sloop" ? "<a href=/routed/cutter>Compare</a>" : ""; };
        onclick = (event) => { if (!event.target.href) return;
          event.preventDefault(); history.pushState(0, "", event.target.href); show(); };
        onpopstate = () => { boats = null; show(); }; show()""",
        '"Petrel" is left over',
    ),
    "reload": Case(
        f"""<select aria-label=Kind><option>All<option>Ketch<option>Yawl</select>{TABLE}""",
        """const show = (kind) => list(BOATS.filter((b) => kind === "All" || b.kind === kind));
        $("select").onchange = ({target}) => { show(target.value);
          history.replaceState(0, "", "?kind=" + target.value); };
        $("select").autocomplete = "off";
        show($("select").value = (!BUG && location.search.slice(6)) || "All")""",
        "A reload forgets",
    ),
    "cells": Case(
        f"{TABLE}<button id=p>Previous</button> <button id=n>Next</button>",
        """list(BOATS.slice(0, 3)); const show = async (at) => {
          (await get("/api/boats?page=" + at)).forEach((b, row) => [b.name, b.note].forEach(
            (value, cell) => {
              if (value || !BUG) $("tbody").rows[row].cells[cell].textContent = value; }));
          $("#p").disabled = at === 1; $("#n").disabled = at === 2; };
        all("td + td").forEach((cell) => cell.textContent = "");
        $("#p").onclick = () => show(1); $("#n").onclick = () => show(2); show(1)""",
        'keeps "Needs paint" from the rows before',
    ),
    "page-kept": Case(
        f"""{SEARCH}{TABLE}<button id=p>Previous</button> <button id=n>Next</button>""",
        """let at = 0; const show = () => { const word = $("input").value.toLowerCase();
          const found = BOATS.filter((b) => b.name.toLowerCase().includes(word));
          list(found.slice(at, at + 2)); $("#p").disabled = !at;
          $("#n").disabled = found.length <= at + 2; };
        $("input").oninput = () => { if (!BUG) at = 0; show(); };
        $("#p").onclick = () => { at -= 2; show(); }; $("#n").onclick = () => { at += 2; show(); };
        show()""",
        "the page lacks",
    ),
    "toggle": Case(
        f"<label><input type=checkbox autocomplete=off> Only sloops</label>{TABLE}",
        """const show = () => list(BOATS.filter((b) => !$("input").checked || b.kind === "Sloop"));
        $("input").onchange = () => { localStorage.only = $("input").checked; show(); };
        show(); $("input").checked = localStorage.only === "true"; if (!BUG) show()""",
        "a reload,",
    ),
    "race": Case(
        TABS + TABLE,
        """let last; const show = async (kind) => { last = kind;
          const boats = await get("/api/slow?kind=" + kind);
          if (BUG || kind === last) list(boats); };
        onTab(show); show("Sloop")""",
        "A late reply",
    ),
    "read-twice": Case(
        f"<button>Show the fleet</button>{TABLE}",
        """const show = async () => list(await get("/api/boats?page=1"));
        $("button").onclick = () => { show(); if (BUG) show(); }""",
        "sends GET /api/boats twice",
    ),
    "rows-twice": Case(
        f"<button>Sync</button>{TABLE}",
        """let boats = BOATS.slice(0, 3); list(boats); $("button").onclick = async () => {
          list(boats = (BUG ? boats : []).concat(await get("/api/boats?page=1"))); }""",
        "a list shows its rows twice",
    ),
    "refusal": Case(
        """<button id=new>New berth</button><dialog><form novalidate><label>Name <input></label>
        <p></p><button>Create</button> <button type=button id=no>Cancel</button></form></dialog>""",
        """$("#new").onclick = () => { $("form").reset(); if (!BUG) $("p").textContent = "";
          $("dialog").showModal(); };
        $("#no").onclick = () => $("dialog").close();
        $("form").onsubmit = (event) => { event.preventDefault();
          $("p").textContent = $("input").value ? "No berth is free." : "A name is needed."; }""",
        '"A name is needed." is left over',
    ),
    "write-twice": Case(
        "<div><button>Create log</button></div>",
        """const send = () => fetch("/api/logs", {method: "POST", body: "{}"}).catch(() => {});
        $("button").onclick = send; if (BUG) $("div").onclick = send""",
        "sends POST /api/logs twice",
    ),
    "false-success": Case(
        "<button>Save</button><p role=status></p>",
        """$("button").onclick = async () => {
          const reply = await fetch("/api/prefs", {method: "PUT", body: "{}"}).catch(() => ({}));
          $("p").textContent = reply.ok || BUG ? "Saved" : "Could not save"; }""",
        'says "Saved" though its request failed',
    ),
    "endless": Case(
        "<button>Save rates</button><p></p>",
        """$("button").onclick = async () => { $("p").textContent = "Saving…";
          const reply = await fetch("/api/rates", {method: "PUT", body: "[]"}).catch(() => ({}));
          if (reply.ok || !BUG) $("p").textContent = reply.ok ? "Done" : "That failed"; }""",
        "keeps loading after its request has failed",
    ),
    "hover": Case(
        "<div class=card>Petrel</div><div class=card>Gannet</div><p>Two boats.",
        """document.head.insertAdjacentHTML("beforeend", `<style>.card { border: ${BUG ? 0 : 4}px
          solid #fff } .card:hover { border: 4px solid navy }</style>`)""",
        "Hovering over",
    ),
    "popup": Case(
        """<button id=open>Berths</button><div role=menu hidden style="position:absolute;z-index:2;
        background:#fff"><button role=menuitem>North pier</button></div><p>None chosen.""",
        """const menu = $("[role=menu]"); $("#open").onclick = () => menu.hidden = false;
        if (BUG) $("#open").onblur = () => setTimeout(() => menu.hidden = true, 150);
        menu.onclick = () => { $("p").textContent = "North pier is chosen."; menu.hidden = true; };
        onkeydown = () => menu.hidden = true""",
        'A popup closes before "North pier" takes the click',
    ),
    "odd-text": Case(
        SEARCH + TABLE,
        """$("input").oninput = ({target: {value}}) => list(BOATS.filter((b) =>
          BUG ? new RegExp(value).test(b.name) : b.name.includes(value))); list(BOATS)""",
        "Invalid regular expression",
    ),
    "garbled": Case(
        f"{SEARCH}<p></p>{TABLE}",
        """$("input").oninput = ({target: {value}}) => {
          list(BOATS.filter((b) => b.name.includes(value)));
          $("p").textContent = value && "Found: " + (BUG ? value.replace("'", "&#39;") : value); };
        list(BOATS)""",
        "comes back as",
    ),
    "narrow": Case(
        """<style>@media (min-width: 600px) { button { display: none } }</style>
        <button>Menu</button><p hidden>Tides""",
        """$("button").onclick = () => $(BUG ? "#drawer" : "p").hidden = false""",
        "Cannot set properties of null",
    ),
    "columns": Case(
        TABLE,
        """list(BOATS); document.head.insertAdjacentHTML("beforeend", `<style>
          @media (max-width: 600px) { tr > ${BUG ? "td" : ""}:first-child { display: none } }`)""",
        "under the wrong headings",
    ),
    "canvas": Case(
        "<canvas width=300 height=120></canvas><p>",
        """const pen = $("canvas").getContext("2d"); pen.fillRect(9, 9, 280, 99); let from;
        $("canvas").onmousedown = (event) => from = event.offsetX;
        $("canvas").onmouseup = (event) => { const zoom = BUG ? undefined : {};
          if (event.offsetX !== from) zoom.width = 1; $("p").textContent = "At " + from; }""",
        "Cannot set properties of undefined",
    ),
}
# These differ between two ways on purpose.
HARMLESS = {
    "clock": Case(
        f"{TABS}<p></p>{TABLE}",
        """const show = (kind) => { list(BOATS.filter((b) => b.kind === kind));
          $("p").textContent = "Ticket " + Math.random().toString(36); };
        onTab(show); show("Sloop")""",
        "",
    ),
    "countdown": Case(
        f"{TABS}<p></p>{TABLE}",
        """const show = (kind) => list(BOATS.filter((b) => b.kind === kind)); onTab(show);
        setInterval(() => $("p").textContent = `Due in ${99 - (performance.now() / 500 | 0)}`, 50)
        show("Sloop")""",
        "",
    ),
    "drawn": Case(
        f"""{TABS}<svg width=200 height=60><foreignObject width=200 height=60><p></p>
        </foreignObject></svg>""",
        """onTab((kind) => $("p").textContent = kind)""",
        "",
    ),
    "counter": Case(
        "<button>More crew</button> <button>Less crew</button><p>Crew of 5",
        """let crew = 5; all("button").forEach((each, index) => each.onclick =
          () => $("p").textContent = "Crew of " + (crew += index ? -1 : 2))""",
        "",
    ),
    "recent": Case(
        f"{ROWS}<h2></h2><p>",
        """draw(BOATS.slice(0, 2)); onOpen((b) => { $("h2").textContent = b.name;
          $("p").textContent = localStorage.last ? "Last seen: " + localStorage.last : "";
          localStorage.last = b.kind; })""",
        "",
    ),
}


def _slow(call):
    time.sleep(0.5)
    return as_json([each for each in BOATS if each["kind"] == call.query["kind"]])


class Marina:
    """Serves each of the cases at `/NAME`, with its fault for as long as `has_bugs`."""

    def __init__(self, serve, cases, *, has_bugs=True):
        self.has_bugs = has_bugs
        self.routes = [f"/{name}" for name in cases]
        pages = {f"/{name}": self._page(name, case) for name, case in cases.items()}
        pages |= {"/routed/*": pages["/routed"]} if "routed" in cases else {}
        api = {
            "/api/boats": lambda call: as_json(BOATS[int(call.query["page"]) * 3 - 3 :][:3]),
            "/api/slow": _slow,
        }
        self.site = serve({"/": page("<p>Welcome"), **pages, **api})

    def _page(self, name, case):
        def answer(_):
            script = f"const BUG = {int(self.has_bugs)}; {_HELPERS}{case.script}"
            # Like markup on two routes would be taken for one component.
            return page(f"<{name}-page style=display:block>{case.body}</{name}-page>", script, name)

        return answer
