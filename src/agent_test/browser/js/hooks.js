// Runs before the page's own scripts, and records what a later scan cannot see: listeners and
// closed shadow roots. It also disarms what would hang a run or leave the browser.

const listeners = new WeakMap();
const shadowRoots = new WeakMap();
const WATCHED = new Set([
  "click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick", "contextmenu",
  "mouseenter", "mouseover", "pointerenter",
]);
const happened = { printed: false, leaving: false, launched: false };

function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: around });
}

const codeOf = (handler) => Function.prototype.toString.call(handler);

// Returns a list, each of whose functions is told of every call of the method.
function watchersOf(method) {
  const watchers = [];
  wrap(EventTarget.prototype, method, (native, target, args) => {
    for (const watcher of watchers) watcher(target, args[0], args[1]);
    return Reflect.apply(native, target, args);
  });
  return watchers;
}
const listenerWatchers = watchersOf("addEventListener");

const countListener = (change) => (target, type, listener) => {
  if (!WATCHED.has(type) || !(target instanceof Element)) return;
  const counts = listeners.get(target) ?? {};
  counts[type] = Math.max(0, (counts[type] ?? 0) + change);
  if (change > 0 && type === "click") counts.onClick = listener;
  listeners.set(target, counts);
};
listenerWatchers.push(countListener(1));
watchersOf("removeEventListener").push(countListener(-1));

wrap(Element.prototype, "attachShadow", (native, host, args) => {
  const root = Reflect.apply(native, host, args);
  shadowRoots.set(host, root);
  watchMutations(root);
  return root;
});

wrap(window, "print", () => {
  happened.printed = true;
});

// Addresses such as mailto: start another program, and no request shows them to the firewall.
function startsProgram(address) {
  const scheme = URL.parse(address, location.href)?.protocol ?? "about:";
  return scheme !== location.protocol && !/^(https?|about|blob|data|javascript):$/.test(scheme);
}
wrap(window, "open", (native, self, args) => {
  if (!startsProgram(args[0] ?? "")) return Reflect.apply(native, self, args);
  happened.launched = true;
  return null;
});
window.navigation?.addEventListener("navigate", (event) => {
  if (startsProgram(event.destination.url)) {
    happened.launched = true;
    event.preventDefault();
  } else if (!event.destination.sameDocument && event.downloadRequest === null) {
    happened.leaving = true;
  }
});

// The browser makes speculative prefetches itself, where the firewall cannot judge them. A launch
// switch stops them all; this is for a Chromium or an Electron that is too old to know it.
function dropSpeculation(node) {
  if (node.localName === "script" && node.type === "speculationrules") node.remove();
  else if (node.firstElementChild) node.querySelectorAll("script[type=speculationrules]").forEach(dropSpeculation);
}

function hash(text, seed = 0) {
  let value = seed | 0;
  for (let i = 0; i < text.length; i++) value = (Math.imul(value, 31) + text.charCodeAt(i)) | 0;
  return value;
}
const token = (value) => (value >>> 0).toString(36);
const collapseSpaces = (text, most = 80) =>
  text ? text.replace(/\s+/g, " ").trim().slice(0, most).toWellFormed().trim() : "";
const shadowOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
