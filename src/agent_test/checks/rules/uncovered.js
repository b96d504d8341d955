({
  check({ css }) {
    const veil = document.querySelector(css);
    const hit = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
    return veil?.contains(hit) && !veil.innerText.trim() ? "An empty layer covers the page." : null;
  },
})
