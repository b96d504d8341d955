import { $ } from "./lib.js";

$("#show-estimate").addEventListener("click", () => {
  const { delivery, region } = $("#delivery").dataset;
  const zone = JSON.parse(delivery).zones.find((each) => each.region === region);
  $("#estimate").textContent = `${region} zone: about ${zone.days} working days.`;
});

$("#delivery").addEventListener("close", () => $("#estimate").replaceChildren());
