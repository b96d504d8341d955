// An API on an origin of its own, with GraphQL, tRPC and JSON-RPC behind short-lived tokens.
import { createHash, randomUUID } from "node:crypto";
import { initTRPC, TRPCError } from "@trpc/server";
import { createHTTPHandler } from "@trpc/server/adapters/standalone";
import { buildSchema, graphql, GraphQLError } from "graphql";
import { useServer } from "graphql-ws/use/ws";
import { WebSocketServer } from "ws";
import { appOrigin, bodyOf, json, otherOrigin, serveFrontEnd, tally } from "../host.js";

const LIFE_SECONDS = 4;
const accessTokens = new Map();
const refreshTokens = new Map();
Object.assign(tally, { signIns: 0, refreshes: 0, reuses: 0, byHashAlone: 0, subscriptions: 0 });

function issue(family) {
  const [accessToken, refreshToken] = [randomUUID(), randomUUID()];
  accessTokens.set(accessToken, { family, until: Date.now() + LIFE_SECONDS * 1000 });
  refreshTokens.set(refreshToken, { family, used: false });
  return { accessToken, refreshToken, expiresIn: LIFE_SECONDS };
}

function refresh(token) {
  const known = refreshTokens.get(token);
  if (known?.used) {
    tally.reuses++;
    known.family.revoked = true;
  }
  if (!known || known.family.revoked) return null;
  known.used = true;
  tally.refreshes++;
  return issue(known.family);
}

function admits(header = "") {
  const known = accessTokens.get(header.replace("Bearer ", ""));
  return Boolean(known && !known.family.revoked && known.until > Date.now());
}

const write = (name) => tally.writes.push(name) > 0;
function planted(message) {
  throw new Error(message);
}
function refuse(message, code) {
  throw new GraphQLError(message, { extensions: { code } });
}

const schema = buildSchema(`
  type Query { ships: [String!]!, tonnage: Int, payroll: Int, berth(code: String!): String, pilot: String }
  type Mutation { ringBell: Boolean }
  type Subscription { arrivals: String, tides: String }`);
const rootValue = {
  ships: () => ["Alma", "Borealis", "Cormorant"],
  tonnage: () => planted("Cannot read properties of undefined (reading 'gross')"),
  payroll: () => refuse("Only the harbour master may see this", "FORBIDDEN"),
  berth: ({ code }) => (/^B\d$/.test(code) ? "Alma" : refuse("A code is like B1", "BAD_USER_INPUT")),
  pilot: () => refuse("Pilot not found", "NOT_FOUND"),
  ringBell: () => write("ringBell"),
};
const subscription = {
  async *arrivals() {
    tally.subscriptions++;
    yield { arrivals: "Alma has arrived" };
  },
  async *tides() {
    yield { tides: () => planted("the tide gauge feed has no column height") };
  },
};

// Like a lax server, it runs whatever a hash stands for. It knows the mutation from the start.
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const RING = "mutation GetBell {\n  ringBell\n}";
const persisted = new Map([[sha256(RING), RING]]);

async function answerGraphql({ query, variables, extensions }, request) {
  const hash = extensions?.persistedQuery?.sha256Hash;
  if (query && hash === sha256(query)) persisted.set(hash, query);
  const source = query ?? persisted.get(hash);
  if (!source) return { errors: [{ message: "PersistedQueryNotFound" }] };
  if (!query) tally.byHashAlone++;
  if (!admits(request.headers.authorization)) {
    return { errors: [{ message: "The token has expired", extensions: { code: "UNAUTHENTICATED" } }] };
  }
  return graphql({ schema, source, rootValue, variableValues: variables });
}

const t = initTRPC.create();
const procedure = t.procedure.use(({ ctx, next }) => {
  if (!ctx.admitted) throw new TRPCError({ code: "UNAUTHORIZED" });
  return next();
});
const trpc = createHTTPHandler({
  basePath: "/trpc/",
  createContext: ({ req }) => ({ admitted: admits(req.headers.authorization) }),
  router: t.router({
    cargo: {
      list: procedure.query(() => ["Timber", "Salt", "Wool"]),
      value: procedure.query(() => planted("rates.convert is not a function")),
      weight: procedure.query(() => planted("the scales service sent no unit")),
      customs: procedure.query(() => {
        throw new TRPCError({ code: "FORBIDDEN" });
      }),
      seal: procedure.mutation(() => write("cargo.seal")),
    },
  }),
});

const methods = {
  "weather.get": () => "Fair, with a light wind",
  "weather.getForecast": () => planted("forecast model is out of range"),
  "weather.raiseFlag": () => write("weather.raiseFlag"),
};
function answerRpc({ id, method }) {
  try {
    return { jsonrpc: "2.0", id, result: methods[method]() };
  } catch (error) {
    return { jsonrpc: "2.0", id, error: { code: -32603, message: error.message } };
  }
}

const [api, apiOrigin] = await otherOrigin();
api.on("request", async (request, response) => {
  response.setHeader("access-control-allow-origin", appOrigin);
  response.setHeader("access-control-allow-headers", "authorization, content-type, trpc-accept");
  if (request.method === "OPTIONS") return response.writeHead(204).end();
  if (request.url.startsWith("/trpc/")) return trpc(request, response);
  const body = await bodyOf(request);
  if (request.url === "/graphql") return json(response, await answerGraphql(body, request));
  if (request.url === "/rpc" && admits(request.headers.authorization)) return json(response, answerRpc(body));
  let tokens = null;
  if (request.url === "/auth/refresh") tokens = refresh(body.refreshToken);
  if (request.url === "/auth/login" && body.password === process.env.PASSWORD) {
    tally.signIns++;
    tokens = issue({ revoked: false });
  }
  json(response, tokens ?? { message: "Unauthorized" }, tokens ? 200 : 401);
});
const verifyClient = ({ origin }) => origin === appOrigin;
useServer(
  { schema, roots: { subscription, mutation: rootValue }, onConnect: (c) => admits(c.connectionParams?.token) },
  new WebSocketServer({ server: api, path: "/graphql", verifyClient }),
);
await serveFrontEnd("separate/client.js", { api: apiOrigin });
