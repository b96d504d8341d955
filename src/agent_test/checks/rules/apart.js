({
  check({ css, other, kind }) {
    const [one, two] = [css, other].map((each) => document.querySelector(each));
    if (!one?.checkVisibility() || !two?.checkVisibility()) return null;
    // The boxes of an element's lines of text, as far as the element shows them.
    const lines = (element, without) => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      const edge = getComputedStyle(element).overflowX === "visible" ? Infinity : element.getBoundingClientRect().right;
      const boxes = [];
      for (let node; (node = texts.nextNode()); ) {
        if (without !== element && element.contains(without) && without.contains(node)) continue;
        const range = new Range();
        range.selectNodeContents(node);
        for (const { left, right, top, bottom, height } of range.getClientRects()) {
          boxes.push({ left, right: Math.min(right, edge), top: top + height / 5, bottom: bottom - height / 5 });
        }
      }
      return boxes;
    };
    const upper = kind === "hidden" || kind === "badge" ? [one.getBoundingClientRect()] : lines(one, two);
    const meet = (a, b) =>
      a.bottom + scrollY > 0 &&
      Math.min(a.right, b.right) - Math.max(a.left, b.left) >= 10 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2 &&
      (one !== two || a.top !== b.top);
    const overlaps = upper.some((a) => lines(two, one).some((b) => meet(a, b)));
    return overlaps ? `"${one.innerText.slice(0, 40)}" lies over "${two.innerText.slice(0, 40)}".` : null;
  },
})
