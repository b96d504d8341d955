// Finds text and controls that overlap, are cut off or lie out of reach, and a page that is too wide.

const MAX_LAID_OUT = 2500;
const MAX_FIELDS = 400;
const MAX_LAYOUT_FLAWS = 8;
const TALL = 10;
const ARROW_WIDTH = 20;
const STILL_MS = 100;
const MAX_LOOKS = 10;
const MOVES = /carousel|slide|swiper|slick|marquee|ticker|splide|glide|embla|scroll|virtual|tabs|(^|[\s_-])(map|graph|canvas|track|fade|clamp|truncat\w*|ellipsis|collaps\w*|preview|excerpt|teaser|thumb\w*|progress|editor)($|[\s_-])/i;
const SHOWS_THE_REST = /\b(more|expand|show|read|view|full|all|next|previous|mehr|plus|más|mais|weiter)\b|[…‹›«»<>←→]/i;
const POPS_UP = `${DIALOG}, [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status], [popover], details, [class*=tooltip i], [class*=popover i], [class*=popper i], [class*=dropdown i], [class*=toast i], [class*=menu i]`;

// What is in motion is not yet where it belongs, so a flaw counts only once it stands still.
async function findLastingFlaws(untouched) {
  const placeOf = ({ css, other }) => attempt(() => JSON.stringify([css, other || css].map((each) => document.querySelector(each)?.getBoundingClientRect())), "");
  for (let looks = 1; ; looks++) {
    const flaws = attempt(() => findLayoutFlaws(untouched));
    if (flaws.every((flaw) => flaw.doubtful)) return flaws;
    const places = flaws.map(placeOf);
    await pause(STILL_MS);
    await frameWithin(5 * STILL_MS);
    const still = flaws.filter((flaw, index) => flaw.doubtful || placeOf(flaw) === places[index]);
    if (still.length === flaws.length || looks === MAX_LOOKS) return still;
  }
}

function findLayoutFlaws(untouched) {
  if (!document.body || !/html/.test(document.contentType)) return [];
  const styles = new Map();
  const styleOf = (node) => styles.get(node) ?? styles.set(node, getComputedStyle(node)).get(node);
  const flaws = new Map();
  const note = (element, rule, more) => {
    const key = `${rule} ${componentOf(element)}`;
    if (flaws.size < MAX_LAYOUT_FLAWS && (!flaws.has(key) || (flaws.get(key).doubtful && !more.doubtful))) flaws.set(key, flawAt(element, rule, more));
  };
  const clipsOf = clipFinder(styleOf);
  const lines = [];
  const range = document.createRange();
  const backdrop = findBackdrop();
  const place = (element, boxes, text, isControl) => {
    for (const box of boxes) {
      const { seen, cut } = clip(box, clipsOf(element, isControl), isControl);
      if (cut) noteCut(element, text, cut, isControl, styleOf, note);
      else if (seen && element.localName === "select" && isControl) noteLostArrow(element, text, clipsOf(element, true), styleOf, note);
      if (seen && !isControl && lines.length < MAX_LAID_OUT && !(seen.bottom <= 0 && isOffThePage(element, seen))) lines.push({ ...seen, element, text });
    }
  };
  const fields = [...document.querySelectorAll("button, input, select, textarea, [role=button]")];
  for (const element of fields.slice(0, MAX_FIELDS)) {
    const box = element.getBoundingClientRect();
    if (box.width < 12 || box.height < 12 || !element.checkVisibility(VISIBLE) || element.closest(`${NOT_THE_APP}, [aria-hidden=true], [tabindex="-1"]:is(input, button)`)) continue;
    place(element, [box], nameOf(element, roleOf(element)) || attribute(element, "name"), true);
  }
  const isWhole = eachText(document.body, (node, element) => {
    if (!/[\p{L}\p{N}]/u.test(node.data) || !element.checkVisibility(VISIBLE)) return;
    const style = styleOf(element);
    if (/^rgba\(.*, 0(\.[0-2]\d*)?\)$/.test(style.color) || /icon|symbol|awesome/i.test(style.fontFamily.split(",")[0]) || element.closest("[aria-hidden=true]")) return;
    range.selectNodeContents(node);
    // A line's box is taller than its letters.
    const boxes = [...range.getClientRects()].slice(0, 40).filter((box) => box.width > 3).map(({ left, right, top, bottom, height }) =>
      ({ left, right, top: top + 0.2 * height, bottom: bottom - 0.2 * height }));
    place(element, boxes, collapseSpaces(node.data), false);
  }, { left: MAX_LAID_OUT });
  noteOverlaps(lines, styleOf, note);
  noteBadges(lines, styleOf, note);
  if (untouched && !backdrop) noteHidden(lines, styleOf, note);
  noteWidth(styleOf, note);
  if (!isWhole || fields.length > MAX_FIELDS) leftOut.add(`layout was checked on its first ${MAX_LAID_OUT} texts and ${MAX_FIELDS} controls`);
  if (flaws.size >= MAX_LAYOUT_FLAWS) leftOut.add(`the search for layout faults ended at ${MAX_LAYOUT_FLAWS} finds`);
  if (document.documentElement.scrollHeight > TALL * innerHeight) leftOut.add(`it is over ${TALL} windows tall, and a screenshot shows one`);
  return [...flaws.values()];
}

