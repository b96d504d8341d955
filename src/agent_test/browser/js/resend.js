// Sends a given request, with this page's own tokens.
async ({ method, url, type, body, headers, mask, most, ms }) => {
  const cookies = document.cookie.split("; ").map((each) => each.split(/=(.*)/, 2));
  const fields = [...document.querySelectorAll("input[type=hidden], meta[name]")].map((each) => [each.name, each.value ?? each.content]);
  const tokenIn = (pairs) => pairs.find(([name]) => /[cx]srf(?!.param)|authenticity|^_token$/i.test(name))?.[1];
  const ofCookie = tokenIn(cookies) && decodeURIComponent(tokenIn(cookies));
  const token = tokenIn(fields) ?? ofCookie;
  const isOwn = new URL(url).origin === location.origin;
  if (method !== "GET" && token && isOwn) {
    headers = { "x-csrf-token": token, "x-csrftoken": token, "x-xsrf-token": ofCookie ?? token, ...headers };
  }
  if (/urlencoded|multipart/.test(type)) {
    const form = /multipart/.test(type) ? new FormData() : new URLSearchParams();
    for (const [name, value] of new URLSearchParams(body)) {
      form.append(name, value === mask ? fields.find(([own]) => own === name)?.[1] ?? token ?? "" : value);
    }
    body = form;
  } else if (type) headers = { ...headers, "content-type": type };
  try {
    const credentials = isOwn || !headers.authorization ? "include" : "omit";
    const reply = await fetch(url, { method, headers, body: body || undefined, credentials, signal: AbortSignal.timeout(ms) });
    return [reply.status, reply.redirected, reply.headers.has("last-modified"), (await reply.text()).slice(0, most).toWellFormed()];
  } catch {
    return null;
  }
}
