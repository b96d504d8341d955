// The action trees, and what can be copied.
function branch(nodes, pictures) {
  const item = ([label, type, outcome, happened, picture, children]) => {
    const image = picture && make("img", { loading: "lazy", alt: `After ${label}; enlarge` });
    const thumbnail = image && make("button", { type: "button", className: "shot" }, image);
    if (image) image.src = pictures + encodeURIComponent(picture);
    const state = ["exercised", "error"].includes(outcome) || happened.includes(outcome) ? "" : outcome;
    const words = make("span", { className: "quiet" }, [type.replaceAll("_", " "), state, happened].filter(Boolean).join(" · "));
    const text = make("div", {}, make("b", {}, label || "(no name)"), words);
    const row = make("div", { className: "node" }, make("i", { className: outcome }), text, thumbnail);
    return make("li", {}, row, children.length && branch(children, pictures));
  };
  const list = (items) => make("ul", { className: "branch" }, ...items);
  const alike = nodes.filter(([, , outcome]) => outcome === "same");
  if (alike.length < 3) return list(nodes.map(item));
  const number = alike.reduce((sum, node) => sum + node.at(-1), 0);
  const words = make("summary", { className: "quiet" }, `${number} more that are the same as others`);
  const rest = make("li", {}, make("details", { className: "alike" }, words, list(alike.map(item))));
  return list([...nodes.filter((node) => !alike.includes(node)).map(item), rest]);
}

let trees;
function showRoute(route) {
  trees ??= dataOf("#trees");
  const { about, title, notes = [], findings = [], nodes = [], pictures } = trees.get(route) ?? {};
  const links = findings.map(([id, severity, words]) =>
    make("li", { className: severity }, make("span", { className: "tag" }, severity), " ", make("a", { href: `#${id}` }, words)),
  );
  const toGaps = make("button", { type: "button", onclick: () => showGaps(route) }, "What was not tested here");
  one("#tree-title").textContent = route;
  one("#tree > div").replaceChildren(
    make("p", { className: "quiet" }, [title, about].filter(Boolean).join(" · ")),
    ...notes.map((note) => make("p", { className: "notice" }, note)),
    make("ul", { className: "changes" }, ...links),
    gapsOf.has(route) ? toGaps : "",
    branch(nodes, pictures),
  );
  one("#tree").showModal();
  one("#tree").scrollTop = 0;
}

function showGaps(route) {
  one("#tree").close();
  location.hash = "gaps";
  one("[name=gaps]").value = route;
  keepFilters("gaps");
  one("#gaps").scrollIntoView();
}

let tests;
function testAt(path) {
  tests ??= JSON.parse(one("#tests").textContent);
  return tests.files[path].map((number) => tests.blocks[number]).join("\n\n\n");
}

function save(path) {
  const href = URL.createObjectURL(new Blob([testAt(path)], { type: "text/x-python" }));
  make("a", { href, download: path.split("/").at(-1) }).click();
}

// Where the browser refuses, the text is selected in `place`, for the keyboard to copy.
async function copy(button, text, place) {
  try {
    await navigator.clipboard.writeText(text);
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  } catch {
    place.textContent = text;
    getSelection().selectAllChildren(place);
  }
}

document.addEventListener("click", ({ target }) => {
  const [tile, link, test] = [".tile", "a[href^='#']", "[data-test]"].map((each) => target.closest(each));
  const before = target.previousElementSibling;
  if (target.matches("#tree")) target.close();
  else if (target.matches("[data-copy]")) copy(target, before.textContent, before);
  else if (target.matches("[data-copy-link]")) copy(target, Object.assign(new URL(before.href), { search: "" }).href, before);
  else if (target.matches("[data-copy-test]")) copy(target, testAt(test.dataset.test), one("pre", test));
  else if (target.matches("[data-save-test]")) save(test.dataset.test);
  else if (tile) showRoute(tile.dataset.route);
  else if (link) {
    one("#tree").close();
    if (link.hash === location.hash) reveal();
  }
});

one("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