// Gives, for an element, the boxes that bound what can be seen of it, from the inside out.
function clipFinder(styleOf) {
  const root = document.documentElement;
  const known = new Map();
  const viewport = styleOf(root).overflow === "visible" ? document.body : root;
  const locked = Boolean(findBackdrop()) || shown(`${DIALOG}, [role=menu], [role=listbox]`, 1).length > 0;
  const hides = (overflow) => /hidden|clip/.test(overflow);
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const ofThePage = [
    { node: root, box: screen, x: hides(styleOf(viewport).overflowX) && !locked && !scrollX ? "hides" : "", y: hides(styleOf(viewport).overflowY) && !locked && !scrollY ? "hides" : "" },
    { node: root, box: { left: -scrollX, top: -scrollY, right: Infinity, bottom: Infinity }, x: styleOf(root).direction === "ltr" && styleOf(document.body).direction === "ltr" ? "hides" : "", y: locked ? "" : "hides" },
  ];
  const holdsFixed = (node) => styleOf(node).transform !== "none";
  const outside = (node) => {
    const { position } = styleOf(node);
    if (node.matches(":modal, :popover-open") && position !== "fixed") return ofThePage;
    let parent = parentOf(node);
    if (position === "fixed") parent = node.matches(":modal, :popover-open") ? null : closestWhere(parent, holdsFixed);
    else if (position === "absolute") parent = closestWhere(parent, (each) => styleOf(each).position !== "static" || holdsFixed(each));
    if (parent) return inside(parent);
    return position === "fixed" ? [{ node, box: screen, x: "hides", y: "hides", fixed: true }] : ofThePage;
  };
  const inside = (node) => {
    if (node === root || node === viewport) return ofThePage;
    if (!known.has(node)) {
      const style = styleOf(node);
      const how = (overflow) => (overflow === "visible" ? "" : hides(overflow) ? "hides" : "scrolls");
      const masked = style.clipPath !== "none" || style.clip !== "auto";
      const bounds = style.overflow !== "visible" && !/^(inline|contents|table-row(-group)?)$/.test(style.display);
      const own = bounds || masked ? [{ node, box: node.getBoundingClientRect(), x: how(style.overflowX), y: how(style.overflowY), masked }] : [];
      known.set(node, [...own, ...outside(node)]);
    }
    return known.get(node);
  };
  return (element, itself) => (itself ? outside(element) : inside(element));
}

// The visible part of a box (`seen`), and where it is `cut` off. What can be scrolled to is not cut.
function clip(box, clips, isControl) {
  const seen = { left: box.left, right: box.right, top: box.top, bottom: box.bottom };
  const free = { x: false, y: false };
  let cut = null;
  for (const each of clips) {
    if (each.masked || each.box.right - each.box.left < 8 || each.box.bottom - each.box.top < 8) return {};
    for (const [axis, from, to] of [["x", "left", "right"], ["y", "top", "bottom"]]) {
      if (!each[axis]) continue;
      free[axis] ||= each[axis] === "scrolls";
      const size = box[to] - box[from];
      const lost = Math.min(size, Math.max(0, each.box[from] - box[from]) + Math.max(0, box[to] - each.box[to]));
      const least = isControl ? 0.6 * size : axis === "x" ? Math.min(12, 0.9 * size) : 0.35 * size;
      const away = Math.max(each.box[from] - box[to], box[from] - each.box[to]);
      if (!free[axis] && lost > least) cut ??= { ...each, axis, whole: lost >= size, away, before: box[from] < each.box[from] };
      seen[from] = Math.max(seen[from], each.box[from]);
      seen[to] = Math.min(seen[to], each.box[to]);
    }
  }
  return { seen: seen.right > seen.left && seen.bottom > seen.top ? seen : null, cut };
}

