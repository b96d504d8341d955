// The enlarged picture, and what the other scripts share. Text from a page is only ever set as text.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
};

const zoom = make("dialog", { id: "zoom", ariaLabel: "Screenshot" });
document.body.append(zoom);
document.addEventListener("click", ({ target }) => {
  const shot = target.closest(".shot");
  if (zoom.contains(target)) zoom.close();
  else if (shot) {
    const image = make("img", { src: one("img", shot).src, alt: "The screenshot, enlarged" });
    zoom.replaceChildren(make("button", { type: "button" }, "Close"), make("div", { tabIndex: 0 }, image));
    zoom.showModal();
  }
});

// A linked picture is gone if the report was sent on alone.
const drop = (image) => image.closest(".shot")?.replaceWith(make("span"));
document.addEventListener("error", ({ target }) => drop(target), true);
for (const image of all(".shot img[src^='../']")) if (image.complete && image.currentSrc && !image.naturalWidth) drop(image);
