// Finds values that leaked into a page's text, such as "undefined", "NaN" or a translation key.

const LEAKS = {
  object: /\[object [A-Z]\w+\]|<[\w.]+ object at 0x[0-9a-f]+>|<(bound method|QuerySet|function) [^>]*>|#<[A-Z][\w:]+:0x[0-9a-f]+|\bSystem\.(Collections|Linq)\.[\w.`]+|\b[a-z]+(\.[a-z]+)+\.[A-Z]\w+@[0-9a-f]{6,8}\b/,
  date: /\bInvalid (Date(Time)?|date$)|NaN[-/.:]NaN([-/.:]NaN)?/,
  value: /(?<![\p{L}_./=@#-])(undefined(undefined)*|NaN)(?![\p{L}_@=(-]|\.\w)(?!\d)|\bNaN(?=(px|[kKMG]B?|ms|[smhd])\b)|[$€£]-?Infinity|\bInfinity ?%/u,
  nothing: /(?<![\p{L}_./=@#-])null(?![\p{L}\d_@=(/-]|\.\w)/u,
  template: /\{\{-? ?[\w$.]+[^{}\n]{0,40}\}\}|[$%#]\{[\w.]+\}|\{% ?\w[^%\n]{0,60}%\}|<%=? ?[^%\n]{1,60}%>|%\(\w+\)[sd]|(?<![\w%])%[sd](?![\w%])|(?<![\w/{\])\\])\{(\d|[a-z]\w+)\}(?![/}])|\{\w+, (plural|select),/,
  translation: /\[?[Tt]ranslation missing: [\w.]+|\[missing "[\w.]+" translation\]|MISSING_(MESSAGE|TRANSLATION)\S*|\?\?\?[\w.]+\?\?\?/,
  markup: /&(amp|lt|gt|quot|nbsp|apos|#\d{2,4}|#x[\da-f]{2,4});|<(b|i|p|em|strong|span|a|div)( [^<>]*)?>[^<>]*<\/\2>|<br ?\/?>/,
  encoding: /Ã[\u00a0-\u00bf]|â€[™œ“”˜¦\u009d]|â‚¬|Â[£°©·]|\p{L}\ufffd/u,
  key: /^[a-z][\w-]*(:[a-z][\w-]*)?(\.[a-zA-Z][\w-]*)+$|^[A-Z][A-Z_]+(\.[A-Z][A-Z_]+)+$/,
};
const MAY_LEAK = /undefined|NaN|null|Infinity|Invalid [Dd]ate|\[object|[{<&ÃâÂ\ufffd]|%[sd(]|missing|MISSING|\?\?\?|System\.|@[0-9a-f]{6}|^\s*[A-Za-z][\w:-]*\.[A-Za-z][\w.-]*\s*$/m;
const SHOWN_AS_CODE = "code, pre, kbd, samp, var, tt, q, blockquote, [role=log], [role=code], [contenteditable]:not([contenteditable=false])";
const CODE_CLASS = /(^|[\s_-])(logs?|console|terminal|code|codemirror|monaco|hljs|json|diff|stack|trace|markdown|prose)($|[\s_-])/i;
const AUTHORED_CLASS = /(^|[\s_-])(markup|wiki|readme|rich-?text|parser-output|(entry|post|article|comment|message|mail|user)[-_]?(content|body|text))($|[\s_-])/i;
const HINT_CLASS = /help|hint|descr|explan|caption|note|example|tip\b|form-text|muted/i;
const DATE_FORMAT = /%[YymbBHM](?![\p{L}\d])/u;
const NAME_ATTRIBUTES = ["aria-label", "alt", "title"];
const TECHNICAL = /error|exception|\b(warn\w*|debug|fix(e[sd])?|bugs?|crash\w*|returns?|shows?|shown|displays?|means?|instead|variables?|propert(y|ies)|functions?|methods?|index|reference|symbol|behaviou?r|placeholders?|templates?|tags?|syntax|html|values?|pointer|checks?|hypothesis|e\.g|example|use|type|insert|write|is|not|or|if|when)\b/i;
const DEVELOPER_TOPICS = /\b(docs?|documentation|guides?|help|faq|reference|api|logs?|changelog|release notes|placeholders?|templates?|variables?|merge|snippets?|syntax|translations?|locales?|keys?|events?|permissions?|scopes?|flags?|issues?|errors?|troubleshooting|glossary|schema|sql|query)\b/i;
const NOT_A_KEY = /\.(com|org|net|io|dev|app|co|ai|edu|gov|info|local|test|example|internal|[a-z]{1,2}|pdf|csv|tsv|json|ya?ml|toml|xml|html?|txt|log|png|jpe?g|gif|svg|webp|zip|tar|docx?|xlsx?|pptx?|[jt]sx|s?css|sql|ini|conf|cfg|env|lock|mp\d|exe|vue|java|php|sqlite|parquet)$/i;
const UI_KEY_WORDS = /(^|[.:_])(title|subtitle|label|labels|heading|header|buttons?|btn|placeholder|description|nav|menu|common|actions|tooltip|empty|hint|cta|tabs|columns|form|fields|intro|greeting|welcome|i18n)($|[._])|[a-z](Title|Label|Button|Heading|Placeholder|Description|Hint|Text|Message)$/;
const KEY_OF_A_VERB = /\.(save|cancel|submit|close|edit|add|new|export|search|back|next|refresh|filter|open|toggle|delete|remove)([A-Z_]\w*)?$/;
const MAX_LEAKS = 12;
const MAX_TEXTS = 100000;

function isShownAsCode(element) {
  if (/mono|courier|consol|menlo/i.test(getComputedStyle(element).fontFamily.split(",")[0])) return true;
  return Boolean(closestWhere(element, (node) => node.matches(SHOWN_AS_CODE) || CODE_CLASS.test(classAndIdOf(node))));
}

const blockOf = (element) => closestWhere(element, (node) => getComputedStyle(node).display !== "inline") ?? element;

// Whether a person wrote it as content: it is marked so, or is one paragraph of a long text.
function isAuthored(element) {
  const paragraphs = [...(element.closest("p, ul, ol")?.parentElement?.querySelectorAll(":scope > p") ?? [])];
  const isProse = paragraphs.filter((each) => each.textContent.length > 120).length > 2;
  return isProse || Boolean(closestWhere(element, (node) => AUTHORED_CLASS.test(classAndIdOf(node))));
}

// The hint of a field shows what may be typed there, in any language.
function explainsAField(element, found) {
  const fields = [...document.querySelectorAll("input[type=text], input:not([type]), textarea")].slice(0, 200);
  const hint = closestWhere(element, (node) => node.localName === "small" || HINT_CLASS.test(attribute(node, "class")), 3);
  return fields.some((field) => field.value.includes(found) ||
    (element.id && attribute(field, "aria-describedby").split(" ").includes(element.id)) ||
    (hint && closestWhere(hint, (node) => node.contains(field), 3)));
}

// What the page, the section and the column that an element is in are about.
function topicOf(element) {
  const before = [...document.querySelectorAll("h1, h2, h3, h4, legend, caption")].filter((each) =>
    !each.contains(element) && each.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING && each.checkVisibility() && !each.closest("nav, aside"));
  const titles = [before.findLast((each) => each.localName === "h1"), before.at(-1)].map((each) => each?.textContent ?? "");
  return [location.pathname, location.hash, ...titles, captionOf(element)].join(" ");
}

// "sure", "doubtful", or null for what is no leak.
function weighKey(key, element) {
  if (NOT_A_KEY.test(key) || location.href.includes(key) || textOf(element) !== key && !element.matches("input")) return null;
  const link = element.closest("a[href]");
  if (link && attribute(link, "href").includes(key)) return null;
  const worded = UI_KEY_WORDS.test(key) || UI_KEY_WORDS.test(key.toLowerCase());
  const deep = key.split(/[.:]/).length > 2;
  if (element.closest("td, dd, [role=cell], [role=gridcell], option, [role=option]") && !element.closest("button")) {
    return worded || (deep && /\.(status|state|type)\./i.test(key)) ? "doubtful" : null;
  }
  if (worded) return "sure";
  const names = element.closest("button, [role=button], [role=tab], thead, h1, h2, h3, label, legend, nav");
  if (!names) return deep ? "doubtful" : null;
  const isVerb = KEY_OF_A_VERB.test(key);
  return !element.closest(ROW) && (isVerb || (deep && !names.matches("label, nav"))) ? "sure" : "doubtful";
}

function weighLeak(kind, found, element, value) {
  if (kind === "key") return weighKey(found, element);
  if (kind === "translation" || kind === "encoding") return "sure";
  const block = blockOf(element);
  const inline = [...block.childNodes].filter((node) => !node.matches?.("div, p, ul, ol, table, section, button, h1, h2, h3"));
  const line = value ?? collapseSpaces(inline.map((node) => node.innerText ?? node.textContent).join(""), 2000);
  if (kind === "template" && DATE_FORMAT.test(line)) return null;
  if (/template|markup/.test(kind) && value === undefined && explainsAField(element, found)) return null;
  const at = Math.max(line.indexOf(found), 0);
  const [lead, rest] = [line.slice(0, at), line.slice(at + found.length)];
  if (/["'`“‘„«]$/.test(lead) && /^["'`”’“»]/.test(rest)) return /["'`“]/.test(lead.slice(0, -1)) || lead.split(" ").length > 3 ? null : "doubtful";
  if (TECHNICAL.test(`${lead} ${rest}`)) return kind === "nothing" || line.length > 60 || /error|exception/i.test(line) ? null : "doubtful";
  if (line.length > 160) return "doubtful";
  if (kind === "nothing") return /null null|[$€£]null|null ?[%€]|^(hello|hi|welcome)\b.* null\b/i.test(line) ? "sure" : line === found || /\bnull and void/.test(line) ? null : "doubtful";
  // A firm may be called "NaN Labs".
  if (kind === "value" && /^ \p{Lu}\p{Ll}/u.test(rest)) return "doubtful";
  if (kind === "template" && (value !== undefined || /^(%[sd]|\{[a-z]\w+\})$/.test(line))) return "doubtful";
  return "sure";
}

function findLeaks(whole, controls) {
  const flaws = [];
  const known = new Set();
  const read = (text, element, value) => {
    if (known.size >= 5 * MAX_LEAKS || flaws.length >= MAX_LEAKS || !MAY_LEAK.test(text)) return;
    const kind = Object.keys(LEAKS).find((each) => LEAKS[each].test(text.trim()));
    if (!kind || (kind === "key" && NOT_A_KEY.test(text.trim()))) return;
    const [found] = LEAKS[kind].exec(text.trim());
    const place = `${found} ${componentOf(element)} ${element.closest("td")?.cellIndex ?? text.slice(0, 20)}`;
    if (known.has(place) || !isVisible(element.closest("select") ?? element) || isShownAsCode(element)) return;
    known.add(place);
    const weight = weighLeak(kind, found, element, value);
    if (!weight) return;
    // A page about programs may quote any of these, though hardly in its own buttons and labels.
    const quoted = !inNavigation(element) && !element.closest("button, h1, thead") && (DEVELOPER_TOPICS.test(topicOf(element)) || isAuthored(element));
    if (quoted && weight === "doubtful") return;
    const fieldText = value === undefined ? {} : { text: collapseSpaces(value) };
    flaws.push(flawAt(element, `leak:${kind}`, { found: collapseSpaces(found), doubtful: quoted || weight === "doubtful", ...fieldText }));
  };
  const shadowed = controls.some((control) => /\S [a-z]/.test(control.css.replaceAll(" > ", ">")));
  const suspect = MAY_LEAK.test(whole) || /UNDEFINED|\bNAN\b|OBJECT|INVALID DATE|Undefined/.test(whole);
  if (document.body && (suspect || shadowed || !whole.trim())) {
    const isWhole = eachText(document.body, (node, element) => read(node.data, element), { left: MAX_TEXTS });
    if (!isWhole || flaws.length >= MAX_LEAKS) leftOut.add(`the search for program text ended at ${MAX_LEAKS} finds or ${MAX_TEXTS} texts`);
  }
  for (const { entry, ref, gesture } of controls) {
    if (gesture !== "fill" || entry.type === "textarea") continue;
    if (/undefined|NaN|\[object|Invalid Date/.test(entry.value)) read(entry.value, elements.get(ref), entry.value);
    else if (!entry.value && UI_KEY_WORDS.test(entry.placeholder) && LEAKS.key.test(entry.placeholder)) read(entry.placeholder, elements.get(ref), entry.placeholder);
  }
  return flaws;
}

const leaksOfFrame = () => findLeaks(lastScan.whole, lastScan.controls);

// A frame may hold a mail or a document, so only its navigation is surely the app's own wording.
function findLeaksInFrames() {
  return shown("iframe, frame", 6).flatMap((frame) =>
    attempt(() => frame.contentWindow.__agentTest.leaksOfFrame()).map((flaw) =>
      ({ ...flaw, css: selectorOf(frame), other: flaw.css, doubtful: flaw.doubtful || !flaw.shared })));
}

// "sure", "doubtful" or null. A tooltip beside a text may rightly give a key or a raw value.
function weighName(kind, found, element, value, name) {
  const isTheName = name !== "title" || (element.matches(`${NATIVE}, [role], img`) && !element.textContent.trim());
  if (kind === "key") {
    const isWording = UI_KEY_WORDS.test(found) || /(^|[.:_])(aria|a11y|alt)/i.test(found) || KEY_OF_A_VERB.test(found);
    if (NOT_A_KEY.test(found) || !isWording || attribute(element, "href").includes(found)) return null;
    return isTheName || element.matches("button") ? "sure" : "doubtful";
  }
  if (kind === "markup" || kind === "encoding") return null; // a tooltip's library may draw its markup
  if (kind === "template" && !isTheName && (TECHNICAL.test(value) || /^(%[sd]|\$?\{\w+\})$/.test(found))) return null;
  if (kind === "template" && value === found && found.startsWith("{{")) return "sure";
  const weight = weighLeak(kind, found, element, value);
  // In a field's value a template's mark may be meant, but not in its name.
  const isPlain = kind === "template" && isTheName && !TECHNICAL.test(value) && value.length < 80;
  return weight && isPlain ? "sure" : weight;
}

// Program text that only a screen reader or a tooltip gives.
function findLeaksInNames() {
  const flaws = new Map();
  for (const element of [...document.querySelectorAll("[aria-label], img[alt], [title]")].slice(0, 5000)) {
    for (const name of NAME_ATTRIBUTES) {
      const value = attribute(element, name).trim();
      const kind = flaws.size < MAX_LEAKS && MAY_LEAK.test(value) && Object.keys(LEAKS).find((each) => LEAKS[each].test(value));
      if (!kind) continue;
      const [found] = LEAKS[kind].exec(value);
      const place = `${found} ${componentOf(element)}`;
      // What the page also shows is judged as its text, as is a record's title in the name of its button.
      const around = element.closest(ROW) ?? element;
      if (flaws.has(place) || around.textContent.includes(found) || !isVisible(element) || element.closest(`${NOT_THE_APP}, [aria-hidden=true]`)) continue;
      const weight = !isShownAsCode(element) && !isAuthored(element) && weighName(kind, found, element, value, name);
      if (weight) flaws.set(place, flawAt(element, `name:${kind}`, { found: collapseSpaces(found), text: collapseSpaces(value), caption: name, doubtful: weight === "doubtful" }));
    }
  }
  return [...flaws.values()];
}
