({
  check({ css, text, attribute }) {
    if (attribute) {
      const isNamedSo = document.querySelector(css)?.getAttribute(attribute)?.includes(text);
      return isNamedSo ? `An element has "${text}" in its ${attribute}.` : null;
    }
    const element = document.querySelector(css) ?? document.body;
    const shown = [element.innerText, element.textContent, element.value, element.placeholder];
    const leaks = element.checkVisibility() && shown.slice(0, element === document.body ? 1 : 4).join(" ").includes(text);
    return leaks ? `The page shows "${text}".` : null;
  },
})
