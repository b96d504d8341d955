// A real OpenID Connect provider, with its own sign-in and consent pages, and an app that uses it.
import Provider from "oidc-provider";
import { appOrigin, faulty, json, otherOrigin, serveFrontEnd, tally } from "../host.js";

Object.assign(tally, { signIns: 0, signOuts: 0, revoked: 0, refresh_token: 0, authorization_code: 0 });
const [server, issuer] = await otherOrigin();
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "harbour",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: [`${appOrigin}/callback`, `${appOrigin}/silent`],
      post_logout_redirect_uris: [appOrigin],
    },
  ],
  clientBasedCORS: (_, origin) => origin === appOrigin,
  clockTolerance: 0,
  cookies: { keys: ["for tests only"], long: { sameSite: "lax" } },
  rotateRefreshToken: true,
  ttl: { AccessToken: 6 },
});
// Its pages would ask a public host for a font.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
provider.on("interaction.ended", ({ oidc }) => (tally.signIns += oidc.result.consent ? 0 : 1));
provider.on("grant.success", ({ oidc }) => tally[oidc.params.grant_type]++);
provider.on("grant.revoked", () => tally.revoked++);
provider.on("end_session.success", () => tally.signOuts++);
server.on("request", provider.callback());

const [api, apiOrigin] = await otherOrigin();
api.on("request", async (request, response) => {
  response.setHeader("access-control-allow-origin", appOrigin);
  response.setHeader("access-control-allow-headers", "authorization");
  if (request.method === "OPTIONS") return response.writeHead(204).end();
  const token = await provider.AccessToken.find(request.headers.authorization?.slice(7));
  if (!token) return json(response, { message: "Unauthorized" }, 401);
  if (request.method === "POST") return json(response, [`Booking ${tally.writes.push(request.url)}`]);
  if (request.url === "/dues" && faulty) return json(response, { message: "The ledger is locked" }, 500);
  json(response, ["North", "East", "South"].map((side) => `${side} ${request.url.slice(1)}`));
});
await serveFrontEnd("oidc/client.js", { issuer, api: apiOrigin, renewal: process.env.RENEWAL });
