// The text `shows` is on the page only because of the fault, and `lacks` is missing because of it.
({
  check({ shows, lacks }) {
    const plain = (text) => text.replace(/\s+/g, " ").trim().toLowerCase();
    const read = (root) => [
      root.body?.innerText ?? [...root.children].filter((each) => each.checkVisibility()).map((each) => each.innerText ?? "").join(" "),
      ...[...root.querySelectorAll("*")].flatMap((each) => {
        if (each.matches("input:not([type=password]), textarea")) return each.checkVisibility() ? [each.value] : [];
        const inner = each.shadowRoot ?? each.contentDocument;
        return inner ? read(inner) : [];
      }),
    ];
    const text = plain(read(document).join(" "));
    if (shows && text.includes(plain(shows))) return `The page shows "${shows}".`;
    if (lacks && !text.includes(plain(lacks))) return `The page does not show "${lacks}".`;
    return null;
  },
})
