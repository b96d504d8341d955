// Recognises repeated things (table rows, list items, cards) and what sets one apart.

const ROWS_READ_WHOLE = 60; // beyond these, only a row with a new trait is looked into
const FEW_VALUES = 6; // a column with no more values than this holds a status
const LONG_LIST = `past a list's first ${ROWS_READ_WHOLE} rows, only its odd rows and its last were looked into`;

const leftOut = new Set(); // in words: what there was too much of to read, since the last scan began

const isTabular = (element) =>
  (element.localName === "tr" || attribute(element, "role") === "row") &&
  element.querySelector("td, [role=cell], [role=gridcell]") !== null &&
  !element.closest("thead, tfoot");

const buildOf = (element) =>
  element.localName + (element.classList[0] ?? "").replace(/\d+/g, "") +
  (element.firstElementChild?.localName ?? "");

const isSection = (element) =>
  element.offsetHeight > 450 || element.textContent.length > 600 ||
  element.querySelectorAll("table, [role=grid], h1, h2 ~ h2, label").length > 1 ||
  element.querySelector("table, [role=grid], [role=tablist]") !== null;

function cellsOf(row) {
  let holder = row;
  while (holder.childElementCount === 1) holder = holder.firstElementChild;
  return holder.childElementCount ? [...holder.children].slice(0, 30) : [holder];
}

function rowLabel(row) {
  const cells = cellsOf(row).filter((cell) => /[\p{L}\p{N}]/u.test(cell.textContent));
  return cells.length ? collapseSpaces(textOf(cells[0], true), 60) : "";
}

function traitsOf(rows) {
  const table = rows.map((row) =>
    cellsOf(row).map((cell) => ({
      text: collapseSpaces(cell.textContent, 40).replace(/\d+/g, "0"),
      // Nested wrappers vary little; badges, icons and buttons are what differs.
      build: Array.prototype.slice.call(cell.querySelectorAll("*"), 0, 12)
        .map((part) => part.localName + attribute(part, "class").replace(/\d+/g, "")).join(),
    })),
  );
  const columns = [];
  for (const cells of table) {
    cells.forEach((cell, i) => {
      columns[i] ??= { text: new Set(), build: new Set() };
      columns[i].text.add(cell.text);
      columns[i].build.add(cell.build);
    });
  }
  const few = (values) => values.size <= FEW_VALUES && values.size < rows.length;
  return table.map((cells) =>
    cells.flatMap((cell, i) => {
      const traits = [];
      if (!cell.text || cell.text === "-" || cell.text === "—") traits.push(`${i}:empty`);
      else if (few(columns[i].text)) traits.push(`${i}:${cell.text}`);
      if (columns[i].build.size <= FEW_VALUES) traits.push(`${i}:${token(hash(cell.build))}`);
      return traits;
    }),
  );
}

// Maps those children of `parent` that are rows to their records; null for one to pass over.
function rowsAmong(parent, children, shape, inRow) {
  let rows = children.filter(isTabular);
  const tabular = rows.length > 0;
  if (!tabular) {
    if (inRow || children.length < 3 || parent.matches("tr, [role=row], svg, svg *")) return null;
    const groups = Map.groupBy(children, buildOf);
    rows = [...groups.values()].reduce((most, group) => (group.length > most.length ? group : most));
    if (rows.length < 3 || rows.length * 2 < children.length) return null;
    // The sections of a page are built alike too, but hold far more than an item does.
    // A list has items of like size; the parts of a layout differ widely.
    const heights = rows.slice(0, 8).map((row) => row.offsetHeight).filter(Boolean);
    if (rows.length < 6 && Math.max(...heights) > 3 * Math.min(...heights)) return null;
    if (rows.some((row, i) => i < 8 && isSection(row))) return null;
  }
  const header = tabular && parent.closest("table, [role=grid], [role=table]")?.querySelector("th, [role=columnheader]");
  const list = token(hash(header ? header.textContent.replace(/[^\p{L}]/gu, "") : "", shape));
  const shapes = recordShapes(parent, rows);
  const traits = traitsOf(rows).map((shown, index) => [...shown, ...(shapes?.[index] ?? [])]);
  const known = new Set();
  const records = new Map();
  rows.forEach((row, index) => {
    const novel = traits[index].some((trait) => !known.has(trait));
    traits[index].forEach((trait) => known.add(trait));
    const whole = index < ROWS_READ_WHOLE || index === rows.length - 1 || row.matches(NATIVE);
    if (!whole && !novel) {
      records.get(rows[0]).twins++;
      leftOut.add(LONG_LIST);
      return void records.set(row, null);
    }
    const size = rows.length;
    records.set(row, { list, index, size, label: rowLabel(row), tabular, traits: traits[index], twins: 0, is_record: tabular || Boolean(shapes?.[index]) });
  });
  return records;
}
