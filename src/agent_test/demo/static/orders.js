// Ticking rows, and the actions on the ticked ones.

import { $, $$ } from "./lib.js";

const boxes = $$("#orders tbody input");
const all = $("#tick-all");

function showSelection() {
  const numbers = boxes.filter((box) => box.checked).map((box) => box.value);
  all.checked = numbers.length > 0 && numbers.length === boxes.length;
  all.indeterminate = numbers.length > 0 && !all.checked;
  $("#bulk").hidden = numbers.length === 0;
  $("#bulk-count").textContent = `${numbers.length} selected`;
  $("#bulk-export").search = new URLSearchParams({ numbers });
  for (const button of $$("#bulk [data-send]")) button.dataset.numbers = numbers;
}

function tickAll(checked) {
  for (const box of boxes) box.checked = checked;
  showSelection();
}

all.addEventListener("change", () => tickAll(all.checked));
$("#bulk-clear").addEventListener("click", () => tickAll(false));
$("#orders tbody").addEventListener("change", showSelection);
