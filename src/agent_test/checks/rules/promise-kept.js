({
  before(given) {
    const control = document.querySelector(given.control);
    const option = [...(control.options ?? [])].find((each) => each.label.startsWith(given.option));
    const text = [option?.label, control.innerText, control.parentElement.innerText].find((each) => /\d/.test(each ?? ""));
    return Number(text.match(/\d[\d,]*/g).at(-1).replace(/\D/g, ""));
  },
  check(given, promised) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const stated = (given.count && document.querySelector(given.count)?.innerText.match(/\d[\d,]*/g)) || [];
    const kept = rows.length === promised || stated.some((each) => Number(each.replace(/\D/g, "")) === promised);
    return kept ? null : `${promised} rows were promised, but there are ${stated.at(-1) ?? rows.length}.`;
  },
})
