// Lists the controls that a person could use right now, in document order.

const MAX_CONTROLS = 4000;
const SHARED = "nav, aside, header, footer, [role=navigation], [role=banner], [role=contentinfo]";
const SHARED_NAME = /(^|[\s_-])(navbar|sidebar|sidenav|side-nav|topbar|top-bar|appbar|app-bar|masthead|site-header|site-footer)($|\s)/i;
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const DIALOG_NAME = /(^|[\s_-])(modal|drawer|dialog|offcanvas)($|\s)/i;
const NOT_THE_APP = `script, style, template, noscript, [inert], [class*=scrollbar__thumb], ${ERROR_OVERLAYS},
  [data-testid=stAppDeployButton], [data-testid=stMainMenu], [data-testid=stStatusWidget]`;

const BROWSES = "summary, [aria-expanded], [aria-sort], [rel=next], [rel=prev]";
const PAGER_NAME = /paginat|pager/i;

const ATOMIC_CONTROL = `${NATIVE}, label:has(input), [role=button], [role=tab], [role=option]`;

const refs = new WeakMap();
let elements = new Map();
let sharedRegions = [];
let parked = new Set();
let lastRef = 0;
function refOf(element) {
  if (!refs.has(element)) refs.set(element, ++lastRef);
  elements.set(refs.get(element), element);
  return refs.get(element);
}

// A form's fields shadow its properties, `children` among them.
function childrenOf(element) {
  const tag = element.localName;
  if (tag === "form") return [...element.querySelectorAll(":scope > *")];
  const children = tag === "slot" ? element.assignedElements() : [];
  if (children.length) return children;
  for (let child = element.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}

function holds(outer, inner) {
  for (let node = inner; node; node = parentOf(node)) if (node === outer) return true;
  return false;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)); element = inner) {
    if (inner === element) break;
  }
  return element;
}

// The fixed layer that covers the whole window, as behind a modal dialog.
function findBackdrop() {
  const modal = [...document.querySelectorAll("dialog:modal")].pop();
  if (modal) return modal;
  for (let node = elementAt(2, innerHeight - 2); node; node = parentOf(node)) {
    if (getComputedStyle(node).position !== "fixed") continue;
    const box = node.getBoundingClientRect();
    return box.width * box.height > 0.9 * innerWidth * innerHeight ? node : null;
  }
  return null;
}

function isBehind(backdrop, element, box, floating) {
  if (!backdrop || holds(backdrop, element)) return false;
  if (backdrop.localName === "dialog") return true;
  const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  return hit ? holds(backdrop, hit) || !(floating || holds(element, hit)) : !floating;
}

function dialogName(element) {
  const heading = element.querySelector("h1, h2, h3, h4, h5, [class*=title i], legend");
  return statedName(element) || (heading ? textOf(heading) : "");
}

function entryOf(element) {
  const entry = {
    type: element.localName === "input" ? element.type : element.localName,
    key: attribute(element, "name") || stableAttribute(element, "id"),
    required: Boolean(element.required) || attribute(element, "aria-required") === "true",
  };
  if (element.localName === "select") {
    const others = [...element.options].filter((option) => !option.selected && !option.disabled);
    entry.value = element.value ? collapseSpaces(element.selectedOptions[0]?.label) : "";
    entry.options = others.filter((option) => option.value).slice(0, 30).map((option) => collapseSpaces(option.label));
    return entry;
  }
  for (const key of ["placeholder", "autocomplete", "inputmode", "pattern", "min", "max"]) {
    entry[key] = collapseSpaces(attribute(element, key), 200);
  }
  const value = collapseSpaces(String(element.value ?? element.textContent), 200);
  entry.value = element.type === "password" ? "*".repeat(Math.min(value.length, 1)) : value;
  entry.min_length = Math.max(0, element.minLength ?? 0);
  entry.max_length = Math.max(0, element.maxLength ?? 0);
  return entry;
}

function stateOf(element) {
  if (element.type === "checkbox" || element.type === "radio") return element.checked;
  if (element.localName === "summary") return Boolean(element.parentElement?.open);
  for (const name of ["aria-checked", "aria-selected", "aria-pressed", "aria-expanded"]) {
    if (element.hasAttribute(name)) return attribute(element, name) === "true";
  }
  return null;
}

