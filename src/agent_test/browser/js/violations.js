// Runs axe-core's WCAG 2.1 A and AA rules on all that the elements hold.
async (elements) => {
  if (!elements.length) return null;
  const { violations } = await window.__agentTestAxe.run(elements[0] === document.documentElement ? document : elements, {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    resultTypes: ["violations"], iframes: false, preload: false,
  });
  return violations.map(({ id, impact, help, nodes }) => ({
    rule: id, impact, help,
    css: nodes.slice(0, 3).map((node) => node.target.flat().join(" ").toWellFormed()),
  }));
}
