// Answers questions about single elements, and scrolls by a distance.

// The visible elements that a ref or a CSS selector names. Hidden ones hold tokens and the like.
function matching(target) {
  const found = typeof target === "number" ? [elements.get(target)] : [...document.querySelectorAll(target)];
  return found.filter((element) => element?.isConnected && surfaceOf(element).checkVisibility({ visibilityProperty: true }));
}

// The refs of the element and of what it is in, from the inside out.
function refsAround(element) {
  const around = [];
  for (let node = element; node; node = parentOf(node)) if (refs.has(node)) around.push(refs.get(node));
  return around;
}

// What the pointer has to be over for the element to be shown, from the outside in. While it is
// there, a scan cannot tell.
function revealersOf(element) {
  const owners = [...document.styleSheets].flatMap(revealingRules).flatMap(([trigger, target]) => {
    const shown = selectAll(document, target).find((each) => each.contains(element));
    const owns = (each) => each !== shown && (each.contains(shown) || each.nextElementSibling?.contains(shown));
    return (shown && selectAll(document, trigger).findLast(owns)) || [];
  });
  const order = (a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  return [...new Set(owners)].filter((each) => !each.matches("html, body")).sort(order);
}

// The controls that the element is in, from the inside out, and whether it lies beside an open layer.
function controlsAt(element) {
  const { controls, overlays } = scanControls();
  return {
    controls: refsAround(element).flatMap((ref) => controls.filter((control) => control.ref === ref)),
    covered: overlays.length > 0 && !element.parentElement?.closest(`${DIALOG}, [role=menu], [role=listbox]`),
  };
}

function probe({ target, name }) {
  let found;
  try {
    found = matching(target);
  } catch {
    return { valid: false };
  }
  const [element] = found;
  if (!element) return { count: 0 };
  const isPassword = element.type === "password";
  const hide = (text) => (isPassword && text ? "***" : text);
  const value = element.localName === "select"
    ? [...element.selectedOptions].map((option) => option.label).join(", ")
    : (element.value ?? (element.isContentEditable ? element.innerText : null));
  const stated = name ? Element.prototype.getAttribute.call(element, name) : null;
  const whole = (text) => (text === null ? null : String(text).slice(0, 200000).toWellFormed());
  return {
    count: found.length,
    refs: refsAround(element),
    text: whole(element.innerText ?? element.textContent),
    value: whole(hide(value)),
    attribute: whole(/value/i.test(name) ? hide(stated) : stated),
    enabled: !element.matches(":disabled, [aria-disabled=true]"),
    checked: Boolean(stateOf(element)),
  };
}

function focusedRefs() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element && element.localName !== "iframe" && document.hasFocus() ? refsAround(element) : [];
}

function optionsOf(ref) {
  const options = [...(elements.get(ref)?.options ?? [])].filter((option) => !option.disabled);
  return options.map((option) => [collapseSpaces(option.label), option.value.toWellFormed()]);
}

// Scrolls the largest box in view that can move that way. `how` is, for example, "down 500".
function scrollSome(how) {
  beginAction();
  const [direction, pixels] = how.split(" ");
  const axis = /up|down/.test(direction) ? "Top" : "Left";
  const distance = Number(pixels) * (/up|left/.test(direction) ? -1 : 1);
  const backdrop = findBackdrop();
  const overflows = (box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
  const panes = [...document.querySelectorAll("body, main, div, section, ul, dialog, form")]
    .filter((box) => overflows(box) && /auto|scroll/.test(getComputedStyle(box).overflow))
    .filter((box) => !isBehind(backdrop, box, box.getBoundingClientRect(), false))
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
  const page = document.scrollingElement;
  return (backdrop ? [...panes, page] : [page, ...panes]).some((box) => {
    const before = box[`scroll${axis}`];
    box.scrollBy({ [axis.toLowerCase()]: distance, behavior: "instant" });
    return box[`scroll${axis}`] !== before;
  });
}
