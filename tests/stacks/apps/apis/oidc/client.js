// Renews by "refresh-token", in a hidden "iframe", or keeps its tokens in "memory" and so passes
// through the provider at each load.
import { InMemoryWebStorage, UserManager, WebStorageStateStore } from "oidc-client-ts";
import { asking, h, list, menu, show } from "../view.js";

const users = new UserManager({
  authority: SETTINGS.issuer,
  client_id: "harbour",
  redirect_uri: `${location.origin}/callback`,
  silent_redirect_uri: `${location.origin}/silent`,
  post_logout_redirect_uri: location.origin,
  accessTokenExpiringNotificationTimeInSeconds: 2,
  ...(SETTINGS.renewal === "refresh-token" && { scope: "openid offline_access", prompt: "consent" }),
  ...(SETTINGS.renewal === "memory" && {
    userStore: new WebStorageStateStore({ store: new InMemoryWebStorage() }),
  }),
});

// The library's own timer and a request must not both spend the one refresh token.
const signinSilent = users.signinSilent.bind(users);
let renewing = null;
users.signinSilent = () => (renewing ??= signinSilent().finally(() => (renewing = null)));

// Each load of a page renews too, so that even a quick run renews in all its tabs.
let renewed = SETTINGS.renewal === "memory";
async function api(path, method = "GET") {
  let user = await users.getUser();
  if (!renewed || user.expires_in < 3) user = await users.signinSilent();
  renewed = true;
  const reply = await fetch(SETTINGS.api + path, { method, headers: { authorization: `Bearer ${user.access_token}` } });
  return reply.ok ? list(await reply.json()) : "Ask at the office.";
}

async function start() {
  if (location.pathname === "/silent") return users.signinSilentCallback();
  if (location.pathname === "/callback") {
    history.replaceState(null, "", (await users.signinRedirectCallback()).state);
  }
  if (!(await users.getUser())) return users.signinRedirect({ state: location.pathname });
  const pages = { "/": "Quays", "/cranes": "Cranes", "/sheds": "Sheds" };
  const title = pages[location.pathname];
  menu(pages, h("button", { onclick: () => users.signoutRedirect() }, "Sign out"));
  show(title, await api(`/${title.toLowerCase()}`), [
    asking("Opening hours", () => api("/hours")),
    title === "Cranes" ? asking("Dues", () => api("/dues")) : asking("Book", () => api("/bookings", "POST")),
  ]);
}
await start();
