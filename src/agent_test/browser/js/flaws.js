// Describes an element that looks wrong, so that a check can judge it and group it with similar ones.

const VISIBLE = { visibilityProperty: true, opacityProperty: true };
const STATE_CLASS = /\d|active|selected|current|open|show|hover|focus|odd|even|first|last/i;
const ROW = "tbody > tr, [role=row], li, article, [role=listitem]";
const NO_TEXT = `${NOT_THE_APP}, svg, textarea, [hidden]`;

function selectorOf(element) {
  const parts = [];
  for (let node = element; node && node !== document.documentElement; node = node.parentElement ?? node.getRootNode().host) {
    const id = stableIdOf(node);
    const joint = node.parentElement ? " > " : " ";
    const unique = id && document.querySelectorAll(`#${id}`).length === 1;
    if (unique || node === document.body) return (unique ? `#${id}` : "body") + parts.join("");
    const alike = [...node.parentNode.childNodes].filter((each) => each.localName === node.localName);
    parts.unshift(`${joint}${CSS.escape(node.localName)}:nth-of-type(${alike.indexOf(node) + 1})`);
  }
  return "html";
}

function closestWhere(element, test, most = Infinity) {
  for (let node = element; node && node !== document.body && most-- > 0; node = parentOf(node)) if (test(node)) return node;
  return null;
}

const tagAndClassOf = (node) => node.localName + ([...node.classList].find((name) => !STATE_CLASS.test(name))?.replace(/^/, ".") ?? "");

// A key that is the same for one component, whatever record it shows.
function componentOf(element) {
  const marks = [];
  closestWhere(element, (node) => void marks.unshift(tagAndClassOf(node)), 3);
  return marks.join(" ");
}

const isNavigation = (node) =>
  isSharedRegion(node, node.getBoundingClientRect(), classAndIdOf(node)) && !node.querySelector("main, [role=main]");
const inNavigation = (element) => !element.closest(`main, [role=main], ${DIALOG}`) && Boolean(closestWhere(element, isNavigation));

function isRepeated(node) {
  if (node.matches(ROW)) return true;
  const twin = (other) => other && tagAndClassOf(other) === tagAndClassOf(node);
  return node.childElementCount > 1 && (twin(node.previousElementSibling) || twin(node.nextElementSibling));
}

// The heading of its column, or the term that it is the value of.
function captionOf(element) {
  const cell = element.closest("td, dd, [role=cell], [role=gridcell]");
  if (!cell) return "";
  if (cell.previousElementSibling?.matches("dt")) return textOf(cell.previousElementSibling);
  const headers = cell.closest("table, [role=grid], [role=table]")?.querySelectorAll("thead th, tr:first-child:not(:has(td)) > th, [role=columnheader]");
  const header = headers?.[[...cell.parentElement.children].indexOf(cell)] ?? cell.parentElement.querySelector("th");
  return header ? textOf(header) : "";
}

const flawAt = (element, rule, more = {}) => ({
  rule, css: selectorOf(element), component: componentOf(element), caption: captionOf(element),
  shared: inNavigation(element), repeated: Boolean(closestWhere(element, isRepeated, 5)),
  text: textOf(element), ...more,
});

// Calls `each` with every text node that has more than space in it, in shadow roots too.
// Returns whether it got through all of them within the budget.
function eachText(root, each, budget = { left: 6000 }) {
  const isFolded = root.localName === "details" && !root.open;
  for (let node = root.firstChild; node && budget.left > 0; node = node.nextSibling) {
    const { nodeType } = node;
    if (nodeType === Node.TEXT_NODE && !isFolded && /\S/.test(node.data)) {
      budget.left--;
      each(node, root instanceof ShadowRoot ? root.host : root);
    } else if (nodeType === Node.ELEMENT_NODE && !node.matches(NO_TEXT)) {
      const shadow = shadowOf(node);
      if (shadow) eachText(shadow, each, budget);
      eachText(node, each, budget);
    }
  }
  return budget.left > 0;
}

function isVisible(element) {
  const boxed = closestWhere(element, (node) => getComputedStyle(node).display !== "contents") ?? element;
  const box = boxed.getBoundingClientRect();
  return boxed.checkVisibility(VISIBLE) && box.width > 1 && box.height > 1 && box.right + scrollX > 0;
}

const isFilled = (style) => !/^(transparent|rgba\(.*, 0(\.[0-4]\d*)?\))$/.test(style.backgroundColor) || style.backgroundImage !== "none";
