// Reads all that the page shows, with the place and the box of each piece, for journeys to compare.

const MAX_PIECES = 3000;
const DRAWING_MS = 2500; // for a chart to end its animation
const TIP = "[role=tooltip], [class*=tooltip i]";
const IN_CONTROL = `${NATIVE}, [role=button], [role=tab], [role=menuitem], [role=option], [role=treeitem]`;
// These say where the pointer or the focus is or has been, and not what is chosen.
const PASSING_CLASS = /focus|hover|ripple|visited|touched|dirty|pristine|anim|transition/i;

function layoutBox(element, isSticky) {
  const drawn = element.getBoundingClientRect();
  const isLaidOut = element.offsetWidth !== undefined; // an SVG element is not
  let left = 0;
  let top = 0;
  for (let node = isLaidOut ? element : closestWhere(element, (each) => each.offsetWidth !== undefined); node; node = node.offsetParent) {
    left += node.offsetLeft ?? 0; // a foreignObject has none
    top += node.offsetTop ?? 0;
  }
  const size = isLaidOut ? [element.offsetWidth, element.offsetHeight] : [drawn.width, drawn.height];
  return [...(isSticky ? [0, 0] : [left, top]), ...size].map(Math.round);
}

function canvasDigest(canvas, height = 120) {
  const width = (height * 4) / 3;
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  copy.imageSmoothingQuality = "high";
  copy.drawImage(canvas, 0, 0, width, height);
  return token(copy.getImageData(0, 0, width, height).data.reduce((sum, value) => (Math.imul(sum, 31) + value) | 0, 0));
}

// The order of the shapes is left out, since a chart may keep old elements for new data.
function drawingDigest(svg) {
  const shapes = [...svg.querySelectorAll("path, rect, circle, line, polyline, polygon")].slice(0, 1500);
  return token(shapes.filter((shape) => shape.checkVisibility(VISIBLE)).reduce((sum, shape) => {
    const { x, y, width, height } = shape.getBBox();
    const course = Math.round(shape.getTotalLength());
    return (sum + hash(`${[x, y, width, height].map(Math.round)} ${course} ${attribute(shape, "fill")}`)) | 0;
  }, 0));
}

// What a canvas, a chart or a photo shows. Null for an icon, and for what cannot be read.
function pictureOf(element) {
  if (!/^(canvas|svg|img)$/.test(element.localName)) return null;
  const { width, height } = element.getBoundingClientRect();
  if (width < 60 || height < 40) return null;
  if (element.localName === "img") return /^https?:/.test(element.src) ? token(hash(element.src.split("?")[0])) : null;
  return attempt(() => (element.localName === "svg" ? drawingDigest(element) : canvasDigest(element)), null);
}

function zoneOf(element, style, outer) {
  const isLifted = outer.isLifted || style.position === "fixed" || (style.position === "absolute" && style.zIndex !== "auto");
  let { zone } = outer;
  if (element.matches(DIALOG) || (isLifted && element.matches("[role=menu], [role=listbox]"))) zone = "layer";
  else if (isLifted && (element.matches(TIP) || (zone !== "layer" && element.matches(`${ALERT}, ${ANNOUNCES}`)))) zone = "notice";
  // A panel beside the page may show a record, so only its links are taken for navigation.
  const isAround = outer.isAround || sharedRegions.includes(element);
  if (zone === "main" && isAround && element.matches(`nav, header, footer, [role=navigation], [role=banner], ${IN_CONTROL}`)) zone = "frame";
  return { zone, isLifted, isAround };
}

