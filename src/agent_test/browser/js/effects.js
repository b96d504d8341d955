// Tells whether a click had any effect at all, and what might excuse a control that had none.

const FEEDBACK_CLASS = /ripple|wave|focus|hover|pressed|\bink\b/i;
const TICKS = /\d:\d\d|\d ?(s|sec\w*|min\w*)\b|\bago\b/;
const IS_CHOSEN = /(^|[\s_-])(active|selected|current|checked|chosen|on|disabled|readonly)($|[\s_-])|[a-z](Active|Selected|Current)\b/;

let click = null; // the one under way

function noteEffect() {
  if (click) click.effect = true;
  effects.disconnect();
}

function isEffect({ type, target, attributeName, oldValue, addedNodes, removedNodes }) {
  const element = target.nodeType === Node.ELEMENT_NODE ? target : target.parentElement;
  if (!element || element.closest("head")) return false;
  if (type === "attributes") {
    const value = element.getAttribute(attributeName);
    if (value === oldValue || FEEDBACK_CLASS.test(attributeName)) return false;
    if (attributeName === "class") {
      const [was, is] = [oldValue, value].map((names) => (names ?? "").split(/\s+/).filter((name) => !FEEDBACK_CLASS.test(name)).join(" ").trim());
      if (was === is) return false;
    }
  }
  const nodes = [...addedNodes, ...removedNodes];
  const ripples = (node) => node.nodeType === Node.ELEMENT_NODE && /ripple|wave/i.test(attribute(node, "class")) && !node.textContent;
  if (closestWhere(element, ripples, 3) || (nodes.length && nodes.every(ripples))) return false;
  const onlyText = type === "characterData" || (type === "childList" && nodes.every((node) => node.nodeType === Node.TEXT_NODE));
  return !(onlyText && TICKS.test(element.textContent) && clocks.has(element));
}
const effects = new MutationObserver((records) => records.some(isEffect) && noteEffect());

// A text that changes between clicks is a clock's.
const clocks = new WeakSet();
const ticks = new MutationObserver((records) => {
  for (const { target } of records) clocks.add(target.nodeType === Node.ELEMENT_NODE ? target : (target.parentElement ?? target));
});

const noting = (native, self, args) => (noteEffect(), Reflect.apply(native, self, args));
for (const [owner, ...names] of [
  [window.Clipboard?.prototype, "writeText", "write", "readText", "read"],
  [Document.prototype, "execCommand", "exitFullscreen"],
  [Element.prototype, "requestFullscreen", "scrollIntoView", "scrollTo", "scrollBy", "animate"],
  [Storage.prototype, "setItem", "removeItem", "clear"],
  [window.IDBObjectStore?.prototype, "put", "add", "delete", "clear"],
  [HTMLMediaElement.prototype, "play", "pause"],
  [HTMLInputElement.prototype, "showPicker", "select"],
  [HTMLElement.prototype, "click"],
  [window.WebSocket?.prototype, "send"],
  [window.Worker?.prototype, "postMessage"],
  [window.BroadcastChannel?.prototype, "postMessage"],
  [Navigator.prototype, "share"],
  [window.Geolocation?.prototype, "getCurrentPosition", "watchPosition"],
  [window.MediaDevices?.prototype, "getUserMedia", "getDisplayMedia"],
  [window.CredentialsContainer?.prototype, "get", "create"],
  [window.SpeechSynthesis?.prototype, "speak"],
  [window.AudioScheduledSourceNode?.prototype, "start"],
  [window.Notification, "requestPermission"],
  [History.prototype, "back", "go", "forward"],
  [window, "open", "scroll", "scrollTo", "scrollBy", "showOpenFilePicker", "showSaveFilePicker"],
]) names.forEach((name) => wrap(owner, name, noting));
// What is given the focus may have it already.
wrap(HTMLElement.prototype, "focus", (native, self, args) => {
  if (click && self instanceof Node && !holds(click.element, self) && !holds(self, click.element)) noteEffect();
  return Reflect.apply(native, self, args);
});
for (const type of ["invalid", "change", "reset", "toggle", "copy"]) addEventListener(type, noteEffect, true);
addEventListener("focusin", (event) => {
  const [target] = event.composedPath();
  if (click && !holds(click.element, target) && !holds(target, click.element)) noteEffect();
}, true);
addEventListener("transitionrun", ({ target, propertyName }) => {
  if (click && /opacity|visibility|height|width/.test(propertyName) && !holds(click.element, target) && target.textContent) noteEffect();
}, true);
addEventListener("scroll", ({ target }) => {
  if (click && target !== document && !holds(target, click.element)) noteEffect();
}, true);

