// Describes an element that a hand-written locator names, even if no scan has listed it.

const elementOf = (ref) => elements.get(ref) ?? null;

function enclosing(element, fits) {
  for (let node = element; node; node = parentOf(node)) if (node.matches && fits(node)) return node;
  return null;
}

// The element as a control, with the labels of whatever else its use sets off.
function asControl({ element, step }) {
  const field = element.closest("label")?.control;
  if (field && /^(fill|select|upload)$/.test(step.action)) element = field;
  const role = roleOf(element);
  const dialog = enclosing(element, (each) => each.matches(DIALOG) ||
    (DIALOG_NAME.test(`${attribute(each, "class")} ${attribute(each, "id")}`) && /fixed|absolute/.test(getComputedStyle(each).position)));
  const context = { shape: 0, css: "", row: null, form: 0, panel: "", dialog: dialog && dialogName(dialog) };
  const owner = enclosing(element, (each) => each !== document.body && (roleOf(each) || handlersOf(each).click));
  const worked = step.action === "fill" ? [] : [element, owner, field].filter(Boolean);
  return JSON.stringify({
    control: describe(element, role || "generic", gestureOf(element, role), context),
    labels: worked.flatMap((each) => labelsOf(each, step)).filter(Boolean),
  });
}

function factsOf(element) {
  const flag = (name) => (element.hasAttribute(name) ? attribute(element, name) === "true" : null);
  const chosen = element.localName === "select" ? [...element.selectedOptions] : null;
  const typed = element.matches("input, textarea, output") ? element.value : element.isContentEditable ? element.innerText : null;
  const shown = element.matches("input[type=submit], input[type=button], input[type=reset]") ? element.value : element.innerText;
  return {
    text: String(shown ?? element.textContent).slice(0, 2000000).toWellFormed(),
    values: (chosen ? ["label", "value"].map((key) => chosen.map((option) => option[key]).join(", ")) : typed === null ? [] : [typed])
      .map((value) => value.toWellFormed()),
    secret: element.type === "password",
    flags: {
      checked: /^(checkbox|radio)$/.test(element.type) ? element.checked : flag("aria-checked"),
      enabled: !element.matches(":disabled, [aria-disabled=true]"),
      expanded: element.matches("details, summary") ? Boolean(element.closest("details")?.open) : flag("aria-expanded"),
      selected: element.localName === "option" ? element.selected : flag("aria-selected"),
      pressed: flag("aria-pressed"),
      focused: element.getRootNode().activeElement === element,
    },
  };
}

// Resolves when the document changes. A value or a style can change unannounced, hence the limit.
async function nextChange(most) {
  const began = now();
  do await pause(25);
  while (lastChange < began && now() - began < most);
}
