// Finds a program's error drawn as text in a page that otherwise works.

// Each of these is worded by a language's runtime or a template engine, never by a person.
const PHP_MESSAGE = /\b(Warning|Notice|Deprecated|Strict Standards|(?:Recoverable |Catchable )?[Ff]atal error|Parse error): [^]{3,600}? in \S+\.(php|inc|phtml|tpl)( on line |:)\d+/;
const RUNTIME_MESSAGE = new RegExp([
  /\b(Type|Reference|Range|Key|Index|Attribute|Name|Value|ZeroDivision|NoMethod|Argument|Undefined|Template\w*|Operational|Programming)Error(: | at \/)\S/,
  /Cannot (read|set) propert(y|ies) .{0,40}of (undefined|null)|\S is not a function\b|Minified React error #|Objects are not valid as a React child|Maximum (call stack size|update depth) exceeded/,
  /'\w+' object (has no attribute|is not (subscriptable|iterable|callable))|Traceback \(most recent call last\)|undefined (method|local variable or method) [`']/,
  /\b[a-z]+(\.[a-z]\w*)+\.[A-Z]\w*(Exception|Error)\b|\bSystem\.\w+Exception\b|Object reference not set to an instance|nil pointer (dereference|evaluating)/,
  /\b(Liquid (syntax )?error|FreeMarker template error|Lua error in|ActionView::Template::Error|Twig\\Error|Smarty(Compiler)?Exception|Template render error)|\btemplate: \S+:\d+:(\d+:)? /,
  /SQLSTATE\[\w+\]|error in your SQL syntax/,
].map((each) => each.source).join("|"));
const ERROR_CLASS = /(^|[\s_-])(error|danger|negative|exception|fail(ed|ure)?)($|[\s_-])|[a-z](Error|Danger)\b/;
const QUOTES_ERRORS = /\b(errors|exceptions?|runs?|jobs?|tasks?|builds?|tests?|incidents?|tickets?|bugs?|alerts|messages?|mails?|inbox|comments?|posts?|notes?|history|audit|traces?|debug|console|output|last error|reason)\b/i;
const MAX_ERROR_TEXTS = 4;

function looksLikeAnError(node) {
  const [red, green, blue] = getComputedStyle(node).color.match(/[\d.]+/g).map(Number);
  return node.matches("[role=alert]") || ERROR_CLASS.test(attribute(node, "class")) || (red > 110 && red > 2 * green && red > 1.8 * blue);
}

// Whether the text is all that a box with a title holds: it stands where the content should be.
function fillsAPanel(block) {
  const titleOf = (node) => node.querySelector("h2, h3, h4, h5, h6, [role=heading], header, legend, [class*=title i], [class*=header i]");
  const panel = closestWhere(block, (node) => titleOf(node) && !holds(titleOf(node), block), 4);
  return Boolean(panel) && panel.innerText.length - titleOf(panel).innerText.length - block.innerText.length < 40;
}

function isQuoted(block) {
  const row = block.closest("tbody > tr, [role=row], li, [role=listitem]");
  const isListed = Boolean(row) && row.parentElement.childElementCount > 1;
  const label = block.previousElementSibling;
  const topic = `${topicOf(block)} ${label?.matches("dt, label, strong, b") ? label.textContent : ""}`;
  return isListed || isShownAsCode(block) || isAuthored(block) || DEVELOPER_TOPICS.test(topic) || QUOTES_ERRORS.test(topic);
}

// PHP prints a message in markup of its own, which a page that quotes one would have escaped.
function printedByPhp() {
  const marks = [...document.querySelectorAll("b + b + b, table.xdebug-error th")].slice(0, 300);
  return marks.flatMap((last) => {
    const first = last.localName === "b" ? last.previousElementSibling.previousElementSibling : last;
    const range = new Range();
    range.setStartBefore(first);
    range.setEndAfter(last);
    const found = PHP_MESSAGE.exec(range.toString());
    const isPrinted = found && isVisible(first) && !closestWhere(first, (node) => node.matches("code, blockquote, [role=log]") || AUTHORED_CLASS.test(classAndIdOf(node)));
    return isPrinted ? [flawAt(first, "error-text:printed", { found: collapseSpaces(found[0], 400) })] : [];
  });
}

function findErrorTexts(whole) {
  if (!document.body || !(PHP_MESSAGE.test(whole) || RUNTIME_MESSAGE.test(whole))) return [];
  const flaws = printedByPhp();
  const blocks = new Set();
  eachText(document.body, (node, element) => {
    if (blocks.size < 30 && (PHP_MESSAGE.test(node.data) || RUNTIME_MESSAGE.test(node.data))) blocks.add(blockOf(element));
  });
  for (const block of blocks) {
    const text = collapseSpaces(block.innerText, 700);
    const found = PHP_MESSAGE.exec(text) ?? RUNTIME_MESSAGE.exec(text);
    // Much text before it, or a quotation mark, is someone telling of it.
    if (!found || found.index > 100 || /["“„«`]\s*$/.test(text.slice(0, found.index)) || !isVisible(block) || isQuoted(block)) continue;
    if (flaws.some((each) => text.includes(each.found)) || block.closest("a, button, label, option, h1")) continue;
    const signs = [closestWhere(block, looksLikeAnError, 3), fillsAPanel(block)].filter(Boolean).length;
    flaws.push(flawAt(block, signs > 1 ? "error-text:shown" : "error-text:said", { found: collapseSpaces(text, 400), doubtful: !signs }));
  }
  return flaws.slice(0, MAX_ERROR_TEXTS);
}

// Short notices in the style of an error that stand in for a panel's content, whatever they say.
function findFailedPanels() {
  return shown("[role=alert], [class*=error i], [class*=danger i]", 12)
    .filter((each) => each.innerText?.trim() && each.innerText.length < 200 && looksLikeAnError(each) && !each.closest(`form, ${NATIVE}`) && fillsAPanel(each) && !isQuoted(each))
    .filter((each, _, all) => !all.some((other) => other !== each && other.contains(each)))
    .slice(0, MAX_ERROR_TEXTS)
    .map((each) => flawAt(each, "failed-panel", { found: collapseSpaces(each.innerText, 200) }));
}
