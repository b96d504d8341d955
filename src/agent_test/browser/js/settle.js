// Tells when the page has finished reacting to an action: no timer of the action is due, no
// reply is being read and the DOM is still. Requests are watched from outside the page.

const QUIET_MS = 30;
const SMALL_REPLY = 100_000; // bytes; a larger script may still be compiling while the page is quiet
const LATE_MS = 3000; // timers up to this long count as part of the action
const TICKER_CHANGES = 10; // a node that changes this often in one action is a clock or a ticker
const SLIDE_CHANGES = 120; // the frames of a box that a script slides open or shut

const nativeTimeout = window.setTimeout.bind(window);
const nativeFrame = window.requestAnimationFrame.bind(window);
const now = performance.now.bind(performance);
const pause = (ms) => new Promise((resume) => nativeTimeout(resume, ms));
const frameWithin = (ms) => Promise.race([new Promise(nativeFrame), pause(ms)]);

let timers = new Map(); // those set since the action began
let firings = new Map();
let fired = [];
let changes = new WeakMap();
let lastChange = 0;
let readingBodies = 0;
const recurring = new Set();
const tickers = new WeakSet();
// The parser adds each cell by itself, whereas a script adds whole rows.
const servedCells = new WeakSet();
const isSliding = ({ style }) => style?.overflow === "hidden" && Boolean(style.height || style.width);

const touched = { markup: false, fields: false }; // since the last scan
addEventListener("input", () => void (touched.fields = true), true);

const observer = new MutationObserver((records) => {
  touched.markup = true;
  const seen = new Set();
  for (const record of records) {
    record.addedNodes.forEach(dropSpeculation);
    seen.add(record.target);
    if (record.target.localName === "tr" && document.readyState !== "complete") record.addedNodes.forEach((cell) => servedCells.add(cell));
  }
  for (const node of seen) {
    if (tickers.has(node)) continue;
    const count = (changes.get(node) ?? 0) + 1;
    changes.set(node, count);
    if (count > (isSliding(node) ? SLIDE_CHANGES : TICKER_CHANGES) && node !== document.body) tickers.add(node);
    lastChange = now();
    for (const timer of fired) if (lastChange - timer.at < 100) timer.changedPage = true;
  }
});
function watchMutations(root) {
  if (root.host?.matches(DEV_TOOLS)) return;
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}
watchMutations(document);

// A timer is known by its delay, its code and the place that set it.
function timerSignature(callback, delay) {
  const source = codeOf(callback).slice(0, 200);
  const frames = (new Error().stack ?? "").split("\n").slice(3, source.length < 60 ? 6 : 4);
  return token(hash(delay + source + frames.map((frame) => /\d+:\d+\)?$/.exec(frame)).join()));
}

wrap(window, "setTimeout", (native, self, [callback, delay, ...rest]) => {
  const ms = Number(delay) || 0;
  if (typeof callback !== "function") return native(callback, delay, ...rest);
  const signature = ms < 20 ? `short${ms}` : timerSignature(callback, ms);
  const repeats = firings.get(signature) ?? 0;
  if (ms >= 20 && repeats >= (ms >= 400 ? 2 : 4)) recurring.add(signature);
  const id = native(function (...args) {
    if (timers.delete(id)) {
      firings.set(signature, (firings.get(signature) ?? 0) + 1);
      if (ms >= 100 && fired.length < 50) fired.push({ signature, at: now(), changedPage: false });
    }
    return Reflect.apply(callback, this, args);
  }, delay, ...rest);
  if (ms >= 20 || repeats < 25) timers.set(id, { signature, ms });
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (native, self, [id]) => {
    timers.delete(id);
    return native(id);
  });
}

// A fetch counts as answered at its headers, since a body that nobody reads never finishes.
for (const name of ["json", "text", "blob", "arrayBuffer"]) {
  wrap(Response.prototype, name, (native, response, args) => {
    readingBodies++;
    return Reflect.apply(native, response, args).then((body) => keepReply(body, response.url)).finally(() => {
      readingBodies = Math.max(0, readingBodies - 1);
      lastChange = now();
    });
  });
}

