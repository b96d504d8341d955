// After a write and a reload, `rows` differ from what they were only as `should` says.
({
  before({ rows }) {
    return [...document.querySelectorAll(rows)].map((row) => row.innerText.replace(/\s+/g, " "));
  },
  check({ rows, should, text, shows }, before) {
    const now = this.before({ rows });
    const holds = (row) => row.toLowerCase().includes(text.replace(/\s+/g, " ").toLowerCase());
    const letters = (row) => row.replace(/[^\p{L}]/gu, "");
    const added = now.filter(holds).length - before.filter(holds).length;
    if (should === "add one") return added === 1 ? null : `${added} rows with "${text}" were added.`;
    if (should === "add none") return now.length > before.length || added ? "A row was added." : null;
    const other = before.find((row) => !holds(row) && !now.some((each) => letters(each) === letters(row)));
    if (other) return `Another row has changed or gone: ${other}`;
    if (should === "delete") return added < 0 ? null : `"${text}" is still there.`;
    const row = now.find(holds);
    if (shows && row?.includes(shows)) return `"${text}" became "${shows}".`;
    return before.includes(row) ? `"${text}" is as it was.` : null;
  },
})
