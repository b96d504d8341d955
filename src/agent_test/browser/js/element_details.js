// Describes what a test's locator could use to find an element: its attributes and its ancestors.

const LANDMARKS = {
  nav: "navigation", main: "main", header: "banner", footer: "contentinfo", aside: "complementary",
  dialog: "dialog", form: "form", fieldset: "group", section: "region", table: "table", tr: "row",
  li: "listitem", article: "article", th: "columnheader",
};
const LOCATOR_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "id", "name", "type", "href", "placeholder", "title"];

function describeTraits(element) {
  const attributes = LOCATOR_ATTRIBUTES.map((key) => [key, attribute(element, key).toWellFormed()]);
  const role = attribute(element, "role").split(" ")[0] || (LANDMARKS[element.localName] ?? "");
  const caption = element.querySelector(":scope > :is(legend, caption)");
  return {
    tag: element.localName,
    role,
    name: statedName(element) || (caption ? textOf(caption) : ""),
    classes: attribute(element, "class").toWellFormed().split(/\s+/).filter(Boolean),
    attributes: Object.fromEntries(attributes.filter(([, value]) => value && value.length < 200)),
    has_similar_sibling: [element.previousElementSibling, element.nextElementSibling].some((each) => each?.localName === element.localName),
    label: /^(row|listitem|article)$/.test(role) ? rowLabel(element) : "",
  };
}

function elementDetails(element, action) {
  const surface = /^(click|dblclick|rightclick|hover|drag)$/.test(action) ? surfaceOf(element) : element;
  const around = [];
  for (let node = parentOf(surface); node?.matches && node !== document.body; node = parentOf(node)) {
    around.push(describeTraits(node));
  }
  const box = surface.getBoundingClientRect();
  const hit = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  return {
    ...describeTraits(surface),
    ref: refOf(surface),
    text: collapseSpaces(surface.textContent),
    around,
    has_badge: [...surface.querySelectorAll("*")].some((each) => /^\s*[\d.,]+\+?\s*$/.test(each.textContent)),
    covers_itself: Boolean(hit && hit !== surface && isOwnOverlay(hit, surface)),
  };
}

// The ref of the element, or with `orAround` of the wanted one that it is a mere part of; else 0.
function whichOf(element, wanted, orAround) {
  for (let node = element; node?.matches; node = parentOf(node)) {
    if (wanted.includes(refs.get(node))) return refs.get(node);
    if (!orAround || roleOf(node)) break;
  }
  return 0;
}
