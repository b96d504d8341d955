// Reads the state that a page is in: loading, covered by an overlay, empty, or hiding its own controls.

const LOADING_TEXT = /^(loading|fetching|please wait|(wird )?geladen|lädt|laden|chargement|cargando|carregando|caricamento|ładowanie|загрузка|laddar|yükleniyor|加载中|正在加载|読み込み中|로딩 중)([^.…]{0,30}(\.{2,3}|…)|\.?)$/i;
const SPINNER_NAME = /(^|[\s_-])(spinner|spin|skeleton|shimmer|loader|loading)($|[\s_-])|[a-z](Spinner|Skeleton|Loader)\b/i;
const PROGRESS_WORDS = /\b(running|live|progress|processing|pending|queued|sync\w*|waiting|listening|watching|building|deploying|starting|started|recording|streaming|uploading|importing|generating)\b/i;
const PICTURE = "img, svg, canvas, video, iframe, embed, object";

const isEndless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity && animation.playState === "running";

function findSpinner(text) {
  const moving = document.getAnimations().filter(isEndless).slice(0, 30).map((each) => each.effect.target).filter(Boolean);
  const named = (node) => SPINNER_NAME.test(classAndIdOf(node));
  const isRing = (node) => !node.textContent.trim() && node.localName !== "img" && getComputedStyle(node).borderTopLeftRadius === "50%" && parseFloat(getComputedStyle(node).borderTopWidth) > 1 && /spin|rotat/i.test(getComputedStyle(node).animationName);
  const found = [
    ...shown("[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])", 3).filter((each) => each.matches("[aria-busy], progress") || moving.some((part) => holds(each, part))),
    ...moving.filter((each) => closestWhere(each, named, 2) || isRing(each) || /spin|shimmer|skeleton/i.test(getComputedStyle(each).animationName) && !each.closest("img, a") || each.matches(".animate-pulse:empty, .animate-pulse:has(:empty)") && each.offsetWidth > 40),
    ...shown("[class*=spinner i]:empty, [class*=skeleton i]:empty", 2).filter((each) => named(each) && (isFilled(getComputedStyle(each)) || parseFloat(getComputedStyle(each).borderTopWidth) > 1) && !/input|number/i.test(classAndIdOf(each))),
  ];
  if (text.slice(0, 20000).split(/[\n\t]/).some((line) => line.length < 45 && LOADING_TEXT.test(line.trim()))) {
    eachText(document.body, (node, element) => {
      if (node.data.length > 80 || !LOADING_TEXT.test(textOf(element)) || isShownAsCode(element)) return;
      // As a bare word it may be a heading, a link or the status of a lorry.
      const bare = !/(\.\.|…)$/.test(textOf(element));
      if (!bare || !element.closest(`${ROW}, a, button, label, option, dd, dt, th, h1, h2, h3, h4, [class*=badge i], [class*=status i], [class*=chip i], [class*=tag i]`)) found.unshift(element);
    });
  }
  // One beyond the window may be waiting to be scrolled to.
  const spinner = found.find((each) => {
    const row = each.closest("tbody > tr, [role=row], li");
    const atWork = PROGRESS_WORDS.test(collapseSpaces((parentOf(each) ?? each).innerText, 400).replace(/^.{100,}$/, ""));
    return isVisible(each) && each.getBoundingClientRect().top < innerHeight && !atWork && !(row?.childElementCount > 1 && /\p{L}/u.test(row.innerText.replace(each.innerText, "")));
  });
  if (!spinner) return [];
  const hints = [...timers.values()].some(({ ms }) => ms > 8000 && ms <= 60000) ? ["timer-set"] : [];
  return [flawAt(spinner, "spinner", { hints, found: LOADING_TEXT.test(textOf(spinner)) ? textOf(spinner) : "" })];
}

// Whether something small is drawn in a top corner of the dialog, which no scan lists as a control.
function hasCornerIcon(holder, controls) {
  const fills = (node) => node.offsetWidth > 0.95 * innerWidth && node.offsetHeight > 0.95 * innerHeight;
  const panel = [holder, ...holder.querySelectorAll("*")].slice(0, 30).find((each) => !fills(each) && each.offsetWidth > 150 && each.offsetHeight > 40);
  const frames = [panel, holder].filter(Boolean).map((each) => each.getBoundingClientRect());
  return [...holder.querySelectorAll("*")].slice(0, 400).some((each) => {
    const box = each.getBoundingClientRect();
    if (Math.min(box.width, box.height) < 6 || Math.max(box.width, box.height) > 64) return false;
    const inCorner = frames.some((frame) => Math.abs(box.top - frame.top) < 60 && Math.min(Math.abs(frame.right - box.right), Math.abs(frame.left - box.left)) < 60);
    const isIcon = !/[\p{L}\p{N}]{2}/u.test(each.textContent) || /icon|symbol/i.test(attribute(each, "class"));
    return inCorner && isIcon && !controls.some(({ ref }) => holds(elements.get(ref), each) || holds(each, elements.get(ref)));
  });
}

