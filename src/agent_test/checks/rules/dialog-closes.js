({
  check({ css }) {
    const dialog = document.querySelector(css);
    if (!dialog?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return null;
    // The fix may be a new button.
    for (const button of dialog.querySelectorAll("button, [role=button]")) {
      if (/^(close|cancel|dismiss|[x×✕])$/i.test((button.ariaLabel ?? button.innerText).trim())) button.click();
    }
    return "The dialog is still open.";
  },
})
