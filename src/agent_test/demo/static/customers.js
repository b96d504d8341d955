// The customers' table: searched on the server, sorted here.

import { $, $$, api, element, money } from "./lib.js";

const form = $("#customer-search");
const headers = $$("#customers th[data-key]");
let customers = [];
let latestSearch = 0;

function row({ id, name, email, city, segment, orders, spent }) {
  const open = () => location.assign(`/customers/${id}`);
  return element(
    "tr",
    {
      className: "clickable",
      tabIndex: 0,
      onclick: open,
      onkeydown: ({ key }) => key === "Enter" && open(),
    },
    ...[name, email, city].map((text) => element("td", {}, text)),
    element("td", {}, element("span", { className: "badge" }, segment)),
    ...[String(orders), money(spent)].map((text) => element("td", { className: "total" }, text)),
  );
}

function draw() {
  const header = headers.find((each) => each.ariaSort);
  const { key } = header.dataset;
  const sign = header.ariaSort === "ascending" ? 1 : -1;
  const compare = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b));
  const sorted = [...customers].sort((a, b) => sign * compare(a[key], b[key]));
  $("#customers tbody").replaceChildren(...sorted.map(row));
}

async function search() {
  const ticket = ++latestSearch;
  const answer = await api("POST", "/api/customers/search", Object.fromEntries(new FormData(form)));
  if (ticket !== latestSearch) return;
  customers = answer.customers ?? [];
  const count = `${customers.length || "No"} customer${customers.length === 1 ? "" : "s"}`;
  $("#customer-count").textContent = answer.ok ? count : answer.message;
  draw();
}

for (const header of headers) {
  $("button", header).addEventListener("click", () => {
    const direction = header.ariaSort === "ascending" ? "descending" : "ascending";
    for (const each of headers) each.ariaSort = each === header ? direction : null;
    draw();
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
form.elements.segment.addEventListener("change", search);
search();
