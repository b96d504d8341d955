// For each selector: "footer", "menu", or "" for the page's own content.
(selectors) => selectors.map((selector) => {
  try {
    const element = document.querySelector(selector);
    if (element.closest("footer, [role=contentinfo], #footer, .footer, .site-footer, .page-footer") &&
        !element.closest("dialog, [role=dialog], article, form")) return "footer";
    return element.closest("nav, [role=navigation], [role=menubar]") ? "menu" : "";
  } catch {
    return ""; // it is in a frame or a shadow root
  }
})
