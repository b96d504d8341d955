({
  check(given) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    return rows.length === given.count ? null : `The list has ${rows.length} rows, not ${given.count}.`;
  },
})
