// The names and values that the page keeps in its cookies, its web storage and IndexedDB.
async () => {
  const MAX_ITEMS = 200; // of each store
  const MAX_CHARACTERS = 20_000;
  const items = [];
  const keep = (name, value) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (text?.length <= MAX_CHARACTERS) items.push([name.toWellFormed(), text.toWellFormed()]);
  };
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
      request.onupgradeneeded = () => request.transaction.abort(); // it was deleted just now
    });
  const readStore = async (database, name) => {
    const store = database.transaction(name).objectStore(name);
    const asked = [store.getAllKeys(null, MAX_ITEMS), store.getAll(null, MAX_ITEMS)];
    const [keys, values] = await Promise.all(asked.map(answer));
    values.forEach((value, at) => keep(`${name} ${keys[at]}`, value));
  };
  const readDatabase = async ({ name }) => {
    const database = await answer(indexedDB.open(name));
    const reads = [...database.objectStoreNames].map((store) => readStore(database, store));
    database.close(); // once they are done
    await Promise.allSettled(reads);
  };
  try {
    for (const cookie of document.cookie.split("; ")) keep(...cookie.split(/=(.*)/));
    for (const storage of [localStorage, sessionStorage]) {
      for (const name of Object.keys(storage).slice(0, MAX_ITEMS)) keep(name, storage.getItem(name));
    }
    const all = Promise.allSettled((await indexedDB.databases()).map(readDatabase));
    const late = new Promise((resolve) => (AbortSignal.timeout(1000).onabort = resolve));
    await Promise.race([all, late]);
  } catch {} // a sandboxed or empty document has no storage
  return items;
}