// A layer over the whole page: a modal dialog's, or one that is left over.
function findBlockingOverlay(controls) {
  const backdrop = findBackdrop();
  if (!backdrop || controls.some((control) => !control.floating)) return [];
  const beneath = shown(NATIVE, 60).some((each) => !holds(backdrop, each) && !controls.some((control) => elements.get(control.ref) === each));
  if (!beneath) return [];
  const dialog = shown(DIALOG, 8).pop();
  const says = dialog || backdrop.innerText?.trim() || backdrop.querySelector(PICTURE) || controls.length > 0;
  const hints = [handlersOf(backdrop).click && "has-handler", (dialog ?? backdrop).querySelector("iframe") && "framed",
    hasCornerIcon(dialog ?? backdrop, controls) && "corner-icon"].filter(Boolean);
  const text = dialog ? dialogName(dialog) : dialogName(backdrop);
  return [flawAt(dialog ?? backdrop, says ? "modal" : "veil", { text: text || textOf(dialog ?? backdrop).slice(0, 40), hints })];
}

function coverOf(element, cover) {
  const box = element.getBoundingClientRect();
  const beneath = element.getRootNode().elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2).some((each) => holds(element, each));
  if (!beneath || !element.checkVisibility(VISIBLE) || element.closest("[aria-hidden=true], [tabindex='-1']:is(a, button, input)") || box.width < 8) return null;
  const parts = [];
  closestWhere(cover, (node) => holds(node, element) || !parts.push(node));
  const layer = parts.findLast((node) => getComputedStyle(node).position !== "static") ?? parts.at(-1) ?? cover;
  const meant = `${DIALOG}, [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status], [popover], [aria-busy=true], [class*=toast i], [class*=snackbar i], [class*=notification i], [class*=tooltip i], [class*=popover i], [class*=dropdown i]`;
  const words = parts.length ? wordsIn(layer) : "";
  if (parts.some((node) => node.matches(meant) || TOUR_MARKUP.test(classAndIdOf(node)) || SPINNER_NAME.test(classAndIdOf(node)) || /cookie|consent/i.test(classAndIdOf(node)))) return null;
  if (COOKIE_WORDS.test(words) || PRIVACY_WORDS.test(words) || TOUR_WORDS.test(words) || (parts.length && layer.querySelector(meant))) return null;
  const acts = (node) => node.matches(`${NATIVE}, label, iframe`) || handlersOf(node).click;
  const hints = {
    // A card's link may be stretched over the card, and a field laid over its own button.
    interactive: parts.length ? parts.some(acts) : Boolean(cover.closest("a, label, button")),
    closable: parts.length > 0 && [...layer.querySelectorAll("button, a, [role=button]")].some((each) => ANSWERS.slice(0, 3).some((answer) => answer.test(nameOf(each, "button"))) || !textOf(each)),
    locked: /upgrade|unlock|locked|premium|subscri|sign in|log in|coming soon|permission|disabled|read.only|unavailable|sold out/i.test(`${words} ${classAndIdOf(layer)}`) || /not-allowed|wait|progress/.test(getComputedStyle(cover).cursor) || getComputedStyle(cover).backdropFilter !== "none",
    stacked: words.trim() !== "" && (tagAndClassOf(layer) === tagAndClassOf(element) || Boolean(closestWhere(element, (node) => MOVES.test(classAndIdOf(node)) || (layer.classList.length && tagAndClassOf(node) === tagAndClassOf(layer) && !holds(node, layer)), 4))),
    invisible: !words.trim() && !parts.some((node) => isFilled(getComputedStyle(node)) && getComputedStyle(node).opacity !== "0") && !cover.matches(PICTURE),
  };
  return flawAt(layer, "cover", { text: collapseSpaces(words, 40), other: selectorOf(element), hints: Object.keys(hints).filter((hint) => hints[hint]) });
}

// The bars around the content, marked as such or not, and the boxes beside them.
function partsOfPage() {
  const parts = { chrome: [], content: [] };
  const isBar = (node, box) => /(^|[\s_-])(header|footer|nav|menu|topbar)($|\s)/i.test(classAndIdOf(node)) ||
    (box.left <= 10 && box.width <= 350 && box.height > 0.7 * innerHeight && node.querySelectorAll("a, button").length > 1) ||
    (box.top + scrollY <= 10 && box.width > 0.9 * innerWidth && box.height <= 100 && node.nextElementSibling && node.querySelector("a, button") && !node.querySelector("h1"));
  const sort = (node, depth) => {
    if (node.matches(NOT_THE_APP) || getComputedStyle(node).display === "none") return false;
    if (isNavigation(node) || isBar(node, node.getBoundingClientRect())) return parts.chrome.push(node);
    const mark = parts.content.length;
    const splits = depth < 5 && childrenOf(node).slice(0, 20).map((child) => sort(child, depth + 1)).some(Boolean);
    if (!splits) parts.content.splice(mark, Infinity, node);
    return splits;
  };
  childrenOf(document.body).slice(0, 20).forEach((child) => sort(child, 0));
  return parts;
}

