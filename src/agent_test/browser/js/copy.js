// The page's markup as it stands, with no script and no hidden value in it.

() => {
  const copy = document.implementation.createHTMLDocument(); // in which nothing loads or runs
  copy.documentElement.replaceWith(copy.importNode(document.documentElement, true));
  for (const element of copy.querySelectorAll("script, meta[http-equiv=refresh i]")) element.remove();
  for (const element of copy.querySelectorAll("input[type=hidden], input[type=password]")) element.removeAttribute("value");
  for (const element of copy.querySelectorAll("meta[name*=csrf i], meta[name*=token i]")) element.removeAttribute("content");
  const policy = Object.assign(copy.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: "default-src 'none'; style-src 'unsafe-inline'; img-src data:" });
  copy.head.prepend(policy);
  return `<!doctype html>\n${copy.documentElement.outerHTML}`.toWellFormed();
}
