({
  check(given) {
    const rows = [...document.querySelectorAll(given.rows)].filter((row) => row.checkVisibility());
    const seen = given.earlier + rows.length;
    const more = [...document.querySelectorAll("a[href], button:enabled")].some((each) =>
      (each.ariaLabel ?? each.innerText).trim() === given.next && each.ariaDisabled !== "true");
    return seen >= given.total || more ? null : `The pages hold ${seen} of ${given.total} rows.`;
  },
})
