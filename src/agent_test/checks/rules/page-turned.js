({
  before(given) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    return rows.map((row) => row.innerText);
  },
  check(given, earlier) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const texts = rows.map((row) => row.innerText);
    const grown = texts.length > earlier.length && earlier.every((text, i) => text === texts[i]);
    const again = texts.slice(grown ? earlier.length : 0).find((text) => earlier.includes(text));
    return again ? `This row was shown before: ${again}` : null;
  },
})
