// Tells what a page has parked outside the window, where no scrolling leads, until it is wanted:
// a fly-out menu, a skip link, the closed panels of a docked bar.

// How far the page and the boxes around an element can scroll, and whether one of them is fixed.
function leewayOf(element) {
  const leeway = { up: scrollY, down: false, across: false, fixed: false };
  for (let node = element; node && !leeway.fixed; node = parentOf(node)) {
    const style = getComputedStyle(node);
    leeway.fixed = style.position === "fixed";
    if (node === element || style.overflow === "visible") continue;
    leeway.up += style.flexDirection === "column-reverse" ? node.scrollHeight : node.scrollTop;
    leeway.down ||= node.scrollHeight > node.clientHeight;
    leeway.across ||= node.scrollWidth > node.clientWidth;
  }
  return leeway;
}

// For a panel that is parked beyond an edge, a test of whether a box lies beyond that edge too.
// What the panel holds may reach back into the window.
function edgeBeyond(panel, { position }, box) {
  if (position !== "absolute" && position !== "fixed") return null;
  if (box.bottom > 0 && box.top < innerHeight && box.left < innerWidth) return null;
  const { up, down, across, fixed } = leewayOf(panel);
  return [
    (each) => each.bottom + up <= 0,
    (each) => fixed && !down && each.top >= innerHeight,
    (each) => fixed && !across && each.left >= innerWidth,
  ].find((isBeyond) => isBeyond(box)) ?? null;
}

// The edge that holds for an element's content, given the one that holds for the element itself.
function edgeWithin(element, style, box, outer) {
  const isBack = box.width > 0 && box.height > 0 && !outer?.(box);
  return edgeBeyond(element, style, box) ?? (isBack ? null : outer);
}

// As an entry of a fixed bar does, whose menu is closed.
const holdsWaitingControls = (element) =>
  [...element.querySelectorAll(NATIVE)].some((each) => parked.has(each) || !each.checkVisibility({ visibilityProperty: true }));

function isOffThePage(element, box = element.getBoundingClientRect()) {
  if (box.right === box.left || box.bottom === box.top) return false;
  return box.right + scrollX <= 0 || (box.bottom <= 0 && box.bottom + leewayOf(element).up <= 0);
}
