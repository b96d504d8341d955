// Runs axe-core on the page, or on as much of a huge one as it can read in a moment.
async () => {
  const size = document.querySelectorAll("*").length;
  const exclude = ["nextjs-portal", "vite-error-overlay", "#djDebug"];
  if (size > 1000) exclude.push("tbody > tr:nth-child(n+11)", "li:nth-child(n+31)", "option:nth-child(n+11)", "[role=row]:nth-child(n+11)");
  if (size > 3000) exclude.push("body * > :nth-child(n+21)");
  const excluded = new Set(document.querySelectorAll(exclude.join()));
  const above = new Set();
  for (const each of excluded) for (let node = each.parentElement; node && !above.has(node); node = node.parentElement) above.add(node);
  const partsOf = (node) => (excluded.has(node) ? [] : above.has(node) ? [...node.querySelectorAll(":scope > *")].flatMap(partsOf) : [node]);
  const include = partsOf(document.documentElement);
  const left = include.reduce((sum, part) => sum + 1 + part.querySelectorAll("*").length, 0);
  if (left > 6000 || size > 100000) return { left_out: ["its accessibility was not checked, as it has too many elements"] };
  // axe compares each element with each exclusion, and lays out the whole page to judge contrast.
  const isHuge = excluded.size * size > 2e6;
  const { violations } = await window.__agentTestAxe.run(isHuge ? { include } : { exclude }, {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    rules: { "color-contrast": { enabled: left < 2500 && !isHuge } },
    resultTypes: ["violations"], iframes: false, preload: false,
  });
  const found = violations.map(({ id, help, helpUrl, nodes }) => ({
    rule: id, help, link: helpUrl.split("?")[0], count: nodes.length,
    css: nodes.slice(0, 3).map((node) => node.target.flat().join(" ").toWellFormed()),
  }));
  const sampled = size > 1000 && document.querySelector(exclude.slice(3).join());
  return { violations: found, left_out: sampled ? ["accessibility was checked only on the first items of its long lists"] : [] };
}