function gestureOf(element, role) {
  if (element.localName === "select") return "select";
  const typed = element.matches("input, textarea") || element.isContentEditable;
  const takesText = /^(textbox|searchbox|spinbutton|combobox|slider)$/.test(role);
  return typed && takesText && (!element.readOnly || blocksAutofill(element)) ? "fill" : "click";
}

// The empty fields of a sign-in may be readonly until they get the focus.
function blocksAutofill(element) {
  if (element.value || !/^(text|email|tel|password)$/.test(element.type) || element.matches("[role=combobox], [aria-haspopup]")) return false;
  if (element.type === "password" || /username/.test(attribute(element, "autocomplete")) || /readonly/i.test(attribute(element, "onfocus"))) return true;
  const passwords = (element.form ?? element.getRootNode()).querySelectorAll("input[type=password]");
  return [...passwords].some((each) => each.readOnly && !each.value);
}

function describe(element, role, gesture, context) {
  const name = nameOf(element, role);
  const control = {
    ref: refOf(element), role, name, gesture, ...iconOf(element, name),
    shape: token(context.shape), css: context.css, part: partOf(element), wiring: wiringOf(element),
    disabled: element.matches(":disabled, [aria-disabled=true], .disabled, .disabled > a"),
    on: stateOf(element), heading: context.heading, floating: context.floating, panel: context.panel,
    dialog: context.dialog, form: context.form, row: context.row, shared: context.shared,
    test_id: ["data-testid", "data-test", "data-cy"].map((key) => attribute(element, key)).find(Boolean),
  };
  const href = element.localName === "a" && (attribute(element, "href") || attribute(element, "xlink:href"));
  if (href && gesture === "click" && !/^(#$|javascript:)/i.test(href)) {
    control.href = URL.parse(href, document.baseURI)?.href;
    control.asks_first = asksFirst(element);
  }
  if (gesture === "fill" || gesture === "select" || /^(checkbox|radio)$/.test(element.type)) {
    control.entry = entryOf(element);
  }
  const header = !name && context.heading && element.closest("th, [role=columnheader]");
  if (!name) control.glyph = glyphOf(element);
  if (header) control.column = textOf(header);
  control.submits = Boolean(element.form) && /^(submit|image)$/.test(element.type);
  const form = element.form ?? element.closest("form");
  if (form && /^post$/i.test(attribute(element, "formmethod") || attribute(form, "method"))) {
    const action = attribute(element, "formaction") || attribute(form, "action") || location.href;
    control.posts_to = URL.parse(action, document.baseURI)?.href ?? location.href;
  }
  if (!href && (context.browses || element.matches(BROWSES))) control.browses = true;
  control.language = document.documentElement.lang;
  return control;
}

// Navigation that every page has: marked as such, or a bar of links along the top or left edge.
function isSharedRegion(element, box, classes) {
  if (element.matches(SHARED)) return !element.matches(":is(section, article, form) :is(header, footer)");
  if (SHARED_NAME.test(classes)) return true;
  if (box.left > 2 || box.top + scrollY > 100 || box.width * box.height === 0) return false;
  const along = box.top + scrollY <= 2 && box.width > 0.9 * innerWidth && box.height <= 100;
  const down = box.width <= 350 && box.height > 0.7 * innerHeight;
  if (!along && !down) return false;
  const pointed = () => [...element.querySelectorAll("*")].slice(0, 60).filter((each) => getComputedStyle(each).cursor === "pointer");
  if (element.querySelectorAll("a[href]").length < 3 && !(down && pointed().length >= 4)) return false;
  return element.innerText?.trim() !== document.body.innerText.trim(); // or it is all of a short page
}

// What the element's descendants inherit from it: the dialog, form and region that they are in.
function contextOf(element, style, box, outer, found) {
  const context = { ...outer, pointer: style.cursor === "pointer", edge: edgeWithin(element, style, box, outer.edge) };
  const { position } = style;
  const role = attribute(element, "role");
  const classes = `${attribute(element, "class")} ${attribute(element, "id")}`;
  const lifted = position === "fixed" || position === "absolute";
  const layer = position === "fixed" || (lifted && !outer.row && style.zIndex !== "auto");
  if (layer || element.matches(":popover-open")) context.floating = true;
  if (element.matches(DIALOG) || (layer && outer.dialog === null && DIALOG_NAME.test(classes))) {
    Object.assign(context, { dialog: dialogName(element), floating: true, form: refOf(element) });
    Object.assign(context, { row: null, shared: null, main: true });
    found.layers.push({ element, name: `dialog:${context.dialog}` });
  } else if (/^(menu|listbox)$/.test(role) && (context.floating || lifted)) {
    Object.assign(context, { floating: true, row: null });
    found.layers.push({ element, name: `${role}:` });
  }
  if (element.localName === "form") context.form = refOf(element);
  if (element.localName === "main" || role === "main") context.main = true;
  // A whole list may be called "paginated", but only a bar is its pager.
  const isPager = box.height <= 120 && PAGER_NAME.test(classes) && !element.querySelector("table");
  if (role === "search" || element.localName === "search" || isPager) context.browses = true;
  if (role === "tabpanel") context.panel = statedName(element) || attribute(element, "id");
  if (element.matches("thead, [role=columnheader], tr:first-child:not(:has(td))")) context.heading = true;
  if (!context.shared && !context.main && !context.row && isSharedRegion(element, box, classes)) {
    // A region with a page's own title in it is that page's own, unless it is all navigation.
    const title = element.matches("nav, [role=navigation]") ? null : element.querySelector("h1, h2");
    const wrapsPage = element.querySelector("main, [role=main]");
    if (!wrapsPage) context.shared = token(hash(title?.textContent.replace(/\d+/g, "") ?? "", context.shape));
    if (!wrapsPage) sharedRegions.push(element);
  }
  return context;
}

function isHiddenBox(element, style, box) {
  const thinnest = Math.min(box.width, box.height);
  // A box of one pixel holds what is for screen readers, or the input of a styled checkbox.
  const holdsAField = () => element.querySelector("input:not([type=submit], [type=button], [type=reset], [type=image])");
  if (thinnest <= 1 && /hidden|clip/.test(style.overflow) && (thinnest < 1 || !holdsAField())) return true;
  if (style.opacity === "0" && style.pointerEvents === "none") return true;
  if (style.position !== "fixed") return false;
  const outside = box.right <= 0 || box.left >= innerWidth || box.bottom <= 0 || box.top >= innerHeight;
  return outside && box.width > 0 && box.height > 0;
}

// A styled checkbox is often a hidden input, which is operated through its label.
function surfaceOf(element) {
  if (!/^(checkbox|radio|file)$/.test(element.type)) return element;
  const box = element.getBoundingClientRect();
  if (box.width > 2 && box.height > 2 && getComputedStyle(element).pointerEvents !== "none") return element;
  return [...element.labels].find((label) => label.checkVisibility()) ?? element;
}

// An icon with nothing beside it is where a click on its button lands anyway.
function isAllOfItsControl(icon) {
  const control = icon.parentElement?.closest(ATOMIC_CONTROL);
  if (!control || textOf(control) !== textOf(icon)) return false;
  const isDrawn = (each) => each.checkVisibility() && Math.min(each.getBoundingClientRect().width, each.getBoundingClientRect().height) > 0;
  return [...control.querySelectorAll("*")].every((each) => each.contains(icon) || icon.contains(each) || !isDrawn(each));
}

// An icon component may listen for clicks wherever it is put. One that is all of its button shows that.
const wiringOfAnyIcon = new Set();
function isOwnTarget(icon) {
  if (isAllOfItsControl(icon)) return void wiringOfAnyIcon.add(wiringOf(icon));
  return icon.matches("[role], [tabindex], [aria-label], [title]") || !listeners.has(icon) || !wiringOfAnyIcon.has(wiringOf(icon));
}

const hasOwnText = (element, controls) =>
  textOf(element, true).length > controls.reduce((sum, each) => sum + each.name.length + 1, 0);

// A menu's item that only wraps a disabled link or button is disabled with it.
function shareDisabled(element, outer, inner) {
  const onlyWrapsIt = outer.ref === refs.get(element) && textOf(element) === textOf(elements.get(inner.ref));
  outer.disabled ||= onlyWrapsIt && inner.disabled;
}

const CHOSEN = /(^|[\s_-])(active|selected|current)($|\s)/i;
function inOneBar(tab, other) {
  const barOf = (element) => element.closest("[role=tablist]") ?? (element.closest("li") ?? element).parentElement;
  if (tab.role !== other.role) return false;
  const [one, two] = [tab, other].map((each) => elements.get(each.ref));
  // Tabs with ids of their own differ in shape.
  return tab.shape === other.shape || (Boolean(one.id && two.id) && barOf(one) === barOf(two));
}

function isChosenTab(control, controls) {
  if (control.shared || control.entry || control.row?.tabular || control.gesture !== "click") return false;
  if (control.role === "tab") return control.on === true;
  if (!/^(button|generic|link)$/.test(control.role) || !/\p{L}{2}/u.test(control.name)) return false;
  if ((control.floating && control.dialog === null) || (control.href && !/#[^/!]/.test(control.href))) return false;
  const element = elements.get(control.ref);
  const marked = [element, element.closest("li")].some((each) => each && CHOSEN.test(attribute(each, "class")));
  return marked && controls.some((other) => other !== control && inOneBar(control, other));
}

// Where no tabpanel says so, what follows a bar of tabs belongs to the chosen one.
function inferPanels(controls) {
  controls.forEach((tab, index) => {
    if (!isChosenTab(tab, controls)) return;
    const later = controls.slice(index + 1).filter((each) =>
      !inOneBar(tab, each) && !each.shared && each.dialog === tab.dialog && each.floating === tab.floating);
    if (!later.length || later[0].panel !== tab.panel) return;
    let scope = elements.get(tab.ref);
    while (scope && !holds(scope, elements.get(later[0].ref))) scope = parentOf(scope);
    for (const each of later) {
      if (each.row?.tabular || each.heading || each.href || !holds(scope, elements.get(each.ref))) continue;
      each.panel = tab.name.replace(/\d+/g, "");
    }
  });
}

function scanControls() {
  elements = new Map();
  sharedRegions = [];
  parked = new Set();
  leftOut.clear();
  const found = { controls: [], layers: [], omitted: 0 };
  const backdrop = findBackdrop();
  const hovers = hoverTriggers(document);
  const delegated = new Set(delegatedBy(document));
  const plainness = plainControls();
  // Each of these is a call into the browser, and the answers hold for the whole scan.
  const { body } = document;
  const { scrollX } = window;
  const halfTheWindow = 0.5 * innerWidth * innerHeight;

  const add = (element, role, gesture, context, at = found.controls.length) => {
    const surface = surfaceOf(element);
    const box = surface.getBoundingClientRect();
    if (box.width < 2 || box.height < 2 || box.right + scrollX <= 0) return;
    if (context.edge?.(box)) return void parked.add(element);
    if (!surface.checkVisibility({ visibilityProperty: true })) return;
    if (isBehind(backdrop, surface, box, context.floating)) return;
    if (found.controls.length >= MAX_CONTROLS) return void found.omitted++;
    const control = describe(element, role, gesture, context);
    if (gesture !== "hover") Object.assign(control, plainness(element, control));
    if (control.disabled || getComputedStyle(surface).pointerEvents !== "none") {
      found.controls.splice(at, 0, control);
    }
  };

  const visit = (element, outer) => {
    if (element.matches(NOT_THE_APP)) return;
    const style = getComputedStyle(element);
    const styledAway = element.localName === "input" && surfaceOf(element) !== element;
    const { display } = style;
    if (display === "none" && !styledAway) return;
    const box = element.getBoundingClientRect();
    const isBody = element === body;
    if (!styledAway && !isBody && display !== "contents" && isHiddenBox(element, style, box)) return;

    const role = roleOf(element);
    const context = contextOf(element, style, box, outer, found);
    const keys = Object.keys(element);
    const handlers = isBody ? {} : handlersOf(element, keys);
    if (keys.length) delegatedBy(element, keys).forEach((target) => delegated.add(target));
    if (shadowOf(element)) hoverTriggers(shadowOf(element)).forEach((each) => hovers.add(each));
    const start = found.controls.length;
    // A link that only wraps a button is one control, but a tree item holds others.
    const nested = outer.inControl && !element.matches("input, select, textarea, button, a[href]");
    if (role && !nested) add(element, role, gestureOf(element, role), context);
    if (element.localName !== "select" && (element.firstElementChild || shadowOf(element) || element.localName === "slot")) {
      const inControl = outer.inControl || element.matches(ATOMIC_CONTROL);
      descend(element, { ...context, inControl, delegate: handlers.click ? 3 : outer.delegate - 1 });
    }
    if (isBody || box.width * box.height > halfTheWindow) return;

    const inside = found.controls.length - start;
    if (role && !nested && inside === 2) shareDisabled(element, ...found.controls.slice(start));
    const plainRole = outer.isRow && outer.row?.tabular ? "row" : "generic";
    if (!role && !(element.localName === "label" && element.control)) {
      const pointed = context.pointer && !outer.pointer;
      const hasHandler = handlers.click || delegated.has(element);
      const ownArea = () => inside === 0 || outer.isRow || hasOwnText(element, found.controls.slice(start));
      const wanted = outer.inControl
        ? handlers.click && element.matches("svg, i, img, [class*=icon i], [class*=close i]") && isOwnTarget(element)
        : (hasHandler && (inside === 0 || outer.isRow || (context.pointer && ownArea()))) ||
          (pointed && ownArea()) ||
          (outer.isRow && outer.row?.tabular && outer.delegate > 0 && inside === 0);
      const isScrollbar = () => !element.textContent.trim() && element.closest("[role=scrollbar], [class*=scrollbar i]")?.textContent.trim() === "";
      if (wanted && !isScrollbar()) add(element, plainRole, "click", context, start);
    }
    if (handlers.dblclick && !role) add(element, plainRole, "dblclick", context, start);
    // A pressable button listens for it only to cancel a long press.
    if (handlers.rightclick && !outer.inControl && !element.matches("button, input, textarea, select, [contenteditable]")) {
      add(element, role || plainRole, "rightclick", context);
    }
    if (!handlers.hover && !hovers.has(element)) return;
    const opensMenu = (/menu|dropdown/i.test(attribute(element, "class")) && element.querySelector("ul, [role=menu]")) || element.hasAttribute("aria-haspopup");
    // A click on the one button inside it brings the pointer there anyway.
    const wrapsButton = inside === 1 && !found.controls.at(-1).href;
    const byScript = handlers.hover && !outer.inControl && (opensMenu || (!role && !handlers.click && !wrapsButton));
    if (!hovers.has(element) && !byScript) return;
    // Menus listen for the pointer only to stay open, and cells only to show a tooltip.
    const within = found.controls.slice(start).filter((each) => each.ref !== refs.get(element));
    const isOpenMenu = context.floating && within.length > 0 && !hasOwnText(element, within) && !(within.length === 1 && holdsWaitingControls(element));
    if (!hovers.has(element) && (isOpenMenu || element.matches("td, th"))) return;
    const name = nameOf(element, role);
    if (navigator.maxTouchPoints > 0 && matchMedia("(hover: none)").matches) {
      // A finger cannot hover, but a tap opens a menu that waits for the pointer.
      if (hovers.has(element) && found.controls.length === start) add(element, role || plainRole, "click", context, start);
    } else if (!within.some((each) => each.gesture === "hover" && each.name === name)) add(element, role || plainRole, "hover", context, start);
  };

  const descend = (parent, context) => {
    const shadow = shadowOf(parent);
    const children = shadow ? [...shadow.children] : childrenOf(parent);
    const listed = context.shared || context.inControl || parent === body ||
      parent.matches("[role=menu], [role=tablist], [role=toolbar], [role=menubar]");
    const rows = listed ? null : rowsAmong(parent, children, context.shape, Boolean(context.row));
    const counts = {};
    for (const child of children) {
      const tag = child.localName;
      counts[tag] = (counts[tag] ?? 0) + 1;
      const row = rows?.get(child);
      if (row === null) continue;
      const id = row || context.row ? "" : stableIdOf(child);
      // Cells keep their column, since each column has controls of its own.
      const column = context.isRow && context.row?.tabular ? counts[tag] : "";
      visit(child, {
        ...context,
        row: row ?? context.row,
        isRow: Boolean(row),
        shape: hash(tag + attribute(child, "role") + column + id, context.shape),
        css: id && !shadow ? `#${id}` : `${context.css}${shadow ? " " : " > "}${tag}:nth-of-type(${counts[tag]})`,
      });
    }
  };

  if (document.body && !window.frameElement?.matches(ERROR_OVERLAYS)) {
    visit(document.body, {
      shape: 0, css: "body", row: null, isRow: false, dialog: null, shared: null, main: false,
      floating: false, heading: false, panel: "", form: 0, pointer: false, inControl: false,
      delegate: 0, browses: false, edge: null,
    });
  }
  inferPanels(found.controls);
  const open = found.layers.filter(({ element }) => {
    const box = element.getBoundingClientRect();
    const shown = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    return shown && box.width > 0 && box.height > 0;
  });
  return { controls: found.controls, overlays: open.map(({ name }) => name), omitted: found.omitted };
}
