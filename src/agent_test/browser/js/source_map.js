// Given a source map's address and places in its script, gives each place in the source, or null
// for code that has none or that the map marks as a library's.
// It runs in the browser because a bundle's map has megabytes, of which a few bytes are wanted.
async ({ address, base, places }) => {
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

  async function read() {
    if (!address.startsWith("data:")) return (await fetch(address, { redirect: "error" })).text();
    const data = address.slice(address.indexOf(",") + 1);
    if (!/^[^,]*;base64,/.test(address)) return decodeURIComponent(data);
    return new TextDecoder().decode(Uint8Array.from(atob(data), (each) => each.charCodeAt(0)));
  }

  const VALUES = [];
  [...DIGITS].forEach((letter, value) => (VALUES[letter.charCodeAt(0)] = value));

  // The source, line and column of the last segment that begins at or before the place.
  function segmentAt(mappings, line, column) {
    const at = [0, 0, 0, 0, 0]; // the script's column; the source, and its line and column; a name
    let [row, field, value, shift, found] = [0, 0, 0, 0, null];
    for (let i = 0; i <= mappings.length && row <= line; i++) {
      const digit = VALUES[mappings.charCodeAt(i)];
      if (digit === undefined) {
        if (row === line && field) {
          if (at[0] > column) break;
          found = field >= 4 ? [...at] : null;
        }
        field = 0;
        if (mappings[i] === ";") [row, at[0]] = [row + 1, 0];
        continue;
      }
      value += (digit & 31) << shift;
      shift += 5;
      if (digit & 32) continue;
      at[field++] += value & 1 ? -(value >>> 1) : value >>> 1;
      value = shift = 0;
    }
    return found;
  }

  function find(map, line, column) {
    if (map.sections) {
      const { offset, map: part } = map.sections.findLast(
        (each) => each.offset.line < line || (each.offset.line === line && each.offset.column <= column),
      ) ?? {};
      return part ? find(part, line - offset.line, column - (offset.line === line ? offset.column : 0)) : null;
    }
    const found = segmentAt(map.mappings, line, column);
    if (!found || !map.sources[found[1]] || (map.ignoreList ?? map.x_google_ignoreList)?.includes(found[1])) return null;
    const source = (map.sourceRoot ? map.sourceRoot.replace(/\/?$/, "/") : "") + map.sources[found[1]];
    const url = /^(\w:)?[\\/]/.test(source) ? source : (URL.parse(source, base)?.href ?? source);
    return { url, line: found[2] + 1, column: found[3] + 1 };
  }

  const map = JSON.parse((await read()).replace(/^\)\]\}'.*/, ""));
  return places.map(([line, column]) => find(map, line - 1, column - 1));
}
