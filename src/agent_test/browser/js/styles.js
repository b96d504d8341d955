// Compares computed styles with design tokens. A token's value is computed by the browser too,
// on a hidden element, so that #fff is white and 1rem is 16px.
(roots, { expected, allowed }) => {
  const probe = document.documentElement.appendChild(document.createElement("agent-test-probe"));
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const memo = new Map();
  const remembered = (key, work) => (memo.has(key) ? memo : memo.set(key, work())).get(key);
  const painted = (colour) => remembered(colour, () => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  });
  const computed = (property, value, style) => remembered([property, value, style.fontSize].join("|"), () => {
    if (!CSS.supports(property, value)) return null;
    probe.style.cssText = `display: none; border-style: solid; outline-style: solid; font-size: ${style.fontSize}`;
    probe.style.setProperty(property, value);
    return getComputedStyle(probe).getPropertyValue(property);
  });
  const isColour = (value) => remembered(`?${value}`, () => CSS.supports("color", value));
  const same = (one, other) => one === other || (other !== null && isColour(one) && isColour(other) &&
    painted(one).every((channel, i) => Math.abs(channel - painted(other)[i]) <= 1));
  const nameOf = (element) => element.localName + (element.id ? `#${element.id}` : [...element.classList].slice(0, 2).map((each) => `.${each}`).join(""));

  // The values that can be seen: a colour needs text, and a border a width.
  function used(element, style, property) {
    if (/^(color|font|line-height|letter-spacing)/.test(property)) {
      const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
      if (!hasText) return [];
    }
    const sides = ["top", "right", "bottom", "left"];
    const parts = {
      "border-color": sides.filter((side) => parseFloat(style.getPropertyValue(`border-${side}-width`))).map((side) => `border-${side}-color`),
      "border-radius": ["top-left", "top-right", "bottom-left", "bottom-right"].map((corner) => `border-${corner}-radius`),
      padding: sides.map((side) => `padding-${side}`),
      margin: sides.map((side) => `margin-${side}`),
    }[property] ?? [property];
    const values = new Set(parts.map((part) => style.getPropertyValue(part)));
    return [...values].filter((value) => !/^(rgba\(0, 0, 0, 0\)|0px|none|normal|auto)$/.test(value));
  }

  const strays = new Map();
  let compared = 0;
  const note = (element, property, actual, token = null, wanted = null) => {
    const key = `${property}|${actual}`;
    if (!strays.has(key)) strays.set(key, { property, actual, token, wanted, where: nameOf(element), count: 0 });
    strays.get(key).count++;
  };
  try {
    const unknown = [...expected.map(([property]) => property), ...Object.keys(allowed)].filter((property) => !CSS.supports(property, "inherit"));
    if (unknown.length) return { unknown, strays: [], compared };
    for (const element of roots) {
      const style = getComputedStyle(element);
      for (const [property, token, value] of expected) {
        const [actual, wanted] = [style.getPropertyValue(property), computed(property, value, style)];
        if (!same(actual, wanted)) note(element, property, actual, token, wanted ?? value);
        compared++;
      }
    }
    const all = expected.length ? [] : new Set(roots.flatMap((root) => [root, ...root.querySelectorAll("*")]));
    for (const element of all) {
      if (!element.checkVisibility({ visibilityProperty: true })) continue;
      const style = getComputedStyle(element);
      for (const [property, values] of Object.entries(allowed)) {
        for (const actual of used(element, style, property)) {
          const known = remembered(["is", property, actual, style.fontSize].join("|"), () =>
            values.some((value) => same(actual, computed(property, value, style))));
          if (!known) note(element, property, actual);
          compared++;
        }
      }
    }
    return { unknown, strays: [...strays.values()], compared };
  } finally {
    probe.remove();
  }
}
