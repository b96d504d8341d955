({
  check({ css, text, attribute, frame }) {
    if (attribute) {
      const isNamedSo = document.querySelector(css)?.getAttribute(attribute)?.includes(text);
      return isNamedSo ? `An element has "${text}" in its ${attribute}.` : null;
    }
    const page = (frame && document.querySelector(frame)?.contentDocument) || document;
    const element = page.querySelector(css) ?? page.body;
    const shown = [element.innerText, element.textContent, element.value, element.placeholder];
    const leaks = element.checkVisibility() && shown.slice(0, element === page.body ? 1 : 4).join(" ").includes(text);
    return leaks ? `The page shows "${text}".` : null;
  },
})