// A library that draws its own scroll bar hides the browser's.
const scrollsByScript = (frame) => [...frame.children, frame.nextElementSibling].slice(-6).some((each) => each && /rail|scroll-?bar/i.test(classAndIdOf(each)));

const showsAnIcon = (node) => Boolean(node.querySelector("svg, img, i")) || [node, node.firstElementChild].some((each) =>
  each && (getComputedStyle(each).backgroundImage.includes("url(") || getComputedStyle(each, "::before").content !== "none"));

function noteCut(element, text, cut, isControl, styleOf, note) {
  const { node: frame, axis, whole } = cut;
  const ofThePage = frame === document.documentElement;
  const chain = [];
  closestWhere(element, (node) => chain.push(node) && node === frame);
  // Skip links, closed drawers and traps for robots are put out of sight on purpose.
  if (whole && ((cut.before && (!cut.fixed || axis === "x")) || cut.away > 2000)) return;
  const meant = (node) => {
    const style = styleOf(node);
    const moved = node !== frame && (style.transform !== "none" || style.translate !== "none") && !node.matches(DIALOG);
    return (axis === "x" && style.textOverflow !== "clip") || style.webkitLineClamp !== "none" || style.maskImage !== "none" ||
      (moved && (whole || !ofThePage)) || style.animationIterationCount === "infinite" || Math.abs(parseFloat(style.textIndent)) > 99 ||
      (!ofThePage && MOVES.test(classAndIdOf(node))) || node.matches("[aria-roledescription], [aria-expanded=false]");
  };
  if (chain.some(meant)) return;
  const box = frame.getBoundingClientRect();
  if (cut.fixed) {
    const inView = (Math.min(box.right, innerWidth) - Math.max(box.left, 0)) / box.width * Math.max(0, Math.min(box.bottom, innerHeight) - Math.max(box.top, 0)) / box.height;
    if (!(inView > 0.25) || (whole && axis === "x" && !isControl)) return;
  } else if (!ofThePage) {
    if (frame.scrollLeft || frame.scrollTop || frame.querySelector("canvas") || (axis === "x" && MOVES.test(classAndIdOf(parentOf(frame))))) return;
    if (/gradient/.test(getComputedStyle(frame, "::after").backgroundImage) || scrollsByScript(frame)) return;
    // A control the size of its icon keeps its label for screen readers.
    if (!isControl && box.width <= 56 && showsAnIcon(frame)) return;
    if (!isControl && chain.some((node) => attribute(node, "title").includes(text.slice(0, 20)))) return;
    const overIt = [...frame.querySelectorAll("button, a, [role=button]")].slice(0, 20).filter((each) => closestWhere(each, (node) => node !== frame && holds(frame, node) && /absolute|sticky/.test(styleOf(node).position), 3));
    if (!isControl && (overIt.some((each) => SHOWS_THE_REST.test(textOf(each))) || (axis === "y" && isShownAsCode(element)))) return;
    const nearby = [frame.previousElementSibling, frame.nextElementSibling, parentOf(frame).nextElementSibling].filter((each) => each && each.textContent.length < 60 && tagAndClassOf(each) !== tagAndClassOf(frame));
    const buttons = nearby.flatMap((each) => [each, ...each.querySelectorAll("*")].slice(0, 20)).filter((each) => each.matches("button, a, [role=button], label[for]"));
    if (buttons.some((each) => each.hasAttribute("aria-expanded") || SHOWS_THE_REST.test(textOf(each)) || (!each.textContent.trim() && whole))) return;
  }
  const lifted = chain.some((node) => node !== frame && /absolute|fixed/.test(styleOf(node).position));
  // The marks of a scale, such as a timeline's hours, run off its end.
  const isPlaced = (node) => node !== frame && styleOf(node).position === "absolute";
  if (!isControl && !ofThePage && chain.some((node) => isPlaced(node) && [...parentOf(node).children].slice(0, 30).filter(isPlaced).length > 4)) return;
  const field = element.matches("input, select, textarea");
  // What lies wholly beyond its frame may be a slide or a panel that waits for its turn.
  const waits = whole && !cut.fixed && !field && chain.some((node) => node !== frame && node.offsetWidth >= 0.9 * box.width && axis === "x" && node.getBoundingClientRect().left >= box.right - 1);
  if (waits || (whole && lifted && !isControl)) return;
  const slides = chain.some((node) => /height|width|left|right|margin|top|bottom/.test(styleOf(node).transitionProperty));
  const unfolds = !ofThePage && !frame.matches(NATIVE) && /all/.test(styleOf(frame).transitionProperty) && parseFloat(styleOf(frame).transitionDuration) > 0;
  // A list may show as much of each record as fits, and lead to the rest.
  const row = !isControl && !ofThePage && !element.closest("button") && closestWhere(frame, isRepeated, 5);
  const isExcerpt = Boolean(row && !inNavigation(row) && (row.closest("a[href]") || row.querySelector("a[href]") || handlersOf(row).click));
  const doubtful = slides || unfolds || isExcerpt || (whole && !cut.fixed && ((lifted && !ofThePage) || (!isControl && axis === "x")));
  const where = axis === "x" ? (cut.before ? "left" : "right") : cut.before ? "top" : "bottom";
  const culprit = ofThePage ? (chain.findLast((node) => /absolute|fixed/.test(styleOf(node).position)) ?? element) : frame;
  note(culprit, isControl ? "out-of-reach" : "cut-off", { text, found: where, other: selectorOf(element), doubtful, group: ofThePage && !lifted ? "page" : "" });
}

