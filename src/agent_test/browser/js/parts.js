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
  if (!sourceHashes.has(handler)) sourceHashes.set(handler, hash(Function.prototype.toString.call(handler).slice(0, 400)));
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
