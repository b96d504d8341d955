// After a write and a reload, the field `css` no longer has the value that it had before.
({
  check({ css, label, old }) {
    const field = document.querySelector(css);
    if (!field) return `There is no field "${label}".`;
    const on = field.checked ?? field.getAttribute("aria-checked") === "true";
    const value = typeof old === "boolean" ? on : (field.selectedOptions?.[0]?.label ?? field.value);
    return value === old ? `"${label}" is ${JSON.stringify(old)} again.` : null;
  },
})
