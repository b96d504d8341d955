// What an element is called, and what kind of control it is, if any.

const NATIVE = "a[href], button, input, select, textarea, summary";
const ROLES = new Set([
  "button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "checkbox",
  "radio", "switch", "combobox", "treeitem", "textbox", "searchbox", "slider",
]);
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button",
  color: "button", checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton",
  search: "searchbox",
};
const DECLARED = [
  "onclick", "data-action", "data-toggle", "data-bs-toggle", "data-href", "hx-get", "hx-post",
  "hx-put", "hx-patch", "hx-delete", "ng-click", "phx-click", "aria-haspopup",
];
const { getAttribute } = Element.prototype;
const attribute = (element, name) => getAttribute.call(element, name) ?? "";

// A name that a library draws at random, anew for each element: too little of it reads as words.
const READS_AS_A_WORD = /^(btn|lnk|ctl|ddl|txt|chk|(?=.*[aeiouy])(?!.*[^aeiouy]{5}|.*[jq][^aeiou])[a-z]{3,})$/i;
function isRandom(name) {
  if (name.length < 16 || !/^(?=.*[a-z])(?=.*[A-Z])[\w-]+$/.test(name)) return false;
  const pieces = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g);
  const words = pieces.filter((piece) => /[a-z]/.test(piece) && READS_AS_A_WORD.test(piece));
  const scraps = pieces.filter((piece) => /^([a-z]|[^aeiouy\d]{2})$/i.test(piece));
  return scraps.length > 1 || (pieces.length >= 4 && words.join("").length < 0.75 * pieces.join("").length);
}
function stableAttribute(element, name) {
  const value = attribute(element, name);
  return value && isRandom(value) ? "" : value;
}

// The element's id, if the next load is likely to give it the same.
const stableIdOf = (element) => /^[a-z][a-z_-]*$/i.exec(stableAttribute(element, "id"))?.[0] ?? "";

function roleOf(element) {
  const roles = attribute(element, "role");
  const stated = roles && roles.split(" ")[0];
  if (ROLES.has(stated)) return stated;
  switch (element.localName) {
    case "a":
      return element.hasAttribute("href") ? "link" : "";
    case "button":
    case "summary":
      return "button";
    case "select":
      return element.multiple ? "listbox" : "combobox";
    case "textarea":
      return "textbox";
    case "input":
      return element.type === "hidden" ? "" : (INPUT_ROLES[element.type] ?? "textbox");
    default:
      return element.isContentEditable && !element.parentElement?.isContentEditable
        ? "textbox"
        : "";
  }
}

// The text that a person reads in an element. `alone` leaves out the controls inside it.
function textOf(element, alone = false) {
  let text = "";
  const read = (node) => {
    if (text.length > 240) return;
    const { nodeType } = node;
    if (nodeType === Node.TEXT_NODE) text += node.data;
    if (nodeType !== Node.ELEMENT_NODE) return;
    let gap = "";
    if (node !== element) {
      if (node.matches("script, style, select, textarea, [aria-hidden=true]")) return;
      if (alone && node.matches("button, [role=button], [role=menu]")) return;
      const style = getComputedStyle(node);
      const { display } = style;
      if (display === "none") return;
      if (alone && text.trim() && style.position === "absolute") return; // its own open menu
      gap = display === "inline" ? "" : " ";
      const stated = attribute(node, "aria-label") || attribute(node, "alt");
      if (stated) return void (text += ` ${stated} `);
    }
    text += gap;
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    if (assigned.length) assigned.forEach(read);
    else for (let child = (shadowOf(node) ?? node).firstChild; child; child = child.nextSibling) read(child);
    text += gap;
  };
  read(element);
  return collapseSpaces(text);
}

function statedName(element) {
  const ids = attribute(element, "aria-labelledby");
  if (!ids) return collapseSpaces(attribute(element, "aria-label"));
  const root = element.getRootNode();
  const sources = ids.split(" ").filter(Boolean);
  const texts = sources.map((id) => root.getElementById?.(id)?.textContent ?? "");
  return collapseSpaces(texts.join(" ")) || collapseSpaces(attribute(element, "aria-label"));
}

function nameOf(element, role) {
  const stated = statedName(element);
  if (stated) return stated;
  const title = collapseSpaces(attribute(element, "title"));
  if (element.matches("input, select, textarea")) {
    if (/^(button|submit|reset)$/.test(element.type)) return collapseSpaces(element.value) || title;
    const label = element.labels?.[0] && (textOf(element.labels[0]) || statedName(element.labels[0]));
    return label || collapseSpaces(element.alt) || title || collapseSpaces(element.placeholder);
  }
  if (role === "textbox") return title;
  const text = textOf(element, !ROLES.has(role)) || collapseSpaces(attribute(element, "alt"));
  return text || title || (element.labels?.[0] ? textOf(element.labels[0]) : "");
}

