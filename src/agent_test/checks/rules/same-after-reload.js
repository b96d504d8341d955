// After a write, the part `css` of the page has the text that it has once the page is loaded anew.
({
  before({ css }) {
    return (document.querySelector(css) ?? document.body).innerText.split(/\s*[\n\t]\s*/);
  },
  check(given, before) {
    const lasting = (lines) => lines.filter((line) => !/\bago\b|just now|\d:\d\d:\d\d/i.test(line));
    const [live, fresh] = [before, this.before(given)].map(lasting);
    const count = (lines, line) => lines.filter((each) => each === line).length;
    const odd = [...fresh, ...live].find((line) => line && count(live, line) !== count(fresh, line));
    return odd ? `A reload changes the page: "${odd}" showed ${count(live, odd)} times, and now ${count(fresh, odd)}.` : null;
  },
})
