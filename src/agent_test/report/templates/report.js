// Filters, the action trees and the enlarged picture. Text from a page is only ever set as text.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
};

const filters = one("#filters");
const cards = all(".severity > .finding");
function filter() {
  const chosen = new FormData(filters);
  const words = chosen.get("text").toLowerCase().split(/\s+/);
  for (const card of cards) {
    const { severity, kind, routes } = card.dataset;
    const said = all(".title, .tags, .detail, .steps", card).map((part) => part.textContent);
    const text = [card.id, routes, ...said].join(" ").toLowerCase();
    card.hidden = !(
      chosen.getAll("severity").includes(severity) &&
      ["", kind].includes(chosen.get("kind")) &&
      ["", ...routes.split("\n")].includes(chosen.get("route")) &&
      (!chosen.has("new") || "new" in card.dataset) &&
      words.every((word) => text.includes(word))
    );
  }
  for (const group of all(".severity")) group.hidden = !one(".finding:not([hidden])", group);
  const shown = cards.filter((card) => !card.hidden).length;
  one("output", filters).value = shown === cards.length ? "" : `${shown} of ${cards.length} shown`;
}
filters?.addEventListener("input", filter);
filters?.addEventListener("submit", (event) => event.preventDefault());
one("#fold")?.addEventListener("click", () => {
  const open = !cards.some((card) => card.open);
  for (const card of cards) card.open = open;
});

one("#route-search").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const tile of all(".tile")) tile.hidden = !tile.dataset.route.toLowerCase().includes(wanted);
  for (const group of all(".group")) group.hidden = !one(".tile:not([hidden])", group);
});

function branch(nodes, pictures) {
  const item = ([label, type, outcome, happened, picture, children]) => {
    const image = picture && make("img", { loading: "lazy", alt: `After ${label}; enlarge` });
    const thumbnail = image && make("button", { type: "button", className: "shot" }, image);
    if (image) {
      thumbnail.dataset.zoom = "";
      image.addEventListener("error", () => thumbnail.remove()); // the report was sent on alone
      image.src = pictures + encodeURIComponent(picture);
    }
    const state = ["exercised", "error"].includes(outcome) || happened.includes(outcome) ? "" : outcome;
    const words = make("span", { className: "quiet" }, [type.replaceAll("_", " "), state, happened].filter(Boolean).join(" · "));
    const text = make("div", {}, make("b", {}, label || "(no name)"), words);
    const row = make("div", { className: "node" }, make("i", { className: outcome }), text, thumbnail);
    return make("li", {}, row, children.length && branch(children, pictures));
  };
  const list = (items) => make("ul", { className: "branch" }, ...items);
  const alike = nodes.filter(([, , outcome]) => outcome === "same");
  if (alike.length < 3) return list(nodes.map(item));
  const words = make("summary", { className: "quiet" }, `${alike.length} more that are the same as others`);
  const rest = make("li", {}, make("details", { className: "alike" }, words, list(alike.map(item))));
  return list([...nodes.filter((node) => !alike.includes(node)).map(item), rest]);
}

let trees;
function showRoute(route) {
  trees ??= new Map(Object.entries(JSON.parse(one("#trees").textContent)));
  const { about, title, notes = [], findings = [], nodes = [], pictures } = trees.get(route) ?? {};
  const links = findings.map(([id, severity, words]) =>
    make("li", { className: severity }, make("span", { className: "tag" }, severity), " ", make("a", { href: `#${id}` }, words)),
  );
  one("#tree-title").textContent = route;
  one("#tree > div").replaceChildren(
    make("p", { className: "quiet" }, [title, about].filter(Boolean).join(" · ")),
    ...notes.map((note) => make("p", { className: "notice" }, note)),
    make("ul", { className: "changes" }, ...links),
    branch(nodes, pictures),
  );
  one("#tree").showModal();
  one("#tree").scrollTop = 0;
}

function reveal(id) {
  const card = document.getElementById(id);
  if (!card?.matches(".finding")) return;
  if (card.hidden) {
    filters.reset();
    filter();
  }
  for (let part = card; part; part = part.parentElement.closest("details")) part.open = true;
  card.scrollIntoView();
}
reveal(location.hash.slice(1));

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {} // it stays selected, for the keyboard to copy
}

document.addEventListener("click", ({ target }) => {
  const [tile, shot, link] = [".tile", "[data-zoom]", "a[href^='#']"].map((each) => target.closest(each));
  if (target.closest("#zoom")) one("#zoom").close();
  else if (target.matches("#tree")) target.close();
  else if (target.matches("[data-copy]")) copy(target);
  else if (tile) showRoute(tile.dataset.route);
  else if (shot) {
    one("#zoom").replaceChildren(make("img", { src: one("img", shot).src, alt: "The screenshot, enlarged" }));
    one("#zoom").showModal();
  } else if (link) {
    one("#tree").close();
    reveal(link.hash.slice(1));
  }
});

one("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