// A select is as wide as its longest option, and its arrow is at its end.
function noteLostArrow(select, name, clips, styleOf, note) {
  const box = select.getBoundingClientRect();
  const frame = clips.find((each) => each.x === "scrolls" || (each.x && box.right - each.box.right > ARROW_WIDTH));
  // A frame of its own size hides the browser's arrow on purpose, to draw another.
  if (frame?.x !== "hides" || frame.box.bottom - frame.box.top < 3 * box.height) return;
  noteCut(select, name, { ...frame, axis: "x", whole: false, before: false }, true, styleOf, (_, __, more) => note(select, "lost-arrow", more));
}

// A copy may be a text's shadow, and a line with an ellipsis has two boxes.
const isOneText = (one, other) => one.text === other.text && (one.element !== other.element || other.top - one.top < 3);

function noteOverlaps(lines, styleOf, note) {
  const sorted = [...lines].sort((a, b) => a.top - b.top);
  let budget = 200;
  sorted.forEach((one, index) => {
    for (let i = index + 1; i < sorted.length && sorted[i].top < one.bottom; i++) {
      const other = sorted[i];
      const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const height = Math.min(one.bottom, other.bottom) - other.top;
      const [low, high] = [one.bottom - one.top, other.bottom - other.top].sort((a, b) => a - b);
      if (width < 10 || height < 0.4 * low || high > 3 * low || isOneText(one, other) || budget-- <= 0) continue;
      const common = closestWhere(one.element, (node) => holds(node, other.element)) ?? document.body;
      const branches = [one, other].flatMap(({ element }) => {
        const branch = [];
        closestWhere(element, (node) => node === common || !branch.push(node));
        return branch;
      });
      const styles = branches.map(styleOf);
      // A layer with its own background hides what is beneath it, and a rotated one is measured wrongly.
      const layered = styles.some((style) => /fixed|sticky/.test(style.position) || style.backfaceVisibility === "hidden" || Number(style.opacity) < 0.4 || /matrix3d|matrix\((?!1, 0, 0, 1)/.test(style.transform));
      const covers = (node) => {
        const box = node.getBoundingClientRect();
        return isFilled(styleOf(node)) && box.left <= Math.max(one.left, other.left) + 1 && box.right >= Math.min(one.right, other.right) - 1;
      };
      // A menu or a tooltip may have its background drawn by another element, and a formula stacks its signs.
      const popsUp = branches.some((node) => styleOf(node).position === "absolute" && node.matches(POPS_UP));
      if (popsUp || styles.some((style) => style.rotate !== "none") || common.closest("math, ruby, .katex, mjx-container, .MathJax")) continue;
      if (layered || branches.some(covers) || closestWhere(common, (node) => /matrix3d|matrix\([^,]+, (?!0,)/.test(styleOf(node).transform))) continue;
      const doubtful = Boolean(closestWhere(common, (node) => /(^|[\s_-])(map|graph|chart|canvas|editor|cloud|timeline|gantt)/i.test(classAndIdOf(node))));
      const culprit = branches.find((node) => styleOf(node).position === "absolute") ?? (one.left <= other.left ? one : other).element;
      const [first, second] = holds(culprit, one.element) ? [one, other] : [other, one];
      note(culprit, "overlap", { text: first.text, found: second.text, other: selectorOf(second.element), doubtful });
    }
  });
}

// On a page that has just loaded, no text should lie under a bar or a badge.
function noteHidden(lines, styleOf, note) {
  if (scrollY) return;
  const inView = lines.filter((line) => line.bottom < innerHeight && line.right < innerWidth && line.right - line.left > 24);
  const lifted = new Map();
  const isUp = (node) => /absolute|fixed/.test(styleOf(node).position) && isFilled(styleOf(node));
  const covers = [...document.body.querySelectorAll("*")].slice(0, 3000).filter((node) => node.offsetHeight > 12 && node.offsetHeight < 160 && isUp(node) && node.checkVisibility(VISIBLE));
  for (const cover of covers.slice(0, 60)) {
    const box = cover.getBoundingClientRect();
    const fixed = styleOf(cover).position === "fixed";
    if ((fixed && (box.top > 2 || box.width < 0.6 * innerWidth)) || cover.closest(POPS_UP) || !cover.innerText?.trim()) continue;
    for (const line of inView) {
      const [left, right] = [Math.max(line.left, box.left), Math.min(line.right, box.right)];
      const [top, bottom] = [Math.max(line.top, box.top), Math.min(line.bottom, box.bottom)];
      if (right - left < 24 || bottom - top < 0.6 * (line.bottom - line.top) || holds(cover, line.element) || lifted.has(cover)) continue;
      if (cover.innerText.includes(line.text)) continue; // it is a copy that stays in view
      const hit = elementAt((left + right) / 2, (top + bottom) / 2);
      if (!hit || !holds(cover, hit) || line.element.closest(NATIVE) || closestWhere(line.element, (node) => node.scrollTop > 0 || /absolute|fixed/.test(styleOf(node).position))) continue;
      lifted.set(cover, line);
      const doubtful = !fixed && (Boolean(cover.querySelector(NATIVE)) || styleOf(cover).backgroundImage !== "none" || (box.left <= line.left && box.right >= line.right));
      note(cover, "hidden", { found: line.text, other: selectorOf(line.element), doubtful });
    }
  }
}

function noteWidth(styleOf, note) {
  const root = document.documentElement;
  const { scrollWidth, clientWidth } = document.scrollingElement ?? root;
  if (scrollWidth - clientWidth < 20 || [root, document.body].some((node) => /hidden|clip/.test(styleOf(node).overflowX))) return;
  const reach = (node) => {
    const box = node.getBoundingClientRect();
    return scrollX + Math.max(box.right, styleOf(node).overflowX === "visible" ? box.left + node.scrollWidth : 0);
  };
  let culprit = document.body;
  for (let inner; (inner = childrenOf(culprit).find((each) => styleOf(each).position !== "fixed" && reach(each) >= scrollWidth - 40 && reach(each) > clientWidth)); ) {
    const fills = culprit !== document.body && culprit.getBoundingClientRect().right + scrollX > clientWidth;
    if (fills && !inner.matches("table, pre") && !inner.querySelector("table, pre")) break;
    culprit = inner;
    if (inner.matches("table, pre, svg")) break;
  }
  // A table that has much to show, a listing or a board may be meant to be scrolled.
  // What sticks out furthest may be only its handle or its copied head.
  const tables = [...document.querySelectorAll("table, [role=table], [role=grid]")].filter((each) => Math.abs(reach(each) - scrollWidth) <= 40);
  const rows = [culprit, ...tables].flatMap((each) => [...each.querySelectorAll("tr, [role=row]")].slice(0, 30));
  const full = rows.some((row) => row.childElementCount > 9 || collapseSpaces(row.textContent, 400).length > 130);
  const doubtful = full || culprit.matches("pre, code, svg, canvas") || isAuthored(culprit) || Boolean(culprit.closest(POPS_UP) && /absolute/.test(styleOf(culprit).position)) ||
    /board|kanban|timeline|gantt/i.test(classAndIdOf(culprit).replace(/dashboard/gi, ""));
  note(culprit, "sideways", { found: String(scrollWidth), doubtful });
}
