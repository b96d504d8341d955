import { $, loadFacts } from "./lib.js";

const page = document.documentElement;

$(`#theme [value="${page.dataset.theme}"]`).checked = true;

$("#theme").addEventListener("change", ({ target }) => {
  page.dataset.theme = target.value;
  localStorage.setItem("theme", target.value);
});

$("#language").addEventListener("change", ({ target }) => {
  document.cookie = `language=${target.value}; Path=/; SameSite=Lax`;
  location.reload();
});

$("#tax-id").addEventListener("submit", (event) => {
  event.preventDefault();
  const query = new URLSearchParams(new FormData(event.target));
  loadFacts(`/api/tax-ids?${query}`, $("#tax-id-result"));
});
