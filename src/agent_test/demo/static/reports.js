import { $, money } from "./lib.js";

$("#compare").addEventListener("click", ({ currentTarget: button }) => {
  button.disabled = true;
  $("#comparison").textContent = "Comparing…";
  setTimeout(() => {
    button.disabled = false;
    $("#comparison").replaceChildren();
    const { current, previous } = JSON.parse(button.dataset.totals);
    const change = Math.round((100 * (current.revenue - previous.revenue)) / previous.revenue);
    const trend = `${change < 0 ? "Down" : "Up"} ${Math.abs(change)}%`;
    $("#comparison").textContent = `${trend} on last year’s ${money(previous.revenue)}.`;
  }, 1200);
});