// The content area, if it is empty beside intact navigation though no `main` says so.
function findEmptyContent(whole, controls) {
  if (!document.body || whole.length > 1500 || controls.length < 2 || shown(BUSY, 1).length) return [];
  if (controls.filter((control) => !control.shared).length > 6) return [];
  const main = shown("main, [role=main]", 1)[0];
  const { chrome, content } = main ? { chrome: [], content: [main] } : partsOfPage();
  const inside = (some, control) => some.some((node) => holds(node, elements.get(control.ref)));
  if (controls.some((control) => inside(content, control)) || content.some((node) => node.matches(PICTURE) || node.querySelector(PICTURE))) return [];
  // An empty state may be all style: a picture as the background, or words from a style sheet.
  const isDrawn = (node) => getComputedStyle(node).backgroundImage.includes("url(") || ["::before", "::after"].some((part) => /\p{L}{2}|url\(/u.test(getComputedStyle(node, part).content.replace(/^(none|normal)$/, "")));
  if (content.flatMap((node) => [node, ...node.querySelectorAll("*")].slice(0, 30)).some((node) => node.checkVisibility() && isDrawn(node))) return [];
  const area = content.findLast((node) => node.matches("div, section, article, main, [id]") && getComputedStyle(node).position !== "fixed") ?? null;
  const rest = collapseSpaces(main ? main.innerText : chrome.reduce((left, node) => left.replace(node.innerText, ""), whole), 200);
  const titles = content.flatMap((node) => [node, ...node.querySelectorAll("h1")]).filter((node) => node.localName === "h1");
  if (rest) return titles.length === 1 && collapseSpaces(titles[0].innerText, 200) === rest ? [flawAt(area ?? titles[0], "void", { doubtful: true })] : [];
  const isContent = (node) => node.querySelector("p, table, form") && node.offsetWidth > 400 && node.offsetHeight > 150;
  const filled = chrome.some(isContent) || [...document.querySelectorAll("*")].some((each) => shadowOf(each)?.textContent.trim());
  return area && chrome.length && !filled ? [flawAt(area, "void")] : [];
}

// The lines of a short page that could be its title: not those of a list, a control or a toast.
function titleLines(text) {
  if (!document.body || text.length > 900 || !text.trim()) return [];
  const lines = new Set();
  eachText(shown("main, [role=main]", 1)[0] ?? document.body, (node, element) => {
    if (lines.size > 12 || element.closest("li, table, dl, a, button, label, select, details, code, q, nav, aside, footer, [role=log], [class*=toast i], [class*=snackbar i]")) return;
    if (isVisible(element) && !closestWhere(element, (each) => isRepeated(each) && each.parentElement.childElementCount > 2 && each.classList.length, 3)) {
      lines.add(collapseSpaces(element.childElementCount ? node.data : element.textContent, 160));
    }
  }, { left: 150 });
  return [...lines];
}

const TRACEBACK = /Traceback \(most recent call last\):\s+File "|^.*(Error|Exception)\b.*(\s+at [^\n]*(:\d+\)?|\))){2}|(Fatal error|Parse error|Warning|Notice):[^\n]* in \S+\.php(:| on line )\d+|^panic: [^]*goroutine \d+|\.rb:\d+:in [`']|SQLSTATE\[\w+\]/m;
function tracebackIn(text) {
  const found = text.length < 6000 && TRACEBACK.exec(text);
  // After a mere warning the page goes on.
  if (found && /^(Warning|Notice):/.test(found[0]) && text.length - found[0].length > 150) return "";
  // Text before it is a title or a bar; much of it is an article that quotes one.
  return found && found.index < 300 ? collapseSpaces(found[0].trim().split("\n")[0].replace(/ (at|File) .*/, ""), 120) : "";
}

// A lazy image has a placeholder until a script copies its address from another attribute.
const awaitsItsSource = (image) => /^data:[^,]*,$/.test(image.currentSrc) ||
  Object.entries(image.dataset).some(([key, value]) => /src|original|lazy/i.test(key) && value && !image.currentSrc.endsWith(value) && /^(data:|about:|#|$)/.test(attribute(image, "src")));

function findBrokenImages() {
  const broken = [...document.images].filter((image) => image.complete && image.naturalWidth === 0 && image.currentSrc && isVisible(image) && !awaitsItsSource(image));
  return broken.slice(0, 6).map((image) => flawAt(image, "image", { text: collapseSpaces(image.alt), found: image.currentSrc.slice(0, 500) }));
}
