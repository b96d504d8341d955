// Reads all that a user could tell two versions of a page apart by.

const LOOKS = ["color", "font-size", "font-weight", "font-style", "font-family", "text-decoration-line", "text-transform", "text-align"];
const LIMITS = ["type", "placeholder", "required", "readonly", "multiple", "min", "max", "step", "maxlength", "pattern", "target", "download", "title"];
const { querySelectorAll } = Element.prototype; // a form's field may have that name
const MAX_FILE = 20_000; // characters of a document that is no page
const MAX_VALUES = 400; // of a reply

function isRecordRow(element) {
  if (element.matches("tbody > tr, [role=row]")) return true;
  const hasParts = element.childElementCount > 1 || element.firstElementChild?.childElementCount > 1;
  const isItem = element.matches(ROW) || (element.classList.length > 0 && isRepeated(element));
  return hasParts && isItem && !element.querySelector("select, textarea, table, input:not([type=checkbox], [type=hidden])");
}

function settingsOf(element) {
  const settings = Object.fromEntries(LIMITS.filter((name) => element.hasAttribute(name)).map((name) => [name, collapseSpaces(attribute(element, name)) || "yes"]));
  if (element.matches("a[href]")) settings.link = (element.href.baseVal ?? element.href).slice(0, 500);
  if (element.matches(":disabled, [aria-disabled=true]")) settings.disabled = "yes";
  const { form } = element;
  if (form && element.matches("[type=submit], [type=search], button:not([type])")) {
    // A search keeps the list's filters in hidden fields. Those of a POST hold tokens.
    const hidden = attribute(form, "method").toLowerCase() === "post" ? [] : querySelectorAll.call(form, "[type=hidden][name]");
    const query = new URLSearchParams([...hidden].map((each) => [each.name, each.value]));
    settings.destination = `${attribute(form, "action").replace(location.origin, "")}?${query}`.slice(0, 500);
  }
  for (const name of ["checked", "selected", "pressed", "expanded", "current"]) {
    if (!["", "false"].includes(attribute(element, `aria-${name}`))) settings[name] = "yes";
  }
  if (element.matches("[type=checkbox], [type=radio]")) {
    if (element.checked) settings.checked = "yes";
  } else if (element.localName === "select") {
    const labels = (options) => [...options].slice(0, 100).map((each) => collapseSpaces(each.label)).join(", ");
    Object.assign(settings, { value: labels(element.selectedOptions), options: labels(element.options) });
  } else if (element.matches("textarea, input:not([type=password], [type=submit], [type=button], [autocomplete*=password], [autocomplete^=cc-])")) {
    // Its name lets the masker tell a secret.
    settings.value = collapseSpaces(element.value, 300);
    settings.field = attribute(element, "name") || element.id;
  }
  return settings;
}

const images = new Map();

// What tells one small picture from another.
function smallPictureOf(element) {
  if (element.localName === "img") {
    // By its pixels, as two servers may name one image differently. Another site's cannot be read.
    const { currentSrc, naturalWidth } = element;
    if (naturalWidth && !images.has(currentSrc)) images.set(currentSrc, attempt(() => canvasDigest(element, 24), currentSrc.split("?")[0].slice(-80)));
    return `${collapseSpaces(element.alt) || "image"} ${images.get(currentSrc) ?? ""}`.trim();
  }
  if (element.localName === "svg") {
    const shapes = [...element.querySelectorAll("path, use")].slice(0, 20).map((each) => attribute(each, "d") || attribute(each, "href").split("#").pop());
    return `icon ${token(hash(shapes.join()))}`;
  }
  return null;
}

// What the style sheet writes before or after an element: words, or the letter of an icon font.
function generated(element, where) {
  const { content, display } = getComputedStyle(element, where);
  return display === "none" ? "" : collapseSpaces(/^"(.*?)"/.exec(content)?.[1]);
}

function partsInSight() {
  const parts = [["title", collapseSpaces(document.title, 200), {}, "head > title", "title", "", "main", "", "", [0, 0, 0, 0]]];
  const controls = new Map(lastScan.controls.map((control) => [elements.get(control.ref), control]));
  eachShown(parts, (element, style, context, text) => {
    if (!/^rgba\(.*, 0\)$/.test(style.backgroundColor)) context.ground = style.backgroundColor;
    if (context.zone !== "frame" && isRecordRow(element)) context.record = context.css;
    if (element.matches("td, dd, [role=cell], [role=gridcell], tbody th")) context.caption = collapseSpaces(captionOf(element), 40);
    if (style.visibility !== "visible" || context.zone === "notice" && element.closest(TIP)) return;
    const isHovered = element.closest(`${IN_CONTROL}, tr`)?.matches(":hover");
    const add = (kind, words, settings = {}) => {
      const look = [...LOOKS.map((name) => `${name}: ${style.getPropertyValue(name)}`), `background: ${context.ground ?? "none"}`, `border: ${style.borderBottomStyle === "none" ? "none" : style.borderBottom}`, `opacity: ${style.opacity}`];
      parts.push([kind, words, settings, context.css, componentOf(element), context.caption ?? "", context.zone, context.record ?? "", isHovered ? "" : look.join("\n"), layoutBox(element, context.isSticky)]);
    };
    const control = controls.get(element);
    if (element.matches(IN_CONTROL) || (control?.gesture === "click" && !element.matches(ROW))) {
      add("control", control?.name ?? collapseSpaces(attribute(element, "aria-label") || element.textContent), settingsOf(element));
    }
    const picture = (element.localName !== "img" && pictureOf(element)?.replace(/^/, "drawing ")) || smallPictureOf(element);
    if (picture) add("picture", picture);
    for (const words of [generated(element, "::before"), generated(element, "::after")].filter(Boolean)) {
      if (/^\p{Co}+$/u.test(words)) add("picture", `icon ${token(hash(words))}`);
      else if (!text) add("text", words);
      else text = `${text} ${words}`;
    }
    if (text) add("text", text);
  }, 2000);
  return parts;
}

// The paths of a reply's values, each with its type. The items of a list share their paths.
function shapeOf(value, shape = {}, path = "", left = { values: MAX_VALUES }) {
  if (left.values-- <= 0) shape["…"] = "cut";
  else if (Array.isArray(value)) {
    shape[path] = value.length ? "list" : shape[path] ?? "empty";
    value.slice(0, 3).forEach((item) => shapeOf(item, shape, `${path}[]`, left));
  } else if (isRecord(value)) {
    shape[path] = "object";
    for (const [key, item] of Object.entries(value)) shapeOf(item, shape, `${path}.${/\d/.test(key) ? "*" : key}`, left);
  } else shape[path] = value === null ? shape[path] ?? "empty" : typeof value;
  return shape;
}

async function readSight(patience) {
  for (const animation of document.getAnimations()) attempt(() => animation.finish(), null);
  await untilDrawn(patience);
  const isPage = /html/.test(document.contentType);
  const parts = isPage ? partsInSight() : [];
  const fresh = replies.filter((reply) => reply.at >= lastUse.at && reply.url);
  return JSON.stringify({
    parts,
    is_cut: parts.length >= MAX_PIECES,
    scrolled: Math.round(scrollY),
    file: isPage ? "" : document.documentElement.textContent.slice(0, MAX_FILE),
    shapes: Object.fromEntries(fresh.map(({ url, body }) => [url, attempt(() => shapeOf(typeof body === "string" ? JSON.parse(body) : body), {})])),
  });
}