// Calls `read` for each element on show, until `pieces` is full. What it adds to the context is inherited.
function eachShown(pieces, read, textLength = 300) {
  const visit = (element, outer) => {
    if (pieces.length >= MAX_PIECES || element.matches(`${NOT_THE_APP}, agent-test-mark, option`)) return;
    const style = getComputedStyle(element);
    if (style.display === "none" || style.opacity === "0") return;
    const hasBox = style.display !== "contents" && element.localName !== "body";
    if (hasBox && isHiddenBox(element, style, element.getBoundingClientRect())) return;
    const context = {
      ...outer, ...zoneOf(element, style, outer),
      row: element.matches(ROW) || (!outer.row && isRepeated(element)) ? outer.css : outer.row,
      inControl: outer.inControl || element.matches(IN_CONTROL),
      isSticky: outer.isSticky || style.position === "sticky",
      isPointedAt: outer.isPointedAt || element === lastUse.element,
    };
    const inner = attempt(() => element.contentDocument?.body, null);
    const nodes = element.matches("textarea, canvas") ? [] : inner ? [inner] : nodesOf(element);
    read(element, style, context, collapseSpaces(nodes.filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data).join(""), textLength));
    const counts = {};
    for (const child of nodes.filter((node) => node.nodeType === Node.ELEMENT_NODE)) {
      const tag = child.localName;
      counts[tag] = (counts[tag] ?? 0) + 1;
      visit(child, { ...context, css: `${outer.css}${shadowOf(element) ? " " : " > "}${CSS.escape(tag)}:nth-of-type(${counts[tag]})` });
    }
  };
  if (document.body) visit(document.body, { css: "body", zone: "main", row: "", inControl: false });
}

function piecesOfPage() {
  const pieces = [["title", collapseSpaces(document.title, 200), "head > title", "main", "", false, [0, 0, 0, 0]]];
  const looks = {};
  const pointedAt = [];
  const controls = new Map(lastScan.controls.map((control) => [elements.get(control.ref), control]));
  eachShown(pieces, (element, style, context, ownText) => {
    const add = (kind, text) => {
      if (style.visibility !== "visible") return;
      pieces.push([kind, text, context.css, context.zone, context.row, context.inControl, layoutBox(element, context.isSticky)]);
      if (context.isPointedAt) pointedAt.push(context.css);
    };
    const control = controls.get(element);
    if (control) {
      add("control", control.name);
      const classes = [element, element.closest("li")].flatMap((each) => [...(each?.classList ?? [])]);
      looks[control.css] = [...classes.filter((name) => !PASSING_CLASS.test(name)).sort(), attribute(element, "aria-current")].join(" ");
    }
    const picture = pictureOf(element);
    if (picture) add("picture", picture);
    if (ownText) add("text", ownText);
  });
  return { pieces, looks, pointed_at: pointedAt, is_cut: pieces.length >= MAX_PIECES };
}

function repliesToLastAction() {
  const plainValues = (record) => Object.fromEntries([...fieldsOf(record)]
    .filter(([, value]) => !isPlainData(value))
    .map(([key, value]) => [key, collapseSpaces(String(value ?? ""), 200)]));
  const fresh = replies.filter((reply) => reply.at >= lastUse.at).slice(0, 4);
  return fresh.flatMap(({ body }) => attempt(() => [...listsIn(typeof body === "string" ? JSON.parse(body) : body)]))
    .filter((list) => list.length <= 150).slice(0, 4).map((list) => list.map(plainValues));
}

const drawnNow = () => [...document.querySelectorAll("canvas, svg")].map(pictureOf).join();

async function untilDrawn(patience) {
  const began = now();
  for (let earlier = null, drawn = drawnNow(); /\w/.test(drawn) && drawn !== earlier && now() - began < DRAWING_MS * patience; ) {
    await pause(100 * patience);
    [earlier, drawn] = [drawn, drawnNow()];
  }
}

async function readView(patience) {
  await untilDrawn(patience);
  const roots = [document, ...[...(document.body?.children ?? [])].slice(0, 20)].map(reactRoot);
  return JSON.stringify({
    ...piecesOfPage(),
    replies: repliesToLastAction(),
    lost_the_press: lastUse.wasLost,
    is_dev_build: roots.some((root) => root && "_debugOwner" in root.current),
  });
}