// Words that hint at what an icon means, and a mark that tells nameless icons apart.
function iconOf(element, name) {
  const words = [attribute(element, "title"), stableAttribute(element, "data-tooltip")];
  let drawing = "";
  const small = element.firstElementChild && !element.querySelector(NATIVE);
  const parts = small ? [...element.querySelectorAll("i, svg, use, img, path, title, [class*=icon i]")] : [];
  for (const part of parts.slice(0, 5)) {
    if (part.localName === "path") drawing += attribute(part, "d").slice(0, 40);
    else if (part.localName === "img") words.push(attribute(part, "src").split("/").pop());
    else words.push(...["class", "data-icon", "data-testid", "href", "xlink:href"].map((key) => attribute(part, key)));
    if (!part.firstElementChild && part.textContent.length < 25) words.push(part.textContent);
  }
  const icon = words.join(" ");
  // A control's own classes say much about a bare icon, and little about one with a label.
  if (!/\p{L}{2}/u.test(name)) {
    words.push(...["class", "id", "data-testid", "data-action"].map((key) => stableAttribute(element, key)));
  }
  return { hint: collapseSpaces(words.join(" "), 200), icon: token(hash(collapseSpaces(icon, 200) + drawing)) };
}

// A link that wants a confirmation, or that stands for another method, is more than its address.
const asksFirst = (link) =>
  link.matches("[onclick*=confirm i], [data-confirm], [data-turbo-confirm], [hx-confirm], [data-method], [data-turbo-method]");

const DECLARES_A_CLICK = DECLARED.map((name) => `[${name}]`).join();

function reactProps(element, keys = Object.keys(element)) {
  const key = keys.find((each) => /^__react(Props|EventHandlers)\$/.test(each));
  return key && element[key];
}

// Which gestures the element's own code responds to.
function handlersOf(element, keys = Object.keys(element)) {
  const props = (keys.length && reactProps(element, keys)) || {};
  const isRoot = keys.length && keys.some((key) => key.startsWith("_reactListening"));
  const counts = (!isRoot && listeners.get(element)) || {};
  return {
    click: Boolean(
      props.onClick || props.onMouseDown || props.onPointerDown ||
      counts.click || counts.mousedown || counts.mouseup || counts.pointerdown || counts.pointerup ||
      (element.onclick && !isRoot) || element.matches(DECLARES_A_CLICK),
    ),
    dblclick: Boolean(props.onDoubleClick || counts.dblclick || element.ondblclick),
    rightclick: Boolean(props.onContextMenu || counts.contextmenu || element.oncontextmenu),
    hover: Boolean(
      props.onMouseEnter || props.onMouseOver || props.onPointerEnter ||
      counts.mouseenter || counts.mouseover || counts.pointerenter ||
      element.onmouseenter || element.onmouseover,
    ),
  };
}

function selectAll(root, selector) {
  try {
    return [...root.querySelectorAll(selector)];
  } catch {
    return []; // the page's selector is one that only its library understands
  }
}

// The elements that jQuery's delegated click handlers on `owner` stand for.
function delegatedBy(owner, keys = Object.keys(owner)) {
  const key = keys.find((each) => /^jQuery\d+/.test(each));
  const handlers = (key && owner[key]?.events?.click) || [];
  return handlers.flatMap(({ selector }) => (selector ? selectAll(owner, selector) : []));
}

const hoverRules = new WeakMap();
function revealingRules(sheet) {
  // An app has thousands of rules, which are read anew in each document.
  const collect = (rules, found = []) => {
    for (let i = 0, { length } = rules; i < length; i++) {
      const rule = rules[i];
      const { selectorText } = rule;
      if (!selectorText && rule.cssRules) collect(rule.cssRules, found);
      if (!selectorText?.includes(":hover")) continue;
      for (const selector of selectorText.split(",")) {
        const match = /^(.*[^\\]):hover[^\s>+~]*[\s>+~]+\S/.exec(selector.trim());
        if (!match) continue;
        const { style } = rule;
        const shows = Boolean(style.display || style.visibility || style.opacity);
        if (shows || style.position || style.left || style.top) found.push([match[1], selector.replace(/(?<!\\):hover/g, ""), shows]);
      }
    }
    return found;
  };
  try {
    if (hoverRules.get(sheet)?.length !== sheet.cssRules.length) {
      hoverRules.set(sheet, { length: sheet.cssRules.length, found: collect(sheet.cssRules) });
    }
    return hoverRules.get(sheet).found;
  } catch {
    return []; // another origin's sheet cannot be read
  }
}

// The elements that show a hidden control, by CSS alone, when the pointer is over them.
function hoverTriggers(root) {
  const triggers = new Set();
  for (const [trigger, target, shows] of [...root.styleSheets].flatMap(revealingRules)) {
    let owners;
    for (const element of selectAll(root, target).slice(0, 200)) {
      const shown = element.checkVisibility({ visibilityProperty: true });
      const isHidden = shows && (!shown || getComputedStyle(element).pointerEvents === "none");
      if (!isHidden && !(shown && isOffThePage(element))) continue;
      if (!element.matches(NATIVE) && !element.querySelector(`${NATIVE}, [role], [onclick]`)) continue;
      const owner = (owners ??= selectAll(root, trigger)).findLast(
        (each) => each.contains(element) || each.nextElementSibling?.contains(element),
      );
      if (owner) triggers.add(owner);
    }
  }
  return triggers;
}