// What a click may change without touching the markup.
function unmarkedState(element) {
  const scrolled = [];
  closestWhere(element, (node) => void scrolled.push(node.scrollTop, node.scrollLeft));
  const fields = [...document.querySelectorAll("input, textarea, select")].slice(0, 300).map((each) => `${each.value}${each.checked}`);
  const toTop = attribute(element, "href") === "#";
  try {
    return [toTop || scrollY, scrolled, fields, document.cookie, document.title].join();
  } catch {
    return ""; // a sandboxed frame has no cookies
  }
}

function watchClick(element) {
  ticks.disconnect();
  effects.disconnect();
  click = element && { element, effect: false, state: unmarkedState(element) };
  if (!click) return;
  const options = { subtree: true, childList: true, attributes: true, attributeOldValue: true, characterData: true };
  for (const root of new Set([document, element.getRootNode()])) effects.observe(root, options);
}

function hasClickHandler(element) {
  const own = (node) => (reactProps(node) ? /^on(Click|Mouse|Pointer|Submit)/m.test(Object.keys(reactProps(node)).filter((key) => reactProps(node)[key]).join("\n")) : handlersOf(node).click);
  return Boolean(element.form || closestWhere(element, own) || handlersOf(document.body).click || delegatesClicks());
}
let delegations = 0;
let readsTheHash = false;
listenerWatchers.push((target, type) => {
  const everywhere = !target || target === window || target === document;
  if (everywhere && type === "click") delegations++;
  if (everywhere && type === "hashchange") readsTheHash = true;
});
const delegatesClicks = () => delegations > 0 || Boolean(document.onclick);

// Its own code shows that it has none: an empty handler, or in React none at all.
const EMPTY_FUNCTION = /^(function\s*\w*\s*\([^)]*\)|\([^)]*\)\s*=>|\w+\s*=>)\s*(\{\s*(void 0;?)?\s*\}|void 0|null|undefined)$/;
function isUnwired(element) {
  const props = reactProps(element);
  const own = props ? props.onClick : element.onclick;
  if (element.form || listeners.get(element)?.click) return false;
  if (own) return EMPTY_FUNCTION.test(String(own));
  return Boolean(props) && !closestWhere(element, (node) => handlersOf(node).click || handlersOf(node).hover);
}

// The pointer opens such a menu on its way to the click.
function hasOpenMenu(element) {
  if (element.matches("[aria-haspopup][aria-expanded=true]")) return true;
  const isMenu = (node) => node && !node.contains(element) && node.querySelector(`${NATIVE}, li, [role]`) &&
    /absolute|fixed/.test(getComputedStyle(node).position) && isVisible(node);
  if (isMenu(element.lastElementChild) || closestWhere(element, (node) => isMenu(node.nextElementSibling), 2)) return true;
  // A library draws it at the end of the document, but next to its button.
  const own = element.getBoundingClientRect();
  const isNear = (box) => Math.max(box.top - own.bottom, own.top - box.bottom, box.left - own.right, own.left - box.right) < 80;
  const layer = closestWhere(element, (node) => getComputedStyle(node).position === "fixed" || node.matches(DIALOG));
  const afloat = lastScan.controls.filter((each) => each.floating).map(({ ref }) => elements.get(ref)).filter((each) => each !== element && !layer?.contains(each));
  return Boolean(closestWhere(element, (node) => handlersOf(node).hover, 3)) && afloat.some((each) => isNear(each.getBoundingClientRect()));
}

function standsOut(element) {
  const item = element.parentElement?.childElementCount === 1 ? element.parentElement : element;
  const peers = [...(item.parentElement?.children ?? [])].filter((each) => each !== item && each.localName === item.localName)
    .map((each) => (item === element ? each : each.firstElementChild)).filter((each) => each?.localName === element.localName);
  const look = (node) => {
    const { fontWeight, fontSize } = getComputedStyle(node);
    return [attribute(node, "class"), attribute(node, "style"), item === element ? "" : attribute(node.parentElement, "class"), fontWeight, fontSize].join();
  };
  return peers.length > 0 && peers.every((peer) => look(peer) !== look(element));
}

