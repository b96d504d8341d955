({
  check({ text }) {
    const shown = document.body.innerText.replace(/\s+/g, " ").toLowerCase();
    return shown.includes(text.toLowerCase()) ? `The page shows "${text}".` : null;
  },
})
