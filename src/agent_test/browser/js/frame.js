// Given a frame's element and a point inside the frame, gives that point in the outer page,
// or null if something covers it there.
(frame, inner) => {
  const outer = () => {
    const box = frame.getBoundingClientRect();
    const style = getComputedStyle(frame);
    const x = box.left + frame.clientLeft + parseFloat(style.paddingLeft) + inner.x;
    const y = box.top + frame.clientTop + parseFloat(style.paddingTop) + inner.y;
    return frame.getRootNode().elementFromPoint(x, y) === frame ? { x, y } : null;
  };
  for (const block of ["nearest", "center", "start", "end"]) {
    if (outer()) break;
    frame.scrollIntoView({ block, behavior: "instant" });
  }
  return outer();
}
