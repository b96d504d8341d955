({
  check(given) {
    const tight = (text) => text.toLowerCase().replace(/\s/g, "");
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const missing = given.texts.filter((text) => !rows.some((row) => tight(row.innerText).includes(tight(text))));
    return missing.length ? `No row shows ${missing.join(", ")}.` : null;
  },
})
