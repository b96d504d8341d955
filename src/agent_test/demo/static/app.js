// The behaviour that markup asks for with data attributes and roles.

import { $, $$, api, drawChart, loadFacts, problem, toast } from "./lib.js";

function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(target, event);
  });
}

// Menus

function setMenu(button, open) {
  button.ariaExpanded = String(open);
  button.nextElementSibling.hidden = !open;
}

function closeMenus(keepAround) {
  for (const button of $$('[data-menu][aria-expanded="true"]')) {
    if (!button.parentElement.contains(keepAround)) setMenu(button, false);
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-menu]");
  closeMenus(button);
  // A click on a hover menu's button must not shut what the pointer has just opened.
  if (button) setMenu(button, button.ariaExpanded !== "true" || button.matches(".hover-menu > *"));
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
});

for (const menu of $$(".hover-menu")) {
  menu.addEventListener("mouseenter", () => setMenu($("[data-menu]", menu), true));
  menu.addEventListener("mouseleave", () => setMenu($("[data-menu]", menu), false));
}

// Tabs and charts

function drawVisibleCharts() {
  for (const chart of $$("[data-chart]:empty")) {
    if (!chart.closest("[hidden]")) drawChart(chart, JSON.parse(chart.dataset.chart));
  }
}

on("click", '[role="tab"]', (chosen) => {
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = String(tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  drawVisibleCharts();
});

on("keydown", '[role="tab"]', (tab, { key }) => {
  const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[key];
  next?.focus();
  next?.click();
});

drawVisibleCharts();

// Dialogs and small helpers

on("click", "[data-opens]", ({ dataset }) => document.getElementById(dataset.opens).showModal());
on("click", "[data-closes]", (button) => button.closest("dialog").close());
on("click", "[data-prints]", () => window.print());
on("change", "[data-autosubmit] select", (select) => select.form.requestSubmit());

on("click", "[data-loads]", ({ dataset }) =>
  loadFacts(dataset.loads, document.getElementById(dataset.into)),
);

on("click", "[data-copies]", ({ dataset }) =>
  navigator.clipboard.writeText(dataset.copies).then(
    () => toast("Copied."),
    () => toast(`Copy it from here: ${dataset.copies}`),
  ),
);

for (const dialog of $$("dialog")) {
  dialog.addEventListener("close", () => {
    $("form", dialog)?.reset();
    $("form > .problem:first-child", dialog)?.remove();
  });
}

function confirmed(question, verb) {
  const dialog = $("#confirm");
  $("h2", dialog).textContent = question;
  $('[value="yes"]', dialog).textContent = verb;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

// Writes

async function write(route, body, onRefusal) {
  const answer = await api(...route.split(" "), body);
  if (!answer.ok) return onRefusal(answer.message);
  sessionStorage.setItem("flash", answer.message);
  if (answer.location) location.assign(answer.location);
  else location.reload();
}

on("click", "[data-send]", async (button) => {
  const { send, confirm: question, nativeConfirm, ...fields } = button.dataset;
  if (nativeConfirm && !window.confirm(nativeConfirm)) return;
  if (question && !(await confirmed(question, button.textContent))) return;
  await write(send, fields, toast);
});

on("submit", "[data-submit]", (form, event) => {
  event.preventDefault();
  write(form.dataset.submit, Object.fromEntries(new FormData(form)), (message) => {
    $(":scope > .problem:first-child", form)?.remove();
    form.prepend(problem(message));
  });
});

on("change", "[data-saves]", async (box) => {
  const answer = await api("PUT", box.dataset.saves, { on: box.checked });
  if (!answer.ok) box.checked = !box.checked;
  toast(answer.message);
});

const flash = sessionStorage.getItem("flash");
if (flash && $("#toast")) {
  sessionStorage.removeItem("flash");
  toast(flash);
}
