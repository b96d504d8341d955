// A list with all its widgets. SETUP names its markup, its formats and the faults to switch on.
const { markup, german, faults, paged } = SETUP;
const has = (fault) => faults.includes(fault);
const NAMES = ["Osprey", "Marlin", "Albatross", "Puffin", "Kestrel", "Dolphin", "Narwhal", "Bluefin", "Tern", "Gannet", "Heron", "Cormorant", "Walrus", "Sandpiper", "Jellyfish", "Lobster", "Eider", "Fulmar", "Ibis", "Razorbill", "Urchin", "Velella", "Quahog"];
const BOATS = NAMES.slice(0, paged ? 23 : 9).map((name, i) => ({
  name, owner: `${["Ada", "Bo", "Cy", "Di", "Ed"][i % 5]} ${["Reyes", "Moss", "Quinn", "Abara", "Lund", "Tran"][i % 6]}`,
  status: ["Active", "Inactive", "Moored", "Active"][i % 4], rank: ["High", "Low", "Medium"][i % 3],
  fee: [1250.5, 90, 300.25, 18, 12040, 7.75, 560, 2100, 45][i % 9] + i,
  built: new Date(2019 + (i % 3), (i * 5) % 12, 1 + ((i * 7) % 27)),
}));
const locale = german ? "de-DE" : "en-US";
const money = (fee) => fee.toLocaleString(locale, { style: "currency", currency: german ? "EUR" : "USD" });
const COLUMNS = {
  name: ["Name", (boat) => boat.name], owner: ["Owner", (boat) => boat.owner],
  status: ["Status", (boat) => boat.status], rank: ["Priority", (boat) => boat.rank],
  fee: ["Fee", (boat) => money(boat.fee)],
  built: ["Built", (boat) => boat.built.toLocaleDateString(locale, { dateStyle: "medium" })],
};
const KEYS = Object.keys(COLUMNS);
const state = { by: null, up: true, status: "", query: "", page: 0, tab: "Rules" };
const set = (change) => { Object.assign(state, change); draw(); };

function keyOf(boat) {
  if (has("sort-as-text")) return COLUMNS[state.by][1](boat);
  if (has("sort-other-column")) return boat.owner;
  return state.by === "rank" ? ["Low", "Medium", "High"].indexOf(boat.rank) : boat[state.by];
}
const sorted = (boats) => !state.by ? boats : boats
  .toSorted((a, b) => (keyOf(a) > keyOf(b) ? 1 : keyOf(a) < keyOf(b) ? -1 : 0) * (state.up || has("sort-one-way") ? 1 : -1))
  .slice(has("sort-drops") ? 1 : 0);

function matching() {
  const { status, query } = state;
  const ignored = !status || has("filter-ignored") || (has("page-forgets-filter") && state.page);
  const fits = (boat) => has("filter-loose") ? boat.status.toLowerCase().includes(status.toLowerCase()) : boat.status === status;
  const found = (boat) => has("search-ignored") ||
    (has("search-case") ? boat.name : boat.name.toLowerCase()).includes(has("search-case") || has("search-misses") ? query : query.toLowerCase());
  const boats = BOATS.filter((boat) => (ignored || fits(boat)) && found(boat));
  return status && has("filter-drops") ? boats.slice(1) : boats;
}

function shown() {
  const all = has("sort-one-page") ? matching() : sorted(matching());
  const start = state.page * 10 + (state.page ? has("page-skips") - has("page-repeats") : 0);
  const boats = paged ? all.slice(start, start + 10) : all;
  return has("sort-one-page") ? sorted(boats) : boats;
}

function list(boats) {
  const sort = (key) => `onclick="set({by: '${key}', up: state.by !== '${key}' || !state.up, page: 0})"`;
  const mark = (key) => `aria-sort=${state.by !== key ? "none" : state.up ? "ascending" : "descending"}`;
  const arrow = (key) => (state.by !== key ? "" : state.up ? " ▲" : " ▼");
  const each = (items, render) => items.map(render).join("");
  const open = (boat, i) => `onclick="openBoat(${has("row-by-place") ? i : BOATS.indexOf(boat) + has("row-next")})"`;
  const cells = (boat, from, to) => each(KEYS, (key) => from + COLUMNS[key][1](boat) + to);
  const total = money(boats.slice(0, has("total-short") ? -1 : 99).reduce((sum, boat) => sum + boat.fee, 0));
  return {
    table: `<table><thead><tr>${each(KEYS, (key) => `<th ${mark(key)}><button ${sort(key)}>${COLUMNS[key][0]}</button>`)}
      <tbody>${each(boats, (boat, i) => `<tr ${open(boat, i)}>${cells(boat, "<td>", "")}`) || "<tr><td colspan=6>No boats"}
      <tfoot><tr><td colspan=4>Total<td>${total}<td></table>`,
    grid: `<div role=grid><div role=row class=line>${each(KEYS, (key) => `<div role=columnheader ${mark(key)} ${sort(key)}>${COLUMNS[key][0]}</div>`)}</div>
      <div role=rowgroup>${each(boats, (boat, i) => `<div role=row class=line ${open(boat, i)}>${cells(boat, "<div role=gridcell>", "</div>")}</div>`)}</div></div>`,
    divs: `<div class=list><div class="line head">${each(KEYS, (key) => `<span ${sort(key)}>${COLUMNS[key][0]}${arrow(key)}</span>`)}</div>
      ${each(boats, (boat, i) => `<div class=line ${open(boat, i)}>${cells(boat, "<span>", "</span>")}</div>`)}</div>`,
    cards: `<div class=cards>${each(boats, (boat, i) => `<article><h3>${boat.name}</h3><p>${boat.owner}</p><p><b>${boat.status}</b></p>
      <p>${money(boat.fee)}</p><button ${open(boat, i)}>View</button></article>`)}</div>`,
  }[markup];
}

