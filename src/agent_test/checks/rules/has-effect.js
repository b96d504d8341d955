({
  before() {
    const note = () => (window.nothingHappened = false);
    window.nothingHappened = true;
    // A ripple or a focus ring is no effect.
    const marks = (node) => node.getAttribute?.("class") ?? "";
    const plain = (classes) => (classes ?? "").replace(/\S*(ripple|wave|focus|hover|pressed)\S*/gi, "").split(/\s+/).join("");
    const counts = ({ target, attributeName: name, oldValue, addedNodes, removedNodes }) => {
      if (target.closest?.("head, [class*=ripple i]") || /focus|hover|pressed$/.test(name?.replace("aria-pressed", ""))) return false;
      if (name === "class") return plain(oldValue) !== plain(marks(target));
      if (name) return oldValue !== target.getAttribute(name);
      const nodes = [...addedNodes, ...removedNodes];
      return nodes.length === 0 || nodes.some((node) => !/ripple|wave/i.test(marks(node)));
    };
    new MutationObserver((records) => records.some(counts) && note()).observe(document, {
      subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true,
    });
    new PerformanceObserver(note).observe({ type: "resource" });
    for (const type of ["change", "invalid", "submit", "copy", "beforeprint"]) addEventListener(type, note, true);
    navigation.addEventListener("navigate", ({ destination }) => {
      const [page, target] = destination.url.split("#");
      if (target === undefined || page !== location.href.split("#")[0] || /^[/!]/.test(target) || document.getElementById(target)) note();
    });
    const calls = [[window, "open"], [window, "alert"], [window, "confirm"], [window, "fetch"], [navigator.clipboard, "writeText"],
      [HTMLElement.prototype, "click"], [Element.prototype, "scrollIntoView"], [Storage.prototype, "setItem"]];
    for (const [owner, name] of calls.filter(([owner]) => owner)) {
      owner[name] = new Proxy(owner[name], { apply: (...call) => (note(), Reflect.apply(...call)) });
    }
    return null;
  },
  check() {
    return window.nothingHappened ? "The click changed nothing, sent nothing and opened nothing." : null;
  },
})
