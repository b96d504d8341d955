// Scrolls the first of `selectors` that is on show into view, and outlines it until the next call.
async (selectors) => {
  document.querySelector("agent-test-mark")?.remove();
  // A space in one of our selectors stands for the way into a shadow root.
  const within = (root, selector) => {
    try {
      const found = root.querySelector(selector);
      if (found) return found;
      for (const gap of selector.matchAll(/(?<![>+~,]) (?![>+~])/g)) {
        const inner = root.querySelector(selector.slice(0, gap.index))?.shadowRoot;
        if (inner) return within(inner, selector.slice(gap.index + 1));
      }
    } catch {} // it is no selector
    return null;
  };
  const hasRoom = (element) => element?.checkVisibility() && element.getClientRects().length > 0;
  const element = selectors.map((each) => within(document, each)).find(hasRoom);
  if (!element) return false;
  let box = element.getBoundingClientRect();
  if (box.top < 0 || box.left < 0 || box.bottom > innerHeight || box.right > innerWidth) {
    const block = box.height > innerHeight ? "start" : "center";
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    box = element.getBoundingClientRect();
  }
  const left = Math.max(box.left - 6, 0), right = Math.min(box.right + 6, innerWidth);
  const top = Math.max(box.top - 6, 0), bottom = Math.min(box.bottom + 6, innerHeight);
  const mark = document.createElement("agent-test-mark");
  mark.style.cssText = `all: initial; position: fixed; box-sizing: border-box; pointer-events: none;
    left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px;
    border: 3px solid #ff0050; border-radius: 6px; box-shadow: 0 0 0 2px #fff, 0 0 12px 4px #ff005066`;
  mark.popover = "manual"; // only the top layer is above a modal dialog
  document.documentElement.append(mark);
  mark.showPopover();
  return true;
}
