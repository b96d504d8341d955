({
  check(given) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const text = document.querySelector(given.count)?.innerText ?? "";
    const figures = (text.match(/\d+(?:[,.]\d{3})*/g) ?? []).map((each) => Number(each.replace(/\D/g, "")));
    const spans = figures.slice(1).map((last, i) => last - figures[i] + 1);
    return (given.span ? spans : figures.slice(0, 1)).includes(rows.length) ? null : `"${text}" stands by ${rows.length} rows.`;
  },
})
