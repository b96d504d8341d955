({
  check(given) {
    const text = document.querySelector(given.within)?.innerText ?? "";
    const digits = (figure) => figure.replace(/\D/g, "");
    const figures = text.match(/\d+(?:[.,'’ \u00a0\u202f]\d{3})*(?:[.,]\d+)?/g) ?? [];
    return figures.map(digits).includes(digits(given.amount)) ? null : `${given.amount} is not shown in: ${text.slice(-200)}`;
  },
})
