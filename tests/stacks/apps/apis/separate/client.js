import { createTRPCClient, httpBatchLink, httpBatchStreamLink } from "@trpc/client";
import { Client, fetchExchange } from "@urql/core";
import { persistedExchange } from "@urql/exchange-persisted";
import { createClient } from "graphql-ws";
import { asking, h, list, menu, show } from "../view.js";

const post = (body) => ({
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify(body),
});
const tokens = () => JSON.parse(localStorage.tokens ?? "null");

let renewing = null;
function renew() {
  const { refreshToken } = tokens();
  renewing ??= fetch(`${SETTINGS.api}/auth/refresh`, post({ refreshToken })).then(async (reply) => {
    if (reply.ok) localStorage.tokens = await reply.text();
    else signOut();
    renewing = null;
  });
  return renewing;
}

function signOut() {
  localStorage.clear();
  location.assign("/login");
}

// GraphQL tells of an expired token inside a 200 reply.
async function withToken(url, options = {}, tries = 3) {
  const headers = new Headers(options.headers);
  headers.set("authorization", `Bearer ${tokens().accessToken}`);
  const reply = await fetch(url, { ...options, headers });
  const expired = reply.status === 401 || /UNAUTHENTICATED|UNAUTHORIZED/.test(await reply.clone().text());
  if (!expired || tries === 1) return reply;
  await renew();
  return withToken(url, options, tries - 1);
}

const persisted = persistedExchange({ enableForMutation: true, preferGetForPersistedQueries: false });
const urql = new Client({
  url: `${SETTINGS.api}/graphql`,
  exchanges: [persisted, fetchExchange],
  preferGetMethod: false,
  fetch: withToken,
});
const query = (text, variables) => urql.query(text, variables).toPromise();
const sockets = createClient({
  url: `${SETTINGS.api.replace("http", "ws")}/graphql`,
  connectionParams: async () => (await renew(), { token: tokens().accessToken }),
});
const link = { url: `${SETTINGS.api}/trpc`, fetch: withToken };
const trpc = createTRPCClient({ links: [httpBatchLink(link)] });
const streamed = createTRPCClient({ links: [httpBatchStreamLink(link)] });

async function rpc(method) {
  const reply = await withToken(`${SETTINGS.api}/rpc`, post({ jsonrpc: "2.0", id: 1, method }));
  return String((await reply.json()).result ?? "Ask again later.");
}

async function firstOf(subscription) {
  for await (const result of sockets.iterate({ query: subscription })) return result;
}

const pages = {
  async "/"() {
    const { data } = await query("query Ships { ships }");
    const code = h("input", { ariaLabel: "Berth code" });
    const berth = h("p", {});
    async function onsubmit(event) {
      event.preventDefault();
      const found = await query("query Berth($code: String!) { berth(code: $code) }", { code: code.value });
      berth.textContent = found.data?.berth ?? found.error.graphQLErrors[0].message;
    }
    code.required = true;
    show(
      "Ships",
      list(data.ships),
      asking("Tonnage", async () => `${(await query("query Tonnage { tonnage }")).data.tonnage ?? "Many"} tons`),
      asking("Payroll", async () => {
        console.error((await query("query Payroll { payroll }")).error.message);
        return "This is for the harbour master.";
      }),
      asking("Pilot", async () => (await query("query Pilot { pilot }")).data.pilot ?? "No pilot is on duty."),
      asking("Ring the bell", async () => {
        const { data } = await urql.mutation("mutation GetBell { ringBell }").toPromise();
        return data ? "It rang." : "It did not ring.";
      }),
      h("form", { onsubmit }, code, h("button", {}, "Find berth"), berth),
    );
  },
  async "/cargo"() {
    const calls = [trpc.cargo.list.query(), trpc.cargo.value.query(), trpc.cargo.customs.query()];
    const [goods, value] = await Promise.allSettled(calls);
    show(
      "Cargo",
      list(goods.value),
      h("p", {}, `Worth: ${value.value ?? "to be told"}`),
      asking("Weight", () => streamed.cargo.weight.query()),
      asking("Seal the hold", () => trpc.cargo.seal.mutate().then(() => "Sealed.")),
    );
  },
  async "/weather"() {
    show(
      "Weather",
      h("p", {}, await rpc("weather.get")),
      asking("Forecast", () => rpc("weather.getForecast")),
      asking("Raise the flag", () => rpc("weather.raiseFlag")),
      asking("Arrivals", async () => (await firstOf("subscription Arrivals { arrivals }")).data.arrivals),
      asking("Tides", async () => {
        const { data, errors } = await firstOf("subscription Tides { tides }");
        if (errors) console.error("[GraphQL error]", { count: errors.length });
        return data.tides ?? "Look at the water.";
      }),
    );
  },
};

function signInForm() {
  const user = h("input", { ariaLabel: "User name" });
  const password = h("input", { ariaLabel: "Password", type: "password" });
  async function onsubmit(event) {
    event.preventDefault();
    const reply = await fetch(`${SETTINGS.api}/auth/login`, post({ user: user.value, password: password.value }));
    if (!reply.ok) return;
    localStorage.tokens = await reply.text();
    location.assign("/");
  }
  show("Sign in", h("form", { onsubmit }, user, password, h("button", {}, "Sign in")));
}

if (location.pathname === "/login") signInForm();
else if (!tokens()) location.replace("/login");
else {
  menu({ "/": "Ships", "/cargo": "Cargo", "/weather": "Weather" }, h("button", { onclick: signOut }, "Sign out"));
  await pages[location.pathname]();
}
