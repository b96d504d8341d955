// What the three apps' pages share.
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat());
  return element;
}

export const show = (title, ...children) =>
  document.querySelector("main").replaceChildren(h("h1", {}, title), ...children.flat());

export const list = (items) => h("ul", {}, items.map((item) => h("li", {}, item)));

export const menu = (links, ...more) =>
  document.querySelector("nav").replaceChildren(
    ...Object.entries(links).map(([href, text]) => h("a", { href }, text)),
    ...more,
  );

// A button with a place for what it finds out.
export function asking(label, ask) {
  const answer = h("p", {});
  const onclick = async () => answer.replaceChildren(await ask().catch(() => "Try again later."));
  return h("section", {}, h("button", { onclick }, label), answer);
}
