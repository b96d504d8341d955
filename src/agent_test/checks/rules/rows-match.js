({
  check(given) {
    const words = (text) => ` ${text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const cells = rows.map((row) => (row.querySelector(given.cell) ?? row).innerText);
    const stray = cells.find((cell) => words(cell).includes(words(given.value)) === Boolean(given.absent));
    return stray === undefined ? null : `A row says "${stray}"${given.absent ? "" : `, not "${given.value}"`}.`;
  },
})
