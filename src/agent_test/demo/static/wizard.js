// The steps of the "New order" dialog.

import { $, $$, factList } from "./lib.js";

const form = $("#new-order form");
const steps = $$("fieldset", form);
const hint = $("#wizard-hint");
const last = steps.length - 1;
let current = 0;

const labelOf = (field) => field.labels[0].firstChild.textContent.trim();
const valueOf = (field) => field.selectedOptions?.[0].text ?? field.value;

function show(index) {
  current = index;
  steps.forEach((step, position) => (step.hidden = position !== index));
  hint.hidden = true;
  $("#wizard-back").disabled = index === 0;
  $("#wizard-next").textContent = index === last ? "Create order" : "Next";
  const facts = $$("[name]", form).map((field) => [labelOf(field), valueOf(field)]);
  $("#review").replaceChildren(factList(facts));
}

form.addEventListener("submit", (event) => {
  if (current === last) return;
  // Until the last step, a submission only moves on and must not reach the handler that saves.
  event.preventDefault();
  event.stopPropagation();
  const invalid = $(":invalid", steps[current]);
  if (!invalid) return show(current + 1);
  hint.textContent = `${labelOf(invalid)}: ${invalid.validationMessage}`;
  hint.hidden = false;
  invalid.focus();
});

form.addEventListener("reset", () => show(0));
$("#wizard-back").addEventListener("click", () => show(current - 1));
