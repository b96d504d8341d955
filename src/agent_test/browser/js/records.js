// The records that the app's API gave this page. Rows that look alike may differ in these.

const KEPT_REPLIES = 12;
const MAX_REPLY_CHARACTERS = 2_000_000;
const MAX_RECORDS = 1000; // of one list
const MAX_RECORD_FIELDS = 120;
const REPLY_DEPTH = 6;

let replies = []; // the latest first

// Nothing is parsed until the page shows a list.
function keepReply(body, url) {
  const isData = typeof body === "string" ? body.length <= MAX_REPLY_CHARACTERS && /^\s*[[{]/.test(body) : isPlainData(body);
  if (isData) replies = [{ body, url, at: now() }, ...replies.slice(0, KEPT_REPLIES - 1)];
  return body;
}

function keepResponse() {
  keepReply(this.response, this.responseURL);
}
wrap(XMLHttpRequest.prototype, "send", (native, request, args) => {
  request.addEventListener("load", keepResponse);
  return Reflect.apply(native, request, args);
});

const isRecord = (value) => Object.prototype.toString.call(value) === "[object Object]";
const isPlainData = (value) => Array.isArray(value) || isRecord(value);

function* listsIn(value, depth = 0) {
  if (!isPlainData(value) || depth > REPLY_DEPTH) return;
  if (Array.isArray(value) && value.length >= 3 && value.slice(0, 3).every(isRecord)) yield value.slice(0, MAX_RECORDS);
  else for (const inner of Object.values(value).slice(0, MAX_RECORD_FIELDS)) yield* listsIn(inner, depth + 1);
}

// A record's values by their paths, such as "owner.name".
function fieldsOf(record, fields = new Map(), path = "", depth = 0) {
  for (const [key, value] of Object.entries(record ?? {})) {
    if (fields.size >= MAX_RECORD_FIELDS) break;
    fields.set(path + key, value);
    if (isRecord(value) && depth < 2) fieldsOf(value, fields, `${path}${key}.`, depth + 1);
  }
  return fields;
}

function kindOfValue(value) {
  if (value === undefined || value === null || typeof value === "boolean") return String(value);
  if (typeof value === "number") return value > 0 ? "number" : value < 0 ? "negative" : "zero";
  const type = Array.isArray(value) ? "list" : typeof value;
  return value.length === 0 ? `empty ${type}` : type;
}

// For each record, what it has that not all have: a null, another type, or a value out of a few.
function shapesOf(records) {
  const shapes = records.map(() => []);
  for (const path of new Set(records.flatMap((fields) => [...fields.keys()]).slice(0, 20_000))) {
    const values = records.map((fields) => fields.get(path));
    const words = new Set(values.filter((value) => typeof value === "string"));
    const isEnum = words.size <= FEW_VALUES && 2 * words.size <= values.length && [...words].every((word) => /^[\w.-]{0,30}$/.test(word) && !/^\d/.test(word));
    const kinds = values.map((value) => (isEnum && words.has(value) ? `"${value}"` : kindOfValue(value)));
    if (new Set(kinds).size > 1) kinds.forEach((kind, i) => shapes[i].push(`data:${token(hash(`${path}=${kind}`))}`));
  }
  return shapes;
}

// Each list of a reply, with the texts that only one of its records has.
function readReply({ body }) {
  try {
    return [...listsIn(typeof body === "string" ? JSON.parse(body) : body)].map((list) => {
      const records = list.map((record) => fieldsOf(record));
      const owners = new Map();
      records.forEach((fields, index) => {
        for (const value of fields.values()) {
          const text = /^(string|number)$/.test(typeof value) ? collapseSpaces(String(value)) : "";
          if (text) owners.set(text, (owners.get(text) ?? index) === index ? index : -1);
        }
      });
      return { owners, records, shapes: null };
    });
  } catch {
    return []; // it only began like JSON
  }
}

// The texts of a row, whole and then word by word, as in "Order #1042".
function textsIn(row) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (texts.length < 30 && walker.nextNode()) {
    const text = collapseSpaces(walker.currentNode.data);
    if (text) texts.push(text);
  }
  return [...texts, ...texts.flatMap((text) => text.split(/[\s#]+/, 4))];
}

// The record that has most of a row's texts, or -1. A short text may be there by chance.
function recordOf(texts, owners) {
  const votes = new Map();
  let best = -1;
  for (const text of texts) {
    const owner = owners.get(text) ?? -1;
    if (owner < 0) continue;
    votes.set(owner, (votes.get(owner) ?? 0) + text.length);
    if (votes.get(owner) > (votes.get(best) ?? 0)) best = owner;
  }
  return best;
}

const matchedLists = new WeakMap();

// For each row the shape of its record, or null. Null for all, if no reply has most of the rows.
function recordShapes(parent, rows) {
  const lists = replies.flatMap((reply) => (reply.lists ??= readReply(reply)));
  if (!lists.length) return null;
  const known = matchedLists.get(parent);
  const text = parent.textContent;
  if (known?.latest === lists[0] && known.text === text && known.size === rows.length) return known.shapes;
  const texts = rows.slice(0, MAX_RECORDS).map(textsIn);
  let shapes = null;
  let most = Math.max(1, texts.length / 2);
  for (const list of lists) {
    const found = texts.map((each) => recordOf(each, list.owners));
    const count = new Set(found.filter((index) => index >= 0)).size;
    if (count <= most) continue;
    most = count;
    list.shapes ??= shapesOf(list.records);
    shapes = found.map((index) => list.shapes[index] ?? null);
  }
  matchedLists.set(parent, { latest: lists[0], text, size: rows.length, shapes });
  return shapes;
}
