// Keeps a flood of console lines or uncaught errors in the page. Each one that leaves it is copied
// through the driver, which 100,000 of them would keep busy for minutes. Workers run this too.

const MAX_LOGGED = 200; // of one kind, in one step or one burst
const BURST_MS = 3000;

const logged = new Map();
const logClock = performance.now.bind(performance);
let burstBegan = 0;

function isFlooding(kind) {
  if (logClock() - burstBegan > BURST_MS) {
    logged.clear();
    burstBegan = logClock();
  }
  logged.set(kind, (logged.get(kind) ?? 0) + 1);
  return logged.get(kind) > MAX_LOGGED;
}

const dropLine = () => {};
// Assertions that hold log nothing, so any number of them must not hide one that fails.
const passFailure = (native, _, args) => void (args[0] || isFlooding("failure") || native(...args));
for (const name of Object.keys(console)) {
  if (typeof console[name] !== "function" || ["context", "createTask"].includes(name)) continue;
  console[name] = new Proxy(console[name], {
    // With no trap the call goes straight through, so the line keeps the place that logged it.
    get apply() {
      if (!isFlooding(name)) return undefined;
      return name === "assert" ? passFailure : dropLine;
    },
  });
}

for (const type of ["error", "unhandledrejection"]) {
  addEventListener(type, (event) => void (isFlooding(`on${type}`) && event.preventDefault()));
}
