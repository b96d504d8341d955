// Finds what a journey can point at, drag or draw on, which a scan does not list as a control.

const LAYOUT_PROPERTY = /^((min-|max-)?(width|height)|padding|margin|border-.*width|font-(size|weight)|letter-spacing|line-height|display|white-space|flex|gap|overflow)/;
const DRAGGABLE = "[draggable=true]:not(a, img), [aria-roledescription=sortable], [aria-roledescription=draggable], .ui-sortable-handle, [class*=drag-handle i]";

// For each rule that changes a size while an element is pointed at or focused: how, and which element.
function* resizingRules(rules) {
  for (const rule of rules) {
    if (!rule.selectorText && rule.cssRules) yield* resizingRules(rule.cssRules);
    if (!/:(hover|focus)/.test(rule.selectorText ?? "") || ![...rule.style].some((name) => LAYOUT_PROPERTY.test(name))) continue;
    for (const selector of rule.selectorText.split(",")) {
      const found = /^(.*[^\\(\s]):(hover|focus)/.exec(selector.trim());
      if (found) yield [found[2], found[1]];
    }
  }
}

function journeyTargets() {
  const inView = (element) => element.checkVisibility(VISIBLE) && reachablePoint(element).point;
  const named = (action, element) => ({ action, css: selectorOf(element), component: componentOf(element), ref: refs.get(element) ?? 0 });
  const found = [];
  for (const [action, selector] of [...document.styleSheets].flatMap((sheet) => attempt(() => [...resizingRules(sheet.cssRules)]))) {
    const owner = selectAll(document, selector).slice(0, 20).find(inView);
    const element = action === "hover" || owner?.matches(NATIVE) ? owner : owner?.querySelector(NATIVE);
    if (element) found.push(named(action, element));
  }
  const scripted = [...document.querySelectorAll("body *")].slice(0, 1500).filter((each) => handlersOf(each).hover);
  found.push(...scripted.slice(0, 40).filter(inView).map((each) => named("hover", each)));
  const surfaces = [...document.querySelectorAll("canvas")].filter((each) => pictureOf(each) && inView(each));
  found.push(...surfaces.slice(0, 2).map((each) => ({ ...named("click", each), size: [each.offsetWidth, each.offsetHeight] })));
  const [first, ...others] = [...document.querySelectorAll(DRAGGABLE)].slice(0, 60).filter(inView);
  const elsewhere = others.find((each) => each.parentElement !== first.parentElement) ?? others.at(-1);
  if (elsewhere) found.push({ ...named("drag", first), to: selectorOf(elsewhere) });
  return JSON.stringify(found);
}
