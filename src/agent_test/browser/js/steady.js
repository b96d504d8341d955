// Makes two loads of a page see the same time and the same random numbers.
(() => {
  // The clock still runs, or a debounce would never end. It stays near the server's, for tokens.
  const behind = Date.now() % 300_000;
  const nativeNow = Date.now.bind(Date);
  const steadyNow = () => nativeNow() - behind;
  Date.now = steadyNow;
  window.Date = new Proxy(Date, {
    construct: (native, args, target) => Reflect.construct(native, args.length ? args : [steadyNow()], target),
  });
  Date.prototype.constructor = window.Date;

  // Each caller has a series of its own, so that one new call does not shift all the others.
  const series = new Map();
  let calls = 0;
  Math.random = () => {
    const caller = ++calls > 2000 ? "" : new Error().stack.replace(/\(?\w+:\/\/\S+/g, "");
    let state = series.get(caller) ?? [...caller].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, 7);
    series.set(caller, (state = (state + 0x9e3779b9) | 0));
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) state = Math.imul(state ^ (state >>> 15), factor);
    return ((state ^ (state >>> 16)) >>> 0) / 2 ** 32;
  };
})();
