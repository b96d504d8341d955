// Given a source map's address and places in its script, gives each place in the source, or null.
// It runs in the browser because a bundle's map has megabytes, of which a few bytes are wanted.
async ({ address, base, places }) => {
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

  async function read() {
    if (!address.startsWith("data:")) return (await fetch(address, { redirect: "error" })).text();
    const data = address.slice(address.indexOf(",") + 1);
    if (!/^[^,]*;base64,/.test(address)) return decodeURIComponent(data);
    return new TextDecoder().decode(Uint8Array.from(atob(data), (each) => each.charCodeAt(0)));
  }

  function numbersOf(segment) {
    const numbers = [];
    let value = 0;
    let shift = 0;
    for (const letter of segment) {
      const digit = DIGITS.indexOf(letter);
      value += (digit & 31) << shift;
      shift += 5;
      if (digit & 32) continue;
      numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
      value = shift = 0;
    }
    return numbers;
  }

  function find(map, line, column) {
    if (map.sections) {
      const { offset, map: part } = map.sections.findLast(
        (each) => each.offset.line < line || (each.offset.line === line && each.offset.column <= column),
      ) ?? {};
      return part ? find(part, line - offset.line, column - (offset.line === line ? offset.column : 0)) : null;
    }
    const at = [0, 0, 0, 0]; // the script's column; the source, and its line and column
    let found = null;
    for (const [index, segments] of map.mappings.split(";", line + 1).entries()) {
      at[0] = 0;
      for (const segment of segments ? segments.split(",") : []) {
        const numbers = numbersOf(segment);
        numbers.slice(0, 4).forEach((number, field) => (at[field] += number));
        if (index === line && at[0] <= column) found = numbers.length >= 4 ? [...at] : null;
      }
    }
    if (!found) return null;
    const source = (map.sourceRoot ? map.sourceRoot.replace(/\/?$/, "/") : "") + map.sources[found[1]];
    const url = /^(\w:)?[\\/]/.test(source) ? source : (URL.parse(source, base)?.href ?? source);
    return { url, line: found[2] + 1, column: found[3] + 1 };
  }

  const map = JSON.parse((await read()).replace(/^\)\]\}'.*/, ""));
  return places.map(([line, column]) => find(map, line - 1, column - 1));
}