let lastUse = { element: null, at: 0, wasLost: false };

function beginAction() {
  lastUse = { element: null, at: now(), wasLost: false };
  putOverlayAway();
  logged.clear();
  timers = new Map();
  firings = new Map();
  changes = new WeakMap();
  fired = [];
  readingBodies = 0;
  Object.assign(happened, { printed: false, leaving: false, launched: false });
}

function finishAnimations() {
  for (const animation of document.getAnimations()) {
    // Long ones are not transitions but countdowns, such as a toast's.
    const brief = animation.effect?.getComputedTiming().endTime <= 1500;
    if (brief && animation.playState === "running" && animation.playbackRate !== 0) {
      animation.finish();
      lastChange = now();
    }
  }
}

const reactRoot = (node) =>
  node[Object.keys(node).find((key) => key.startsWith("__reactContainer$"))]?.stateNode;

// A page that the server has rendered looks ready long before it answers a click.
const HYDRATION_MS = 8000;
let hydrated = false;
function isHydrating() {
  if (hydrated) return false;
  const loaded = performance.getEntriesByType("navigation")[0]?.loadEventStart || now();
  let waiting = false;
  if (window.next?.appDir || window.__next_f) {
    const tree = reactRoot(document)?.current;
    waiting = !tree?.child || Boolean(tree.memoizedState?.isDehydrated);
  } else if (window.__NUXT__) {
    waiting = document.getElementById("__nuxt")?.__vue_app__?.$nuxt?.isHydrating === true;
  }
  hydrated = document.readyState === "complete" && (!waiting || now() - loaded > HYDRATION_MS);
  return waiting && !hydrated && now() < 4 * HYDRATION_MS;
}

// React prepares a transition, such as a router's next page, without touching the DOM.
const TRANSITION_LANES = 0x3fffc0;
let stuckLanes = 0;
function pendingTransitions() {
  const containers = [document, ...[...(document.body?.children ?? [])].slice(0, 20)];
  return containers.reduce((lanes, node) => lanes | reactRoot(node)?.pendingLanes, 0) & TRANSITION_LANES;
}

async function settle({ cap, horizon, ignore, patience = 1 }) {
  const began = now();
  if (sheetOwner !== document) watchMutations(document);
  const ignored = new Set(ignore);
  const due = (most) =>
    [...timers.values()].filter(
      ({ ms, signature }) => ms <= most && !ignored.has(signature) && !recurring.has(signature),
    );
  const isIdle = () =>
    document.readyState !== "loading" &&
    readingBodies === 0 &&
    now() - Math.max(lastChange, began) >= QUIET_MS * patience &&
    due(horizon).length === 0 &&
    !isHydrating() &&
    (pendingTransitions() & ~stuckLanes) === 0;

  const arrived = [];
  const arrivals = new PerformanceObserver((list) => arrived.push(...list.getEntries()));
  arrivals.observe({ type: "resource" });
  while (now() - began < cap) {
    finishAnimations();
    if (isIdle()) {
      await frameWithin(50 * patience);
      if (isIdle()) break;
    }
    await pause(10);
  }
  stuckLanes = pendingTransitions();
  arrived.push(...arrivals.takeRecords());
  arrivals.disconnect();
  const isTakenIn = (reply) => now() - reply.responseEnd >= QUIET_MS * patience && reply.decodedBodySize < SMALL_REPLY;
  return {
    taken_in: arrived.filter(isTakenIn).map((reply) => reply.name),
    ...happened,
    hydrating: isHydrating(),
    overlay: readOverlay(),
    late: due(LATE_MS).map((timer) => timer.signature),
    recurring: [...recurring],
    idle: fired.filter((timer) => !timer.changedPage).map((timer) => timer.signature),
    active: fired.filter((timer) => timer.changedPage).map((timer) => timer.signature),
  };
}
