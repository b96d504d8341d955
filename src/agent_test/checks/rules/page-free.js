({
  check() {
    const styles = [document.documentElement, document.body].map((each) => getComputedStyle(each));
    const locked = styles.some((style) => style.overflowY === "hidden" || style.pointerEvents === "none");
    return locked ? "The page is still locked against scrolling or clicks." : null;
  },
})
