// What every page script shares: calls to the server, and ways to show their answers.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export const money = (cents) =>
  (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Resolves to the server's answer with its `ok` and `status`; it never rejects. */
export async function api(method, url, body) {
  try {
    const response = await fetch(url, {
      method,
      headers: body ? { "Content-Type": "application/json" } : {},
      body: body && JSON.stringify(body),
    });
    if (response.status === 401) location.assign("/login");
    return { ...(await response.json()), ok: response.ok, status: response.status };
  } catch {
    return { ok: false, status: 0, message: "The server could not be reached. Try again." };
  }
}

let toastTimer;

export function toast(message) {
  const box = $("#toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 4000);
}

export const problem = (message) => element("p", { className: "problem", role: "alert" }, message);

export const factList = (facts) =>
  element(
    "dl",
    { className: "facts" },
    ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );

export async function loadFacts(url, target) {
  target.replaceChildren(element("p", { className: "muted" }, "Loading…"));
  const answer = await api("GET", url);
  if (answer.ok) target.replaceChildren(factList(answer.facts));
  else if (answer.status === 404) target.replaceChildren(element("p", { className: "muted" }, answer.message));
  else target.replaceChildren(problem(answer.message));
}

export function drawChart(target, { type, unit, points }) {
  if (type !== "bar") {
    console.error(`Unsupported chart type "${type}"`);
    return;
  }
  const max = Math.max(1, ...points.map((point) => point.value));
  const bars = points.map(({ label, value }) =>
    element(
      "div",
      { className: "bar" },
      element("span", {}, label),
      element("i", { style: `width: ${(100 * value) / max}%` }),
      element("span", {}, unit === "money" ? money(value) : String(value)),
    ),
  );
  target.replaceChildren(...bars);
}
