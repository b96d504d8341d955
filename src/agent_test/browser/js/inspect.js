// Gathers what looks wrong in the page that was scanned last.

let lastCover = null;
const noteCover = (element, cover) => void (lastCover = [element, cover]);

// A page may be built in any way at all, and a rule that trips over it must not end the walk.
function attempt(find, otherwise = []) {
  try {
    return find();
  } catch {
    return otherwise;
  }
}

async function inspect({ clicked, layout, untouched }) {
  const { controls, whole, text } = lastScan;
  const finders = [
    () => (clicked ? idleClick() : []),
    () => findLeaks(whole, controls),
    findLeaksInNames,
    findLeaksInFrames,
    () => findErrorTexts(whole),
    findFailedPanels,
    takeBlocked,
    () => findSpinner(whole),
    () => findBlockingOverlay(controls),
    () => findEmptyContent(whole, controls),
    findBrokenImages,
  ];
  const flaws = finders.flatMap((find) => attempt(find));
  watchClick(null);
  if (layout) flaws.push(...await findLastingFlaws(untouched));
  return JSON.stringify({ flaws, left_out: [...leftOut], lines: attempt(() => titleLines(text)), traceback: attempt(() => tracebackIn(text), "") });
}

const inspectCover = () => attempt(() => coverOf(...lastCover), null);
const isLoading = () => attempt(() => findSpinner(document.body.innerText)).length > 0;

// A spot of a modal dialog's backdrop, where a click can do nothing but close it.
function backdropPoint() {
  const backdrop = findBackdrop();
  const spots = [[3, innerHeight - 3], [innerWidth - 20, innerHeight / 2], [3, innerHeight / 2], [3, 3], [innerWidth / 2, 3]];
  // A sheet at the bottom is as wide as the window too, but not as high.
  const spanning = (height) => spots.find(([x, y]) => {
    const hit = elementAt(x, y);
    return hit && !hit.closest(NATIVE) && hit.offsetWidth > 0.9 * innerWidth && hit.offsetHeight > height;
  });
  const spot = backdrop && (spanning(0.9 * innerHeight) ?? spots.find(([x, y]) => elementAt(x, y) === backdrop) ?? spanning(0));
  return spot ? { x: spot[0], y: spot[1] } : null;
}
