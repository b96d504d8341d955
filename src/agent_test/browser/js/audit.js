// Runs axe-core on the page, or on as much of a huge one as it can read in a moment.
async () => {
  const size = document.querySelectorAll("*").length;
  const exclude = ["nextjs-portal", "vite-error-overlay", "#djDebug"];
  if (size > 1000) exclude.push("tbody > tr:nth-child(n+11)", "li:nth-child(n+31)", "option:nth-child(n+11)", "[role=row]:nth-child(n+11)");
  if (size > 3000) exclude.push("body * > :nth-child(n+21)");
  const left = size > 3000 ? document.querySelectorAll(`body *:not(${exclude.flatMap((each) => [each, `${each} *`]).join()})`).length : size;
  if (left > 6000) return [];
  const { violations } = await window.__agentTestAxe.run({ exclude }, {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    rules: { "color-contrast": { enabled: left < 2500 } },
    resultTypes: ["violations"], iframes: false, preload: false,
  });
  return violations.map(({ id, help, helpUrl, nodes }) => ({
    rule: id, help, link: helpUrl.split("?")[0], count: nodes.length,
    css: nodes.slice(0, 3).map((node) => node.target.flat().join(" ").toWellFormed()),
  }));
}
