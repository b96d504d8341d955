// Keeps what a dev server adds to a page out of the way, and reads its error overlay.

const ERROR_OVERLAYS = "vite-error-overlay, nextjs-portal, #webpack-dev-server-client-overlay";
const DEV_TOOLS = `${ERROR_OVERLAYS}, #__next-build-watcher, #__vue-devtools-container__,
  #vue-inspector-container, #nuxt-devtools-container, nuxt-devtools-inspect-panel, nuxt-error-overlay,
  #vue-tracer-overlay, #svelte-inspector-host, astro-dev-toolbar, vite-plugin-checker-error-overlay,
  vite-devtools-dock-embedded, #react-refresh-overlay, .tsqd-parent-container, .TanStackRouterDevtools,
  [data-testid=tanstack_devtools], #react-scan-root, #__bs_notify__, #djDebugRoot, #djDebug, #flDebug,
  .sf-toolbar, .phpdebugbar, .profiler-results`;

// A style sheet of this kind is no change to the DOM, so hydration does not trip over it.
let devSheet;
let sheetOwner = null;
const hideDevTools = () => devSheet.replaceSync(`${DEV_TOOLS} { display: none !important }`);
function adoptDevSheet() {
  // A popup keeps its window, and so these scripts, from its first and empty document.
  if (sheetOwner !== document) {
    [sheetOwner, devSheet] = [document, new CSSStyleSheet()];
    hideDevTools();
  }
  if (!document.adoptedStyleSheets.includes(devSheet)) document.adoptedStyleSheets.push(devSheet);
}
adoptDevSheet();

// Only what tells of a failed build: the errors of running code are known already.
function overlayParts(overlay) {
  if (overlay.localName === "iframe") {
    return [overlay.contentDocument?.body].filter((body) => body?.textContent.includes("ERROR in"));
  }
  const ofNext = "[data-nextjs-dialog] [data-nextjs-terminal]";
  const parts = overlay.localName === "nextjs-portal" ? ofNext : ".message-body, .file, .frame";
  return [...(shadowOf(overlay)?.querySelectorAll(parts) ?? [])];
}

// An overlay that says something new stays in sight for one screenshot, but takes no click.
let overlayRead = "";
let overlayShown = false;
function readOverlay() {
  adoptDevSheet();
  for (const overlay of document.querySelectorAll(ERROR_OVERLAYS)) {
    const text = overlayParts(overlay).map((part) => part?.textContent.trim()).filter(Boolean).join("\n");
    if (!text || text === overlayRead) continue;
    overlayRead = text;
    overlayShown = overlay.inert = true;
    devSheet.replaceSync(`:is(${DEV_TOOLS}):not([inert]) { display: none !important }`);
    return text.slice(0, 1500).toWellFormed();
  }
  return "";
}
function putOverlayAway() {
  if (overlayShown) hideDevTools();
  overlayShown = false;
}

// Reloaders that speak over a socket are muted by the relay. These use an event stream.
const RELOADER = /\/(__webpack_hmr|esbuild)(\?|$)|\/__reload__\/|django-browser-reload\//;
for (const name of ["EventSource", "SharedWorker"].filter((each) => window[each])) {
  window[name] = new Proxy(window[name], {
    construct(native, args, kind) {
      const made = Reflect.construct(native, args, kind);
      for (const type of RELOADER.test(args[0]) ? ["message", "change"] : []) {
        (made.port ?? made).addEventListener(type, (event) => event.stopImmediatePropagation());
      }
      return made;
    },
  });
}
