// The data that the page shows.

function readContents(scanned) {
  return {};
}
