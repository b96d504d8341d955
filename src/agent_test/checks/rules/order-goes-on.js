({
  before(given) {
    return [...document.querySelectorAll(given.rows)].at(-1).querySelector(given.cell).innerText;
  },
  check(given, last) {
    const tight = (text) => text.toLowerCase().replace(/\s/g, "");
    const rank = (text) => given.order.map(tight).indexOf(tight(text));
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const cells = rows.map((row) => row.querySelector(given.cell).innerText);
    const early = cells.find((cell) => rank(cell) >= 0 && rank(cell) < rank(last));
    return early ? `"${early}" belongs before "${last}", which ended the page before.` : null;
  },
})
