({
  check({ css }) {
    const image = document.querySelector(css);
    const broken = image?.checkVisibility() && image.naturalWidth === 0;
    return broken ? `The image ${image.currentSrc.slice(0, 200)} is broken.` : null;
  },
})
