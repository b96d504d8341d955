// Finds a badge, such as a count or "New", that lies over the label of a control.

const LABELLED = `${NATIVE}, [role=button], [role=tab], [role=link], [role=menuitem]`;
const MAX_BADGES = 60;

// `lines` are the visible lines of text. One on a control's corner covers no letter's full height.
function noteBadges(lines, styleOf, note) {
  const isBadge = (node) => {
    const { position, backgroundColor, opacity } = styleOf(node);
    return /absolute|relative/.test(position) && backgroundColor.startsWith("rgb(") && opacity === "1" &&
      node.offsetHeight <= 36 && node.offsetWidth <= 130 && node.textContent.trim().length <= 16 && !node.matches(LABELLED);
  };
  const badges = new Set(lines.filter((line) => line.text.length <= 16).map((line) => closestWhere(line.element, isBadge, 2)).filter(Boolean));
  const labels = badges.size ? lines.filter((line) => /\p{L}{2}/u.test(line.text) && line.element.closest(LABELLED)) : [];
  for (const badge of [...badges].slice(0, MAX_BADGES)) {
    const box = badge.getBoundingClientRect();
    const label = labels.find((line) => {
      const [left, right] = [Math.max(line.left, box.left), Math.min(line.right, box.right)];
      const [top, bottom] = [Math.max(line.top, box.top), Math.min(line.bottom, box.bottom)];
      if (right - left < 12 || bottom - top < 0.6 * (line.bottom - line.top) || holds(badge, line.element)) return false;
      // What covers a whole label replaces it, as "Copied" or the thumb of a switch does.
      if (right - left >= line.right - line.left - 1 || badge.textContent.trim() === line.text) return false;
      const common = closestWhere(badge, (node) => holds(node, line.element), 4);
      if (!common || closestWhere(badge, (node) => !holds(node, common) && node.matches("[role=tooltip], [popover], [class*=tooltip i]"), 4)) return false;
      const hit = styleOf(badge).pointerEvents === "none" ? null : elementAt((left + right) / 2, (top + bottom) / 2);
      const isRaised = (node) => !holds(node, common) && styleOf(node).zIndex !== "auto";
      return hit ? holds(badge, hit) : !(styleOf(badge).zIndex < 0 || closestWhere(line.element, isRaised, 4));
    });
    if (label) note(badge, "badge", { found: label.text, other: selectorOf(label.element) });
  }
}
