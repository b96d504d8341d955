// The data that the page shows: its lists, what it says about them, and its tabs.

const readContents = (() => {
  const MAX_ROWS = 150;
  const MAX_COLUMNS = 24;
  const MAX_LISTS = 16;
  const MAX_VISITS = 2500;
  const MAX_NOTES = 60;
  const GRID = "table, [role=grid], [role=table], [role=treegrid]";
  const TITLE = "h1, h2, h3, h4, [role=heading]";
  const NO_DATA = "script, style, template, svg, select, pre, code, [role=menu], [role=listbox], [role=tablist], [role=toolbar]";
  const NO_LIST = "nav, [role=navigation], [class*=pagina i], [class*=pager i], [class*=breadcrumb i], button";
  const LIST_NAME = /(list|grid|cards|results|items|rows|body)($|[\s_-])/i;
  const ITEM_NAME = /(card|item|row|tile|result|entry)($|[\s_-])/i;
  const MARKED = /(^|[\s_-])(active|selected|current|on)($|\s)/i;
  const knownHolders = new WeakMap();

  const visible = (element) => element.checkVisibility({ visibilityProperty: true });
  const tidy = (text, most) => text.replace(/[^\S\n]+/g, " ").replace(/ ?\n\s*/g, "\n").trim().slice(0, most);
  const precedes = (one, other) => Boolean(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

  function stepTo(element) {
    let place = 1;
    for (let each = element; (each = each.previousElementSibling); ) place += each.localName === element.localName;
    return `${CSS.escape(element.localName)}:nth-of-type(${place})`;
  }

  function selectorOf(element) {
    if (element === document.body || !element.parentElement) return "body";
    const id = stableIdOf(element);
    return id ? `#${id}` : `${selectorOf(element.parentElement)} > ${stepTo(element)}`;
  }

  // What a person reads in it, with a line for each block.
  function wordsIn(element, most = 160) {
    let text = "";
    const read = (parent) => {
      for (let node = (shadowOf(parent) ?? parent).firstChild; node && text.length < most; node = node.nextSibling) {
        if (node.nodeType === Node.TEXT_NODE) text += node.data.replace(/\s+/g, " ");
        if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, svg, [aria-hidden=true]")) continue;
        const { display } = getComputedStyle(node);
        if (display === "none") continue;
        const gap = display === "inline" && node.localName !== "br" ? "" : "\n";
        text += gap;
        if (node.localName === "select") text += node.selectedOptions[0]?.label ?? "";
        else if (!node.matches("input, textarea")) read(node);
        else if (!/^(checkbox|radio|password|submit|button)$/.test(node.type)) text += node.value;
        text += gap;
      }
    };
    read(element);
    return tidy(text, most);
  }

  // "ascending" and "descending" are the page's own statement. Any other mark only tells that
  // the column is the sorted one, since arrows and class names point either way.
  function sortMark(cell, text) {
    const stated = attribute(cell.querySelector("[aria-sort]") ?? cell, "aria-sort");
    if (stated) return stated === "none" ? "" : stated;
    const classes = /(?:^|[\s_-])(asc|desc)(?:ending)?(?:$|\s)/i.exec(attribute(cell, "class"));
    const arrows = text.match(/[▲▼△▽▴▾↑↓⬆⬇]/g) ?? [];
    return classes?.[1].toLowerCase() ?? (arrows.length === 1 ? arrows[0] : "");
  }

  const cellsIn = (row) => [...(row.cells ?? row.querySelectorAll("[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"))]
    .slice(0, MAX_COLUMNS).filter((cell) => cell.checkVisibility());
  // A cell that spans columns stands in the last of them, where a total's figure does.
  const spread = (cells) => cells.flatMap((cell) => [...Array(Math.min(cell.colSpan ?? 1, MAX_COLUMNS) - 1).fill(null), cell]);
  const headsColumns = (row) => row.parentElement.localName === "thead" ||
    (row.cells ? !row.querySelector("td") : row.querySelector("[role=columnheader]") !== null);

  // Libraries keep a heading in view by giving it a table of its own.
  function headingBeside(table) {
    for (let outer = table.parentElement, i = 0; outer && i < 5; outer = outer.parentElement, i++) {
      const other = outer.querySelector("table");
      if (other && other !== table) return other.querySelector("td") ? null : [...other.rows].at(-1);
    }
    return null;
  }

  function tableAt(element) {
    const all = [...(element.rows ?? element.querySelectorAll("tr, [role=row]"))];
    const heads = all.slice(0, 4).filter((row, i) => headsColumns(row) && (i === 0 || row.parentElement === all[0].parentElement));
    const head = heads.findLast((row) => row.textContent.trim() && !row.querySelector("input[type=text], select")) ??
      heads[0] ?? (element.rows ? headingBeside(element) : null);
    const headings = head ? spread(cellsIn(head)) : [];
    const rest = all.filter((row) => !heads.includes(row) && row.checkVisibility());
    const found = { element, headings, rows: [], cells: [], footer: [], tabular: true, grouped: false };
    rest.forEach((row, i) => {
      const inFoot = row.parentElement.localName === "tfoot";
      if (found.rows.length >= MAX_ROWS && !inFoot) return void found.rows.push(row);
      const cells = cellsIn(row);
      if (!row.offsetHeight && row.cells) return;
      const spans = cells.some((cell) => cell.colSpan > 1) || cells.length < Math.min(headings.length, 2);
      const sums = i >= rest.length - 5 && /^\W*((grand|sub)[ -]?)?(totals?|totale?|sum|summe|gesamt|totaal|合計|合计|итого)\W*$/i
        .test(cells.find((cell) => cell.textContent.trim())?.textContent ?? "");
      if (inFoot || spans || sums) return void found.footer.push(spread(cells));
      found.grouped ||= found.footer.length > 0 || cells.some((cell) => cell.rowSpan > 1) || row.matches("[aria-level]");
      found.rows.push(row);
      found.cells.push(cells);
    });
    if (found.grouped) found.footer = [];
    return head || found.rows.length ? found : null;
  }

  // The parts of a card that hold text, each under a key that the same part of other cards has too.
  function partsOf(card) {
    const parts = new Map();
    const visit = (element, key) => {
      if (parts.size >= MAX_COLUMNS || element.matches("script, style, svg, [aria-hidden=true]") || !element.checkVisibility()) return;
      const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
      if (hasText || element.matches("input, select")) return void parts.set(key, element);
      for (const child of element.children) visit(child, `${key} > ${stepTo(child)}`);
    };
    visit(card, ":scope");
    return parts;
  }

  // A row of plain elements that stands first, and reads as the names of the columns.
  function headingOver(parent, rows) {
    const width = rows.at(-1).childElementCount;
    const named = (element) => /head|(^|[\s_-])(th|hdr)($|\s)/i.test(attribute(element, "class"));
    const before = rows[0].previousElementSibling ?? parent.previousElementSibling;
    const wordy = (element) => !/\d/.test(element.textContent) && rows.slice(1, 9).every((row) => /\d/.test(row.textContent));
    return [rows[0], before].find((each) => each && width > 1 && each.childElementCount === width &&
      !each.querySelector(`${TITLE}, input[type=text], input[type=search], select`) &&
      (each === before ? named(each) || (width > 2 && wordy(each)) : !named(rows.at(-1)) && (named(each) || (rows.length > 3 && wordy(each)))));
  }

  // A section of an accordion: its whole heading unfolds it.
  function isFoldable(row) {
    if (row.localName === "details") return true;
    const toggle = row.querySelector("summary, [aria-expanded]:not([aria-haspopup])");
    return toggle !== null && toggle.offsetWidth > 0.7 * row.offsetWidth;
  }

  function cardsAt(parent) {
    if (parent === document.body || !parent.firstElementChild || parent.matches("p, a, label, dl, form")) return null;
    const kindOf = (element) => element.localName + (element.classList[0] ?? "").replace(/\d+/g, "");
    const children = childrenOf(parent).filter((each) => each.checkVisibility());
    const groups = [...Map.groupBy(children, kindOf).values()];
    let rows = groups.reduce((most, group) => (group.length > most.length ? group : most), []);
    // An item may be marked by a class that the others lack.
    if (parent.matches("ul, ol")) rows = children;
    if (!rows.length || rows.length * 2 < children.length || rows[0].matches("p, span, label, button, input, br, h1, h2, h3, h4")) return null;
    const named = parent.matches("ul, ol, [role=list], [role=feed]") || rows[0].localName === "article" ||
      (LIST_NAME.test(`${attribute(parent, "class")} ${attribute(parent, "id")}`) && ITEM_NAME.test(attribute(rows[0], "class")));
    const few = rows.length < 3;
    const headed = /head/i.test(attribute(rows[0], "class")) && rows[0].childElementCount > 2;
    if (few && !named && !(headed && rows[1] && headingOver(parent, rows)) && knownHolders.get(parent) !== kindOf(rows[0])) return null;
    const sample = rows.slice(0, 6);
    if (sample.some((row) => isSection(row) || (rows.length < 5 && row.querySelector("li ~ li, article")))) return null;
    if (sample.every(isFoldable)) return null;
    if (sample.filter((row) => row.querySelector("label") && row.querySelector("input:not([type=checkbox]), select, textarea")).length > 1 && !named) return null;
    const head = headingOver(parent, rows);
    rows = rows.filter((row) => row !== head);
    const found = { element: parent, headings: head ? [...head.children] : [], rows, footer: [], tabular: Boolean(head), grouped: false };
    found.unread = children.filter((each) => each !== head && each.childElementCount && !rows.includes(each)).length;
    if (head) {
      const last = rows.at(-1);
      if (last && /^\W*(grand )?total\b/i.test(last.textContent)) found.footer.push([...rows.pop().children]);
      found.cells = rows.slice(0, MAX_ROWS).map((row) => [...row.children].slice(0, MAX_COLUMNS));
    } else {
      const parts = rows.slice(0, MAX_ROWS).map(partsOf);
      found.keys = [...new Set(parts.flatMap((each) => [...each.keys()]))].slice(0, MAX_COLUMNS);
      const common = found.keys.filter((key) => parts.filter((each) => each.has(key)).length > 0.7 * parts.length);
      // The parts of a layout may be named alike, but are not built alike.
      if (!common.length || (!named && common.length * 2 < Math.min(...parts.map((each) => each.size)))) return null;
      if (!named && rows.length < 6 && common.length * 2 < found.keys.length) return null;
      found.cells = parts.map((each) => found.keys.map((key) => each.get(key)));
      found.grouped = children.some((each) => each.matches(TITLE) && precedes(rows[0], each) && precedes(each, rows.at(-1)));
    }
    knownHolders.set(parent, rows.length ? kindOf(rows[0]) : "");
    return found;
  }

  // The lists, and outside them the short texts that hold a number.
  function survey() {
    const lists = [];
    const notes = [];
    let visits = 0;
    const visit = (element, listless, noted) => {
      if (++visits > MAX_VISITS || element.matches(NO_DATA)) return;
      if (!element.checkVisibility() && getComputedStyle(element).display !== "contents") return;
      listless ||= element.matches(NO_LIST);
      const isGrid = element.matches(GRID) && !element.querySelector(GRID);
      const list = isGrid ? tableAt(element) : listless ? null : cardsAt(element);
      if (list) lists.push(list);
      if (isGrid) return void (element.caption && visit(element.caption, true, false));
      if (element.childElementCount <= 6 && !list && notes.length < MAX_NOTES && !element.querySelector(`${GRID}, div div, li, button, select`)) {
        const whole = element.textContent;
        if (whole.length < 400 && /\d/.test(whole) && /\p{L}/u.test(whole)) {
          const text = wordsIn(element, 101);
          if (text.length <= 100 && text !== noted) notes.push({ element, text });
          noted = text;
        }
      } else if (!list && notes.length < MAX_NOTES) {
        const text = tidy([...element.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("").replace(/\s+/g, " "), 101);
        if (text.length <= 100 && /\d/.test(text)) notes.push({ element, text });
      }
      // The lines of a bill are a short list too.
      const passed = new Set(list && list.rows.length >= 3 && (list.tabular || list.rows.length > 7 || list.keys.length > 2) ? list.rows : []);
      for (const child of shadowOf(element)?.children ?? childrenOf(element)) {
        if (!passed.has(child)) visit(child, listless || Boolean(list?.rows.includes(child)), noted);
      }
    };
    if (document.body) visit(document.body, false, "");
    if (visits > MAX_VISITS || lists.length > MAX_LISTS) leftOut.add(`lists were looked for in ${MAX_VISITS} elements, and at most ${MAX_LISTS} were judged`);
    const weight = (list) => (list.tabular ? 1000 : 0) + list.rows.length * (list.cells[0]?.length ?? 0);
    const lendsHeading = (list) => lists.some((other) => other !== list && list.element.contains(other.headings[0] ?? null) && !list.element.contains(other.element));
    const kept = new Set(lists.filter((list) => list.rows.length || !lendsHeading(list)).toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_LISTS));
    return { lists: lists.filter((list) => kept.has(list)), notes };
  }

  // Only the rows in view are in the document.
  function isVirtual({ element, rows }) {
    if (!rows.length) return false;
    if (Number(attribute(element, "aria-rowcount")) > rows.length + 2 || element.querySelector("[class*=virtual i]")) return true;
    const lifted = (each) => getComputedStyle(each).position === "absolute" || getComputedStyle(each).transform !== "none";
    if (lifted(rows[0]) || lifted(rows[0].parentElement)) return true;
    const filled = rows.at(-1).getBoundingClientRect().bottom - rows[0].getBoundingClientRect().top;
    for (let box = rows[0].parentElement, i = 0; box && i < 4; box = box.parentElement, i++) {
      const scrolls = box.scrollHeight > box.clientHeight + 50 && /auto|scroll/.test(getComputedStyle(box).overflowY);
      if (scrolls) return box.scrollHeight > 1.5 * filled + 300 && !box.querySelector(TITLE);
    }
    return false;
  }

  function describeList(list, titles) {
    const { element, rows } = list;
    const texts = (cells) => cells.map((cell) => (cell ? wordsIn(cell) : ""));
    const headings = texts(list.headings);
    const holder = rows[0]?.parentElement;
    const siblings = holder && rows.at(-1).parentElement === holder;
    const kind = rows[0]?.classList[0] && rows.at(-1).classList.contains(rows[0].classList[0]) ? `.${CSS.escape(rows[0].classList[0])}` : "";
    const css = selectorOf(element);
    const headless = rows[0] && list.headings[0]?.parentElement.parentElement === holder && list.headings[0].parentElement.matches(rows[0].localName + kind);
    const title = element.caption ?? titles.findLast((each) => precedes(each, element));
    const read = rows.slice(0, MAX_ROWS);
    return {
      css,
      row_css: element.rows ? `${css} > tbody > tr:has(td:not([colspan]))` : list.keys || !element.matches(GRID)
        ? `${siblings ? selectorOf(holder) : css} > ${rows[0]?.localName ?? "*"}${kind}${headless ? ":not(:first-child)" : ""}`
        : `${css} [role=row]:has([role=cell], [role=gridcell])`,
      cell_css: list.keys ?? (list.cells[0] ?? []).map((cell) => `:scope ${cell.parentElement === rows[0] ? "> " : ""}${stepTo(cell)}`),
      title: title ? wordsIn(title, 80) : "",
      headings: headings.map((text) => text.replace(/[▲▼△▽▴▾↑↓⬆⬇↕⇅⇵]/g, "").replace(/^\d\n|\n\d$/, "").replace(/\s+/g, " ").trim()),
      marks: list.headings.map((cell, i) => (cell ? sortMark(cell, headings[i]) : "")),
      rows: list.cells.map(texts),
      links: read.map((row) => attribute(row.closest("a[href]") ?? row.querySelector("a[href]") ?? row, "href").split("?")[0].slice(0, 200)),
      pinned: read.flatMap((row, i) => (/pinned|sticky|featured|sponsored|promoted/i.test(attribute(row, "class")) ? [i] : [])),
      footer: list.footer.slice(0, 10).map(texts),
      size: rows.length,
      unread: list.unread ?? 0,
      tabular: list.tabular,
      grouped: list.grouped,
      virtual: isVirtual(list),
      in_dialog: element.closest(DIALOG) !== null,
      aside: element.closest("aside, nav, body > header, body > footer") !== null,
    };
  }

  // The one list that a text can be about: the nearest, with no heading in between.
  function subjectOf(element, lists, titles) {
    const parted = (list) => titles.some((title) => !title.contains(element) && !element.contains(title) &&
      !lists.some((each) => each.rows.length && each.element.contains(title) && !precedes(title, each.rows[0])) &&
      precedes(title, element) !== precedes(title, list.rows[0] ?? list.element));
    const others = lists.filter((list) => !list.rows.slice(0, 8).some((row) => row.contains(element)));
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
      const within = others.filter((list) => outer.contains(list.element));
      const near = within.filter((list) => !parted(list));
      const best = [near.filter((list) => list.tabular), near.filter((list) => list.keys?.length > 1), near].find((each) => each.length);
      if (best?.length === 1 && (best[0].tabular || best[0].keys.length > 1 || outer.matches("main, section, body") || others.length === 1)) return lists.indexOf(best[0]);
      if (best?.length > 1 || (within.length && !best) || outer.matches(`${DIALOG}, aside, main`)) break;
    }
    return null;
  }

  function placesOf(controls, lists) {
    const owners = new Map();
    lists.forEach((list, index) => {
      list.headings.forEach((cell, column) => cell && owners.set(cell, [index, -1, column]));
      list.cells.forEach((cells, row) => {
        owners.set(list.rows[row], [index, row, -1]);
        cells.forEach((cell, column) => cell && owners.set(cell, [index, row, column]));
      });
    });
    const places = {};
    for (const { ref } of controls) {
      let node = elements.get(ref);
      while (node && !owners.has(node)) node = parentOf(node);
      if (node) places[ref] = owners.get(node);
    }
    return places;
  }

  const isMarked = (element) => [element, element.closest("li")].some((each) => each &&
    (MARKED.test(attribute(each, "class")) || each.matches("[aria-current]:not([aria-current=false]), [aria-selected=true], [aria-pressed=true]")));

  // The text of an item that is one control and a count.
  function countBeside(element) {
    const item = element.parentElement;
    if (!item || item.childElementCount > 3 || item.textContent.length > 200 || !/\d/.test(item.textContent)) return "";
    return item.querySelectorAll(NATIVE).length > 1 ? "" : wordsIn(item, 80);
  }

  // For each control, the few words that lead its group, such as "Sort by:" or a legend.
  function leadsOf(controls) {
    const known = new Set(controls.map(({ ref }) => elements.get(ref)));
    const labelsABox = (node) => node.localName === "label" && /^(checkbox|radio)$/.test(node.control?.type);
    const isControl = (node) => node.nodeType === Node.ELEMENT_NODE &&
      (known.has(node) || node.matches(NATIVE) || labelsABox(node) || node.querySelector(NATIVE));
    const found = new Map();
    // Null if only controls come before it.
    const wordsBefore = (node) => {
      for (let before = node, back = 0; (before = before.previousSibling); back++) {
        if (before.nodeType === Node.COMMENT_NODE) continue;
        if (back > 40 || before.matches?.("h1, script, style, select, :has(select)")) return ""; // a select uses up its caption
        if (found.has(before)) return found.get(before);
        if (isControl(before)) continue;
        const text = before.childElementCount > 2 ? null : collapseSpaces(before.textContent, 31);
        if (text === null || /\p{L}/u.test(text)) return text?.length <= 30 ? text : "";
      }
      return null;
    };
    const leadOf = (element) => {
      for (let node = element.closest("label:has(> input)") ?? element, up = 0; node.parentElement && up < 3; node = node.parentElement, up++) {
        if (!found.has(node)) found.set(node, wordsBefore(node));
        const text = found.get(node) ?? (node.parentElement.matches("main, body") ? "" : statedName(node.parentElement) || null);
        if (text !== null) return text;
      }
      return "";
    };
    const mayChoose = (control) => /^(click|select)$/.test(control.gesture) && !control.heading && control.name.length <= 40 &&
      !(control.shared && control.href && !control.href.includes("?"));
    return Object.fromEntries(controls.filter(mayChoose).slice(0, 150).map(({ ref }) => [ref, leadOf(elements.get(ref))]).filter(([, text]) => text));
  }

  function panelOf(tab) {
    const bar = tab.closest("[role=tablist]") ?? (tab.closest("li") ?? tab).parentElement;
    const tabs = tab.matches("[role=tab]") ? [...bar.querySelectorAll("[role=tab]")] : [...bar.children];
    if (tabs.length < 2 || tabs.length > 15) return null;
    let parts = [...new Set(tabs.map((each) => document.getElementById(attribute(each, "aria-controls"))))].filter((each) => each && visible(each) && each.offsetHeight);
    const stated = parts.length;
    for (let outer = bar, i = 0; !parts.length && outer && i < 6; outer = outer.parentElement, i++) {
      for (let next = outer; (next = next.nextElementSibling); ) if (visible(next) && next.offsetHeight > 8 && next.textContent.trim()) parts.push(next);
    }
    if (!parts.length) return null;
    const text = tidy(parts.map((each) => each.innerText ?? "").join("\n"), 20000);
    const within = (selector) => parts.flatMap((each) => [...each.querySelectorAll(selector)].slice(0, 40)).filter(visible);
    const unwritten = within("input, textarea, select, img, iframe, path").map((each) => each.value ?? each.src ?? attribute(each, "d"));
    return {
      bar: selectorOf(bar), css: selectorOf(parts[0].parentElement), tab: wordsIn(tab, 80),
      tabs: tabs.map((each) => wordsIn(each, 80)), text: text.slice(0, 1000),
      title: within(TITLE).slice(0, 1).map((each) => wordsIn(each, 80))[0] ?? "",
      digest: within("canvas").length ? "" : token(hash(text + unwritten.join())), shown: stated,
    };
  }

  function isLocked() {
    const styles = [document.documentElement, document.body].map((each) => getComputedStyle(each));
    const tall = Math.max(document.documentElement.scrollHeight, document.body.scrollHeight) > innerHeight + 40;
    return styles[1].pointerEvents === "none" || (tall && styles.some((style) => style.overflowY === "hidden"));
  }

  function read(controls, whole) {
    if (!document.body || !/html/.test(document.contentType)) return {};
    const { lists, notes } = survey();
    const titles = [...document.querySelectorAll(TITLE)].slice(0, 60).filter(visible);
    const loose = controls.filter((control) => !control.row?.tabular).slice(0, 300);
    const chosen = loose.filter((control) => isMarked(elements.get(control.ref)));
    const inTabBar = (control) => control.role === "tab" || (!control.shared && !control.entry &&
      elements.get(control.ref).matches("[class*=tab i]:not([class*=table i]), [class*=tabs i] > *, [class*=tabs i] > li > *, [data-tab]"));
    const typed = controls.filter((control) => control.entry?.value && control.entry.type !== "password" && control.on === null);
    return {
      lists: lists.map((list) => describeList(list, titles)),
      notes: notes.map(({ element, text }) => {
        const about = subjectOf(element, lists, titles);
        const follows = about !== null && precedes(lists[about].rows[0] ?? lists[about].element, element);
        return { text, css: selectorOf(element), about, follows, in_control: element.closest(`${NATIVE}, label, [role=tab], [role=combobox], [role=button]`) !== null };
      }),
      places: placesOf(controls, lists),
      chosen: chosen.map((control) => control.ref),
      beside: Object.fromEntries(loose.map(({ ref }) => [ref, countBeside(elements.get(ref))]).filter(([, text]) => text)),
      captions: lists.length ? leadsOf(loose) : {},
      panels: chosen.filter(inTabBar).slice(0, 4).map(({ ref }) => panelOf(elements.get(ref))).filter(Boolean),
      text: [whole.slice(0, 20000), ...typed.slice(0, 60).map((control) => control.entry.value)].join("\n"),
      locked: isLocked(),
    };
  }

  return (controls, whole) => {
    try {
      return read(controls, whole);
    } catch {
      return {}; // a page that has redefined what this relies on is still worth its other checks
    }
  };
})();
