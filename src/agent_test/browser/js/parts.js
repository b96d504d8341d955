// What a control is made of, wherever it stands: by this a component is known on another page.

const PART_DEPTH = 3; // the control, and the elements that are nearest around it
const ICON_CLASS = /^(?:fa|bi|mdi|icon|octicon|glyphicon|anticon|lucide|ti|pi|dashicons)-([a-z][a-z-]+)$/;
const ICON_STYLE = /^(fw|solid|regular|light|brands|xs|sm|lg|xl|small|large|spin|only|button|btn|left|right|wrapper)$/;

const withoutNumbers = (text) => text.replace(/\d+/g, "");

// By custom the first class names the thing, and later ones its state.
function partOf(element) {
  let markup = "";
  for (let node = element, i = 0; node && node !== document.body && i < PART_DEPTH; node = parentOf(node), i++) {
    markup += `<${node.localName} ${attribute(node, "role")} ${withoutNumbers(stableAttribute(node, "class").split(" ", 1)[0])}`;
  }
  return token(hash(markup));
}

const sourceHashes = new WeakMap();
function sourceHash(handler) {
  if (typeof handler !== "function") return 0;
  if (!sourceHashes.has(handler)) sourceHashes.set(handler, hash(codeOf(handler).slice(0, 400)));
  return sourceHashes.get(handler);
}

// Alike for controls that have the same handlers, and the same attributes for a delegated one to go by.
function wiringOf(element) {
  const props = reactProps(element) || {};
  const listener = listeners.get(element)?.onClick;
  // Vue adds one listener of its own, and keeps the app's as the `value` of that.
  const handlers = [props.onClick, props.onChange, listener?.value ?? listener];
  const declared = [...DECLARED, "onchange", "data-testid", "data-target", "data-bs-target"].map((name) => stableAttribute(element, name));
  return token(hash(withoutNumbers(declared.join()) + stableIdOf(element) + handlers.map(sourceHash).join()));
}

// The name of the icon that a control shows, if its markup gives one.
function glyphOf(element) {
  for (const part of [element, ...element.querySelectorAll("i, svg, use, span")].slice(0, 6)) {
    const classes = attribute(part, "class").split(" ").map((each) => ICON_CLASS.exec(each)?.[1]);
    const sprite = part.localName === "use" && (attribute(part, "href") || attribute(part, "xlink:href")).split("#")[1];
    const name = attribute(part, "data-icon") || sprite || classes.find((each) => each && !ICON_STYLE.test(each));
    if (name) return collapseSpaces(name.replace(/[_-]/g, " "), 40);
  }
  return "";
}

const VALUE_EVENTS = ["change", "input"];
const FIELD_EVENTS = [...VALUE_EVENTS, "click", "mousedown", "focus", "focusin", "blur", "focusout", "keydown", "keyup", "keypress"];
const heardEvents = new WeakMap();
let pageWideCode = ""; // of the listeners that get every field's changes
listenerWatchers.push((target, type, listener) => {
  if (target instanceof Element && target !== document.body) {
    if (FIELD_EVENTS.includes(type)) heardEvents.set(target, (heardEvents.get(target) ?? new Set()).add(type));
  } else if (VALUE_EVENTS.includes(type) && typeof listener === "function" && pageWideCode.length < 50000) {
    pageWideCode += codeOf(listener);
  }
});

const isOfJQuery = (key) => typeof key === "string" && /^jQuery\d+/.test(key);
const jQueryEventsOf = (node) => node[Object.keys(node).find(isOfJQuery)]?.events ?? {};
function listensItself(element, type) {
  const byJQuery = jQueryEventsOf(element)[type];
  return Boolean(element[`on${type}`] || (byJQuery ? byJQuery.some((each) => !each.selector) : heardEvents.get(element)?.has(type)));
}

// Returns a function that tells, for one scan, which controls nothing but the browser works.
function plainControls() {
  const selectors = new Map(); // those of jQuery's delegated handlers that each element matches
  const known = new Map();
  // A digest of the handlers that get a node's events: 0 for none, null if one watches its values.
  const handlersAround = (node) => {
    if (!node) return 0;
    if (known.has(node)) return known.get(node);
    let digest = handlersAround(node === document.documentElement ? document : parentOf(node));
    const events = jQueryEventsOf(node);
    for (const selector of new Set(FIELD_EVENTS.flatMap((type) => events[type] ?? []).map((each) => each.selector))) {
      for (const each of selector ? selectAll(node, selector) : []) selectors.set(each, (selectors.get(each) ?? "") + selector);
    }
    if (digest !== null && node !== document && node !== document.body) {
      const isWatched = VALUE_EVENTS.some((type) => listensItself(node, type));
      digest = isWatched ? null : hash((selectors.get(node) ?? "") + (listensItself(node, "click") ? wiringOf(node) : ""), digest);
    }
    known.set(node, digest);
    return digest;
  };
  return (element, control) => {
    if (!(control.entry ? element.form : control.href && leadsToAShownPart(element))) return {};
    // A framework keeps its handlers and its state in properties of the element.
    const isManaged = Reflect.ownKeys(element).some((key) => !isOfJQuery(key) && !/^\d+$/.test(String(key)));
    if (isManaged || FIELD_EVENTS.some((type) => listensItself(element, type))) return {};
    const code = pageWideCode + [window, document, document.body].flatMap((each) => [each.onchange, each.oninput]).join("");
    const names = [attribute(element, "id"), attribute(element, "name")].filter(Boolean);
    if (names.some((name) => [..."\"'`"].some((quote) => code.includes(name + quote)))) return {};
    const around = handlersAround(element);
    if (around === null) return {};
    const marks = element.getAttributeNames().filter((name) => name === "class" || /^(?!aria-).*[-:@]/.test(name));
    const markup = withoutNumbers(marks.map((name) => name + attribute(element, name)).join());
    const form = element.form ? attribute(element.form, "id") + attribute(element.form, "action").split("?")[0] : "";
    return { plain: token(hash(element.localName + element.type + markup + form, around)), is_overheard: around !== 0 };
  };
}

function leadsToAShownPart(link) {
  const [page, id] = link.href.split?.("#") ?? [];
  return Boolean(id) && page === location.href.split("#")[0] && Boolean(document.getElementById(id)?.checkVisibility());
}
