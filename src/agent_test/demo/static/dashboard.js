import { $, api, drawChart, problem } from "./lib.js";

$("#show-forecast").addEventListener("click", async ({ currentTarget: button }) => {
  const answer = await api("GET", "/api/forecast");
  if (!answer.ok) return $("#forecast").replaceChildren(problem(answer.message));
  const points = answer.months.map(({ label, value }) => ({ label: label.slice(0, 3), value }));
  drawChart($("#forecast"), { type: "bar", unit: "money", points });
  button.hidden = true;
});
