({
  check({ css }) {
    const area = document.querySelector(css);
    const filled = !area || area.innerText.trim() || area.querySelector("img, svg, canvas, video, iframe, input");
    return filled ? null : "The content area is empty.";
  },
})
