({
  check({ css, text }) {
    const element = document.querySelector(css);
    if (!element?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return null;
    const moves = element.getAnimations({ subtree: true }).length > 0;
    const marked = element.matches("[aria-busy=true], progress:not([value]), [class*=spinner i]:empty, [class*=skeleton i]:empty");
    const says = text !== "" && element.textContent.includes(text);
    return moves || marked || says ? "The page is still loading." : null;
  },
})
