({
  check(given) {
    const tight = (text) => text.toLowerCase().replace(/\s/g, "");
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const cells = rows.map((row) => row.querySelector(given.cell)?.innerText ?? "");
    const order = given.order.map(tight);
    const ranks = cells.map((cell) => order.indexOf(tight(cell))).filter((rank) => rank >= 0);
    const runs = (direction) => ranks.every((rank, i) => !i || (rank - ranks[i - 1]) * direction >= 0);
    const ordered = given.direction ? runs(given.direction) : runs(1) || runs(-1);
    return rows.length && ordered ? null : `The column is out of order: ${cells.slice(0, 12).join(", ")}`;
  },
})
