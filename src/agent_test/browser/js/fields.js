// The fields of a thrown or logged object, as JSON. It runs none of the app's getters.
function () {
  const MAX_LEVELS = 4;
  const MAX_ITEMS = 12;
  let budget = 80;
  // What the browser's own objects say is in getters.
  const OF_THE_BROWSER = {
    Response: (it) => ({ status: it.status, url: it.url }),
    XMLHttpRequest: (it) => ({ status: it.status, url: it.responseURL }),
    Event: (it) => ({ type: it.type, message: it.message, reason: it.reason, target: it.target?.src ?? it.target?.href ?? it.target?.url }),
    Map: (it) => Object.fromEntries([...it].slice(0, MAX_ITEMS).filter(([key]) => typeof key === "string")),
  };

  function fieldsOf(value, above) {
    const kind = Object.keys(OF_THE_BROWSER).find((name) => value instanceof globalThis[name]);
    if (kind) return Object.entries(OF_THE_BROWSER[kind](value));
    const own = Object.entries(Object.getOwnPropertyDescriptors(value));
    // The outermost error's own words are known already.
    const isWanted = (key, { enumerable }) => (value instanceof Error && ["name", "message", "stack"].includes(key)
      ? above.length > 0 && key !== "stack" : enumerable || key === "cause" || key === "errors");
    return own.filter(([key, field]) => isWanted(key, field)).map(([key, field]) => [key, field.value]);
  }

  function copy(value, above) {
    if (typeof value === "string") return value.slice(0, 4000).toWellFormed();
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value === "bigint" || value instanceof URL || value instanceof RegExp) return String(value);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (above.includes(value) || above.length >= MAX_LEVELS || budget <= 0 || value === globalThis || ArrayBuffer.isView(value)) return "…";
    const isList = Array.isArray(value) || value instanceof Set;
    const all = isList ? [...value].slice(0, MAX_ITEMS + 1).map((item, at) => [at, item])
      : fieldsOf(value, above).filter(([, item]) => item !== undefined && typeof item !== "function");
    // Plain values come first, since a status or a reason says more than a request's settings.
    if (!isList) all.sort(([, a], [, b]) => (typeof a === "object") - (typeof b === "object"));
    budget -= Math.min(all.length, MAX_ITEMS);
    const kept = all.slice(0, MAX_ITEMS).map(([key, item]) => [String(key).toWellFormed(), copy(item, [...above, value])]);
    if (all.length > MAX_ITEMS) kept.push(["…", "…"]);
    return isList ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  }

  return copy(this, []);
}
