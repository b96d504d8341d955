({
  check() {
    const { scrollWidth, clientWidth } = document.scrollingElement;
    return scrollWidth - clientWidth < 20 ? null : `The page is ${scrollWidth} pixels wide in a window of ${clientWidth}.`;
  },
})
