({
  check(given, _, download) {
    if (download === null) return "Nothing was exported.";
    const lines = download.replace(/"[^"]*"/g, (field) => field.replace(/[\n,;\t]/g, " ")).trim().split(/\r?\n/);
    const [names, ...rows] = lines.map((line) => line.split(/[,;\t]/));
    const count = download.trim().startsWith("[") ? JSON.parse(download).length : rows.length;
    if (count < given.fewest || count > (given.most ?? count)) return `The file has ${count} rows, not ${given.most ?? given.fewest}.`;
    if (given.width && rows.some((row) => row.length > names.length)) return "A row has more fields than the file has columns.";
    const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const column = given.column ? names.map(bare).indexOf(bare(given.column)) : -1;
    const held = bare(column < 0 ? download : rows.map((row) => row[column]).join(""));
    const missing = given.texts.filter((text) => !held.includes(bare(text)));
    return missing.length ? `The file lacks ${missing.join(", ")}.` : null;
  },
})