function draw() {
  const boats = shown(), count = matching().length, first = state.page * 10;
  const last = has("last-page-lost") ? Math.floor(count / 10) : Math.ceil(count / 10);
  $("list").innerHTML = list(boats);
  $("count").textContent = paged ? `${count ? first + 1 : 0}–${Math.min(first + 10, count)} ${german ? "von" : "of"} ${count}`
    : `${has("count-stale") ? BOATS.length : count + has("count-off")} results`;
  $("pager").innerHTML = !paged ? "" : `<button ${state.page ? "" : "disabled"} onclick="set({page: state.page - 1})">Previous</button>
    <button ${state.page + 1 < last ? "" : "disabled"} onclick="set({page: state.page + 1})">${german ? "Weiter" : "Next"}</button>`;
  const counted = (status) => BOATS.filter((boat) => !status || boat.status === status).length + (has("badge-off") && status === "Moored");
  $("chips").innerHTML = markup === "table" ? "" : ["", "Active", "Inactive", "Moored"].map((status) =>
    `<button class="${status === state.status ? "active" : ""}" onclick="choose('${status}')">${status || "All"} (${counted(status)})</button>`).join("");
  const panels = { Rules: "Keep to five knots inside the breakwater.", Tides: "High water comes an hour after the estuary's.", Contact: "The harbour master listens on channel twelve." };
  const aria = markup === "table" || markup === "grid";
  $("tabs").innerHTML = Object.keys(panels).map((tab) => `<button onclick="set({tab: '${tab}'})"
    ${aria ? `role=tab aria-selected=${tab === state.tab}` : `class="${tab === state.tab ? "active" : ""}"`}>${tab}</button>`).join("");
  $("panel").textContent = panels[has("tab-same") && state.tab === "Contact" ? "Rules" : state.tab];
}

function choose(status) {
  if (status || !has("clear-keeps")) set({ status, page: has("filter-keeps-page") ? state.page : 0 });
}

function clearFilters() {
  $("query").value = "";
  if ($("status")) $("status").value = "";
  set({ query: "" });
  choose("");
}

function openBoat(index) {
  const boat = BOATS[index];
  const record = `<h2>${boat.name}</h2><p>${boat.owner}</p><p>${money(boat.fee)}</p>`;
  if (markup === "table" || markup === "cards") {
    $("record").innerHTML = record;
    document.body.style.overflow = "hidden";
    return show("box");
  }
  history.pushState(null, "", `#/boats/${index}`);
  $("detail").innerHTML = record;
  hide("home");
}

function closeBoat() {
  hide("box");
  if (!has("stays-locked")) document.body.style.overflow = "";
}

function exportBoats() {
  const boats = has("export-one-page") ? shown() : matching().slice(0, has("export-short") ? -1 : 99);
  const quote = (text) => (has("export-unquoted") ? text : `"${text}"`);
  const order = has("export-swapped") ? ["owner", "name", ...KEYS.slice(2)] : KEYS;
  const lines = [KEYS.map((key) => COLUMNS[key][0]), ...boats.map((boat) => order.map((key) => quote(COLUMNS[key][1](boat))))];
  const href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "boats.csv" }).click();
}

document.body.insertAdjacentHTML("afterbegin", `<main><div id=home><h1>Boats</h1>
  <p><input id=query type=search placeholder="Search boats" oninput="set({query: value, page: 0})">
  ${markup !== "table" ? "" : `<select id=status aria-label=Status onchange="choose(value)"><option value="">All statuses<option>Active<option>Inactive<option>Moored</select>`}
  ${markup !== "cards" ? "" : `<select aria-label="Sort by" onchange="set({by: value ? 'fee' : null, up: value === 'up'})"><option value="">Featured<option value=up>Price: low to high<option value=down>Price: high to low</select>`}
  <button onclick="clearFilters()">Clear filters</button> <button onclick="exportBoats()">Export CSV</button></p>
  <div id=chips></div><div id=list></div><p id=count></p><p id=pager></p>
  <section style="height: 700px"><h2>Harbour</h2><div id=tabs class=tabs ${markup === "table" || markup === "grid" ? "role=tablist" : ""}></div><div id=panel></div></section></div>
  <div id=detail></div></main>
  <div id=box class=veil hidden><div role=dialog aria-label=Boat><div id=record></div><button onclick="closeBoat()">Close</button></div></div>`);
onpopstate = () => { if (!has("back-stale")) { $("detail").innerHTML = ""; show("home"); } };
onkeydown = (event) => { if (event.key === "Escape") closeBoat(); };
draw();
