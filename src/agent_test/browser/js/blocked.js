// Keeps what the page's content security policy has blocked.

const MAX_BLOCKED = 20;
let violations = [];

addEventListener("securitypolicyviolation", (event) => {
  // A sandboxed document is a user's upload or a mail, and is meant to be held back.
  const counts = event.isTrusted && event.disposition === "enforce" && !/(^|;)\s*sandbox\b/.test(event.originalPolicy);
  if (counts && violations.length < MAX_BLOCKED) violations.push(event);
}, true);

// Whether the page's own markup asks for it, and not a library, a tracker or a user's text.
function isInTheMarkup({ blockedURI, effectiveDirective, target, sourceFile }) {
  if (blockedURI !== "inline") {
    return [...document.querySelectorAll("script[src], link[rel=stylesheet]")].some((each) => !each.async && (each.src ?? each.href) === blockedURI);
  }
  if (!(target instanceof Element) || isAuthored(target)) return false;
  return effectiveDirective === "script-src-attr" || (effectiveDirective === "script-src-elem" && !target.async && URL.parse(sourceFile)?.pathname === location.pathname);
}

// Each is told once. Libraries try `eval` to see whether they may, and give a `base`
// to documents that they only parse, so those are left out.
function takeBlocked() {
  const taken = violations.filter(({ blockedURI, effectiveDirective }) =>
    effectiveDirective !== "base-uri" && !/eval$|^trusted-types|favicon|\.map$/.test(blockedURI));
  violations = [];
  return taken.map((event) => ({
    rule: `blocked:${event.effectiveDirective}`,
    css: event.target instanceof Element && event.target.isConnected ? selectorOf(event.target) : "html",
    found: collapseSpaces(event.blockedURI, 500),
    doubtful: !isInTheMarkup(event),
  }));
}
