// What the page says, as far as the checks and the reports need it.

const documentId = Math.random().toString(36).slice(2);
const ALERT = "[role=alert], [role=status], [class*=toast i], [class*=snackbar i], [class*=notification i], [class*=alert i], [class*=error i], [class*=invalid i]";
const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i], [class*=loading i], [class*=loader i]";

function shown(selector, most) {
  const found = [];
  for (const element of document.querySelectorAll(selector)) {
    if (found.length >= most) break;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const box = element.getBoundingClientRect();
    if (box.width > 1 && box.height > 1) found.push(element);
  }
  return found;
}

const textsOf = (selector, most, length = 80) =>
  [...new Set(shown(selector, most).map((element) => collapseSpaces(element.innerText, length)))].filter(Boolean);

// The page's own content: `main`, or else all but the navigation around it.
function mainText(whole) {
  const main = shown("main, [role=main]", 1)[0];
  if (main) return main.innerText ?? "";
  return shown(SHARED, 10).reduce((rest, region) => rest.replace(region.innerText, ""), whole);
}

// What a link in a closed dialog does depends on the question that it answers.
const mayBeFollowed = (link) => !asksFirst(link) && !link.closest(`${DIALOG}, .modal, [class*=confirm i]`);

function hiddenLabel(link) {
  const name = statedName(link) || collapseSpaces(link.textContent);
  return [name, iconOf(link, name).hint];
}

function storedDigest() {
  try {
    const items = [localStorage, sessionStorage].flatMap((each) => Object.entries(each).sort());
    // Analytics renew their cookies at each load, and by custom begin the names with "_".
    const cookies = document.cookie.split("; ").filter((each) => !each.startsWith("_")).sort();
    return token(hash(cookies + items.map(([key, value]) => key + value.length + value.slice(0, 2000)).join()));
  } catch {
    return ""; // a sandboxed frame has no storage
  }
}

let lastScan = { controls: [], whole: "", text: "" };

// After a step whose load was held back: what is stored, or null if the page needs a new scan.
function afterHold() {
  const restored = undoSelect();
  return touched.markup || (touched.fields && !restored) ? null : storedDigest();
}

const HOLDERS = "ul, ol, dl, tbody, table, section, div[id], [role=list], [role=grid]";
const ANNOUNCES = "[role=status], [role=alert], [aria-live]";

// Angular marks an untouched field too, and a utility class such as `invalid:red` says nothing.
const MARKS_INVALID = /(^|\s)(?!ng-)([\w-]*[-_])?(invalid|errors?)(\s|$)/i;
function isMarkedInvalid(field) {
  if (field.matches("[aria-invalid=true], :user-invalid, .ng-invalid.ng-touched")) return true;
  for (let node = field, up = 0; node && up < 4; node = node.parentElement, up++) {
    if (MARKS_INVALID.test(node.getAttribute("class") ?? "")) return true;
  }
  return false;
}

function snapshot() {
  touched.markup = touched.fields = false;
  const scanned = scanControls();
  const whole = document.body?.innerText ?? "";
  const text = mainText(whole);
  lastScan = { controls: scanned.controls, whole, text };
  const rows = document.querySelectorAll("tbody > tr, [role=row]:has([role=cell], [role=gridcell])");
  const listed = new Set(scanned.controls.map((control) => control.href));
  const hidden = [...document.querySelectorAll("a[href]")].slice(0, 2000)
    .filter((link) => typeof link.href === "string" && !listed.has(link.href) && (parked.has(link) || !link.checkVisibility({ visibilityProperty: true })));
  const drawn = () => shown("img, svg, canvas, video, iframe, frame, embed, object", 1).length > 0;
  const inShadow = () => [...document.querySelectorAll("*")].some((each) => shadowOf(each)?.textContent.trim());
  const main = [...document.querySelectorAll("main, [role=main]")].find((each) => each.checkVisibility());
  // The app's frame is there, with nothing in it.
  const isEmptyShell = () => main && !main.innerText?.trim() && !mainText(whole).trim() &&
    scanned.controls.every((control) => control.shared) && !shown(BUSY, 1).length &&
    !main.querySelector("img, svg, canvas, video, iframe, embed, object");
  const unfilled = () => [...(main ?? document).querySelectorAll(HOLDERS)].some((each) =>
    !each.firstElementChild && !each.textContent.trim() && !each.matches(ANNOUNCES) && each.checkVisibility());
  const spinners = shown(BUSY, 10);
  const saysLoading = /^\s*loading\b[^\n]{0,30}$/im.test(text.slice(0, 2000));
  const hasOwnControls = scanned.controls.some((control) => !control.shared && !control.href);
  const sample = rows[0]?.innerText ?? scanned.controls.find((control) => control.row)?.row.label ?? "";
  return JSON.stringify({
    ...scanned,
    url: location.href,
    document: documentId,
    history_index: window.navigation?.currentEntry?.index ?? 0,
    is_html: /html/.test(document.contentType),
    info: {
      title: collapseSpaces(document.title, 200),
      has_table: shown("table, [role=grid], [role=table]", 1).length > 0,
      row_count: rows.length,
      column_headers: textsOf("thead th, [role=columnheader]", 40),
      tabs: textsOf("[role=tab]", 30),
    },
    hidden_links: Object.fromEntries(hidden.filter(mayBeFollowed).map((link) => [link.href, hiddenLabel(link)])),
    headings: textsOf("h1, h2, h3, [role=heading]", 12, 160),
    alerts: textsOf(ALERT, 8, 200),
    refuses_input: shown("input, textarea, select", 60).some(isMarkedInvalid),
    text: collapseSpaces(text.slice(0, 4000), 1500),
    skeleton: skeletonOf(),
    text_length: text.trim().length,
    digest: token(hash(whole)),
    stored: storedDigest(),
    blank: Boolean((!whole.trim() && scanned.controls.length === 0 && !drawn()) || isEmptyShell()) && !inShadow(),
    language: document.documentElement.lang,
    has_served_row: rows.length === 1 && servedCells.has(rows[0].firstElementChild),
    unfilled: text.length < 1000 && unfilled(),
    busy: spinners.length > 0 || saysLoading,
    awaits_content: saysLoading || spinners.some((each) => !hasOwnControls || !sharedRegions.some((region) => region.contains(each))),
    broken_images: [...document.images]
      .filter((image) => image.complete && image.naturalWidth === 0 && image.checkVisibility())
      .slice(0, 20).map((image) => image.currentSrc || image.src),
    notice: mayShowNotice(scanned.controls),
    contents: readContents(scanned.controls, whole),
    script_bytes: performance.getEntriesByType("resource")
      .reduce((sum, entry) => sum + (/\.[cm]?[jt]sx?(\?|$)/.test(entry.name) ? entry.decodedBodySize : 0), 0),
    sample_word: /\p{L}{4,20}/u.exec(sample)?.[0] ?? "",
  });
}
