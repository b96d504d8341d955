({
  check({ other, kind }) {
    const element = document.querySelector(other);
    if (!element?.checkVisibility()) return null;
    const range = new Range();
    range[kind === "cut-off" ? "selectNodeContents" : "selectNode"](element);
    const box = range.getBoundingClientRect();
    const problem = `"${(element.innerText || element.name || other).slice(0, 40)}" is cut off.`;
    const beyond = (from, to, start, end) => box[from] < start - 4 || box[to] > end + 4;
    const scrolls = { x: false, y: false };
    let fixed = false;
    for (let node = element; node && !fixed; node = node.parentElement) {
      const style = getComputedStyle(node);
      if (style.textOverflow !== "clip" || style.webkitLineClamp !== "none") return null;
      const isPage = node === document.body || node === document.documentElement;
      const frame = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : node.getBoundingClientRect();
      scrolls.x ||= /auto|scroll/.test(style.overflowX);
      scrolls.y ||= /auto|scroll/.test(style.overflowY);
      if (!scrolls.x && /hidden|clip/.test(style.overflowX) && beyond("left", "right", frame.left, frame.right)) return problem;
      if (!scrolls.y && /hidden|clip/.test(style.overflowY) && beyond("top", "bottom", frame.top, frame.bottom)) return problem;
      fixed = style.position === "fixed";
    }
    const across = fixed ? beyond("left", "right", 0, innerWidth) : box.left + scrollX < -4;
    const down = fixed ? beyond("top", "bottom", 0, innerHeight) : box.top + scrollY < -4;
    return (across && !scrolls.x) || (down && !scrolls.y) ? problem : null;
  },
})