// "Add" has nothing to do beside an empty field, nor "Remove" beside a list with nothing chosen.
// An editor draws its placeholder as text, and so counts as empty whatever it shows.
const EDITOR = "[contenteditable]:not([contenteditable=false]), .CodeMirror, .monaco-editor, .ace_editor, textarea ~ * iframe";
function lacksInput(element) {
  const hasEmpty = (node, fields) => [...node.querySelectorAll(fields)].some((each) => !each.value);
  const fields = "input:not([type=hidden], [type=checkbox], [type=radio], [type=search], [type=submit], [type=button]), textarea, select";
  const isItsGroup = (node) => node === element.parentElement || node.querySelectorAll(NATIVE).length <= 3;
  return Boolean(
    (element.form && hasEmpty(element.form, fields)) ||
    closestWhere(element, (node) => hasEmpty(node, isItsGroup(node) ? fields : "select[multiple]"), 4) ||
    closestWhere(element, (node) => node.querySelector(EDITOR) || (node.localName !== "main" && hasEmpty(node, "textarea")), 6),
  );
}

// Whether it is a link that the browser has followed, since no script took the click for itself.
addEventListener("click", (event) => click && (click.event = event), true);
const wasFollowed = ({ element, event }) => attribute(element, "href").startsWith("#") && Boolean(event) && !event.defaultPrevented;

// In a menu or a row of links, the others lead to pages.
function isTheOddLink(element) {
  const group = closestWhere(element.parentElement, (node) => node.querySelectorAll("a[href]").length > 1, 3);
  const links = [...(group?.querySelectorAll("a[href]") ?? [])];
  const letters = (node) => node.textContent.match(/\p{L}/gu)?.length ?? 0;
  const isOfLinks = group && links.reduce((sum, link) => sum + letters(link), 0) > 0.6 * letters(group);
  return isOfLinks && 2 * links.filter((link) => !/^(#|javascript:)/i.test(attribute(link, "href"))).length >= links.length;
}

// The control that was clicked last, if nothing whatever came of it.
function idleClick() {
  const last = click;
  if (!last || last.effect || effects.takeRecords().some(isEffect)) return [];
  const { element } = last;
  if (!element.isConnected || unmarkedState(element) !== last.state) return [];
  ticks.observe(document, { subtree: true, childList: true, characterData: true });
  const marked = (node) => IS_CHOSEN.test(attribute(node, "class").replace(/\S+:\S+/g, "")) ||
    node.matches("[aria-current]:not([aria-current=false]), [aria-selected=true], [aria-pressed=true], [aria-checked=true][role*=radio], :checked[type=radio], [aria-readonly=true], [readonly], [data-active]:not([data-active=false]), [data-state=active], [data-state=on], [data-disabled], [draggable=true], [aria-roledescription]");
  const item = element.parentElement?.matches("li, :has(> :only-child)") ? [element.parentElement] : [];
  if ([element, ...item].some(marked) || /grab|move|resize|not-allowed|help|text/.test(getComputedStyle(element).cursor)) return [];
  if (/logo|brand|drag|handle/i.test(classAndIdOf(element)) || hasOpenMenu(element)) return [];
  const fragment = /#([^/!].*)/.exec(attribute(element, "href"))?.[1];
  if (fragment && [...document.querySelectorAll("[id], a[name]")].some((each) => [each.id, each.name].some((id) => id && (id === fragment || encodeURI(id) === fragment)))) return [];
  const hints = {
    "has-handler": hasClickHandler(element),
    unwired: isUnwired(element),
    "to-top": attribute(element, "href") === "#",
    followed: wasFollowed(last) && !handlersOf(element).click,
    "odd-link": element.localName === "a" && isTheOddLink(element),
    "reads-the-hash": readsTheHash || Boolean(window.onhashchange),
    authored: isAuthored(element),
    "button-class": /btn|button/i.test(attribute(element, "class")),
    english: /^(en|$)/i.test(document.documentElement.lang),
    "stands-out": standsOut(element),
    "empty-field": lacksInput(element),
    "has-media": shown("canvas, video, audio, iframe, embed, object", 1).length > 0,
    "timer-set": [...timers.values()].some(({ ms }) => ms > 500 && ms <= 15000),
    tooltip: element.matches("[aria-describedby], [data-tooltip], [data-tip], [data-bs-toggle=tooltip]"),
  };
  return [flawAt(element, "idle", { hints: Object.keys(hints).filter((hint) => hints[hint]) })];
}
