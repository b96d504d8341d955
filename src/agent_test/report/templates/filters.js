// The filters. They are kept in the address's query, and the open card in its fragment.
const dataOf = (id) => new Map(Object.entries(JSON.parse(one(id).textContent)));
const fields = all("[data-filter]");
const cards = all("#findings .finding");
const gapsOf = dataOf("#gaps-by-route");
const wholeRun = new Map(all("#gaps .fold").map((fold) => [fold, [one(".count", fold).textContent, all("tbody tr", fold)]]));

const isSet = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== "");
const chosen = () =>
  new URLSearchParams(fields.filter(isSet).map((field) => [field.name, field.value]));

function setFields(query) {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = field.defaultChecked !== query.has(field.name, field.value);
    else field.value = query.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = ""; // a later run no longer has that option
  }
}

function filterCards(query) {
  const words = (query.get("text") ?? "").toLowerCase().split(/\s+/);
  for (const card of cards) {
    const { severity, kind, routes, ids } = card.dataset;
    const said = all(".title, .tags, .detail, .steps, .expected", card).map((part) => part.textContent);
    const text = [ids, routes, ...said].join(" ").toLowerCase();
    card.hidden = !(
      !query.has("hide", severity) &&
      [null, kind].includes(query.get("kind")) &&
      [null, ...routes.split("\n")].includes(query.get("route")) &&
      (!query.has("new") || "new" in card.dataset) &&
      words.every((word) => text.includes(word))
    );
  }
  const isFiltered = all("#filters [data-filter]").some(isSet);
  const shownIn = (root) => all(".finding:not([hidden])", root).length;
  const share = (root) => `${shownIn(root)} of ${all(".finding", root).length}`;
  const folds = all("#findings .fold");
  for (const group of [...all(".severity"), ...folds]) group.hidden = !shownIn(group);
  for (const fold of folds) {
    one(".count", fold).textContent = isFiltered ? share(fold) : shownIn(fold);
    fold.open ||= query.has("text") && !fold.hidden;
  }
  if (!cards.length) return;
  const shares = all("[data-noun]").map((list) => `${share(list)} ${list.dataset.noun}`);
  one("#filters output").value = isFiltered ? `${shares.join(", ")} shown` : "";
  one("#clear").hidden = !isFiltered;
}

function filterRoutes(text) {
  const wanted = text.trim().toLowerCase();
  for (const tile of all(".tile")) tile.hidden = !tile.dataset.route.toLowerCase().includes(wanted);
  for (const group of all(".group")) group.hidden = !one(".tile:not([hidden])", group);
}

function filterGaps(route) {
  for (const [fold, whole] of wholeRun) {
    const columns = all("th", fold).map((each) => each.textContent);
    const cell = (text, index) => {
      const element = make("td", {}, text);
      element.dataset.column = columns[index];
      return element;
    };
    const [number, cells] = gapsOf.get(route)?.[fold.dataset.title] ?? [0, []];
    const [count, rows] = route ? [number, cells.map((row) => make("tr", {}, ...row.map(cell)))] : whole;
    one(".count", fold).textContent = count;
    one("tbody", fold).replaceChildren(...rows);
    fold.hidden = !rows.length;
    fold.open ||= Boolean(route);
  }
}

function applyFilters() {
  const query = chosen();
  filterCards(query);
  filterRoutes(query.get("routes") ?? "");
  filterGaps(query.get("gaps"));
}

function keepFilters(hash = "") {
  applyFilters();
  try {
    history.replaceState(null, "", Object.assign(new URL(location), { search: chosen(), hash }));
  } catch {} // some previews of a file allow no history
}

function clearFilters(hash) {
  one("#filters").reset();
  keepFilters(hash);
}

function reveal() {
  const id = location.hash.slice(1);
  const card = document.getElementById(id) ?? all("[data-ids]").find((each) => each.dataset.ids.split(" ").includes(id));
  if (!card?.matches(".finding")) return;
  if (card.hidden) clearFilters(location.hash);
  for (let part = card; part; part = part.parentElement.closest("details")) part.open = true;
  card.scrollIntoView();
}

function followAddress() {
  setFields(new URLSearchParams(location.search));
  applyFilters();
  reveal();
}

followAddress();
addEventListener("popstate", followAddress); // a new fragment fires it too
for (const field of fields) field.addEventListener("input", () => keepFilters());
one("#filters")?.addEventListener("submit", (event) => event.preventDefault());
one("#clear")?.addEventListener("click", () => clearFilters());
one("#fold")?.addEventListener("click", () => {
  const shown = cards.filter((card) => card.checkVisibility());
  const open = !shown.some((card) => card.open);
  for (const card of shown) card.open = open;
});
