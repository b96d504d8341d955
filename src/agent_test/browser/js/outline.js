// The page as lines for a reader: its text, headings and rows, with the controls in their places.

const MAX_LINES = 5000;
const LONGEST_TEXT = 500000;
const FOLD_BEYOND = 60; // a longer list shows one window of its rows, and its last few
const ROWS_IN_WINDOW = 30;
const LAST_ROWS = 3;
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";
const TABLE = "table, [role=table], [role=grid], [role=treegrid]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const LIVE = "[role=alert], [role=status], [aria-live]";

function nodesOf(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  if (element.localName === "details" && !element.open) {
    return [...element.children].filter((child) => child.localName === "summary");
  }
  return assigned.length ? assigned : [...(shadowOf(element) ?? element).childNodes];
}

// The rows of a long list that are left out, each with its number from 1.
function foldedRows(nodes, firstRow) {
  const folded = new Map();
  if (nodes.length <= FOLD_BEYOND) return folded;
  const visible = nodes.filter((node) => node.checkVisibility?.());
  const groups = [...Map.groupBy(visible, (node) => node.localName).values()];
  const rows = groups.find((group) => group.length > FOLD_BEYOND && group.length > visible.length * 0.8);
  if (!rows || rows[0].matches(`${CELL}, br`)) return folded;
  rows.forEach((row, index) => {
    const inWindow = index + 1 >= firstRow && index + 1 < firstRow + ROWS_IN_WINDOW;
    if (!inWindow && index < rows.length - LAST_ROWS) folded.set(row, [index + 1, rows.length]);
  });
  return folded;
}

// What kind of line the element is as a whole, or "" if its parts make lines of their own.
function lineKind(element, style) {
  if (element.matches(HEADING)) {
    return "#".repeat(Math.min(6, Number(attribute(element, "aria-level") || element.localName[1]) || 2));
  }
  if (element.matches("tr, [role=row]")) return element.querySelector(TABLE) ? "" : "row";
  const item = element.matches("li, [role=listitem]");
  const across = style.display === "flex" && style.flexDirection === "row";
  if (!(item || across) || element.textContent.length > 300) return "";
  if (element.querySelector(`${HEADING}, ${TABLE}, ${DIALOG}, li, form`)) return "";
  return item ? "item" : "text";
}

function outline({ target, controls, firstRow }) {
  const root = target ? matching(target)[0] : document.body;
  const listed = new Set(controls.map((ref) => elements.get(ref)).filter(Boolean));
  const holders = new Set();
  for (const control of listed) {
    for (let node = parentOf(control); node && !holders.has(node); node = parentOf(node)) holders.add(node);
  }
  const backdrop = findBackdrop();
  const lines = [];
  let line = { kind: "text", parts: [] };
  let tables = 0;

  const end = (kind = "text", table = 0) => {
    const parts = line.parts.map((part) => (part.ref ? part : collapseSpaces(part, LONGEST_TEXT))).filter(Boolean);
    if (parts.some((part) => part.ref || /[^| ]/.test(part))) lines.push({ ...line, parts });
    line = { kind, table, parts: [] };
  };
  const write = (text) => {
    if (typeof line.parts.at(-1) === "string") line.parts[line.parts.length - 1] += text;
    else line.parts.push(text);
  };

  // Writes the control, and tells whether that says all that is in it.
  const writeControl = (element) => {
    const whole = element.matches("input, select, textarea") || element.isContentEditable ||
      (!holders.has(element) && !element.matches("tr, [role=row]") &&
        nameOf(element, roleOf(element)).includes(textOf(element)));
    line.parts.push({ ref: refs.get(element), named: whole || Boolean(statedName(element)) });
    return whole;
  };

  const visit = (element, outer) => {
    if (lines.length >= MAX_LINES || element.matches(NOT_THE_APP)) return;
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const boxed = element !== document.body && style.display !== "contents";
    if (!listed.has(element) && (style.display === "none" || (boxed && isHiddenBox(element, style, box)))) return;
    const context = { ...outer };
    context.floating ||= /fixed|absolute/.test(style.position);
    context.live ||= element.matches(LIVE);
    const readable = () =>
      style.visibility === "visible" && ((context.live && context.floating) || !isBehind(backdrop, element, box, context.floating));
    const isDialog = element.matches(DIALOG);
    if (isDialog) context.inLine = false;
    const kind = context.inLine ? "" : lineKind(element, style);
    const breaks = kind || (!context.inLine && (!/^(inline|contents)/.test(style.display) || element.localName === "br"));
    const gap = style.display === "inline" && element.localName !== "br" ? "" : " ";
    if (element.matches(TABLE)) context.table = ++tables;
    if (isDialog && readable()) {
      end("dialog");
      write(dialogName(element) || "untitled");
    }
    if (breaks) end(kind || "text", kind === "row" ? context.table : 0);
    context.inLine ||= Boolean(kind);
    if (element.matches(CELL) && line.kind === "row" && element.previousElementSibling) write(" | ");
    write(gap);

    const repeatsName = element.localName === "label" && listed.has(element.control) &&
      nameOf(element.control, roleOf(element.control)) === textOf(element);
    context.silent ||= repeatsName;
    const isComplete = listed.has(element) && writeControl(element);
    if (!isComplete && element.localName === "img" && element.alt && readable()) write(` (image: ${element.alt}) `);
    const isDrawing = element.matches("canvas, svg") && box.width >= 60 && box.height >= 40 && readable();
    if (isDrawing) write(` (drawing of ${Math.round(box.width)}x${Math.round(box.height)} pixels at '${selectorOf(element)}') `);
    if (!isComplete && !element.matches("select, textarea, iframe")) descend(element, context, readable);
    if (/^(a|de)scending$/.test(attribute(element, "aria-sort")) && readable()) {
      write(` (marked ${attribute(element, "aria-sort")})`);
    }
    write(gap);
    if (breaks) end();
  };

  const descend = (parent, context, readable) => {
    const nodes = nodesOf(parent);
    const folded = foldedRows(nodes, firstRow);
    let fold = null;
    for (const node of nodes) {
      if (folded.has(node)) {
        const [number, size] = folded.get(node);
        if (fold?.[1] === number - 1) fold[1] = number;
        else if (readable()) {
          end();
          lines.push({ kind: "fold", parts: [], table: context.table, fold: (fold = [number, number, size]) });
        }
      } else if (node.nodeType === Node.ELEMENT_NODE) visit(node, context);
      else if (node.nodeType === Node.TEXT_NODE && !context.silent && (!node.data.trim() || readable())) write(node.data);
    }
  };

  if (root) visit(root, { floating: false, live: false, inLine: false, silent: false, table: 0 });
  end();
  if (lines.length >= MAX_LINES) lines.push({ kind: "cut", parts: [] });
  return JSON.stringify(lines);
}
