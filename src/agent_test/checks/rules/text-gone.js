({
  check(given) {
    const tight = (text) => text.toLowerCase().replace(/\s/g, "");
    const shown = [...document.querySelectorAll(given.within)].filter((each) => each.checkVisibility());
    const times = tight(shown.map((each) => each.innerText).join("")).split(tight(given.text)).length - 1;
    return times > given.most ? `The page wrongly shows "${given.text.slice(0, 120)}".` : null;
  },
})
