// What the three apps' servers share: a front end that is bundled once, and the count of writes.
import http from "node:http";
import { build } from "esbuild";

export const faulty = process.env.FAULTY === "1";
export const tally = { writes: [] };
export const appOrigin = `http://127.0.0.1:${process.env.PORT}`;

export function json(response, data, status = 200) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(data));
}

export async function bodyOf(request) {
  return JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
}

export async function otherOrigin() {
  const server = http.createServer();
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  return [server, `http://127.0.0.1:${server.address().port}`];
}

export async function serveFrontEnd(entry, settings = {}) {
  const define = { SETTINGS: JSON.stringify(settings), "process.env.NODE_ENV": '"production"' };
  const built = await build({ entryPoints: [entry], bundle: true, write: false, format: "esm", define });
  const page = `<!doctype html><html lang=en><meta charset=utf-8><title>Harbour</title>
    <link rel=icon href=data:,><style>body{font:16px sans-serif} a,button,input{margin:6px;padding:6px}</style>
    <nav></nav><main></main><script type=module src=/app.js></script>`;
  const server = http.createServer((request, response) => {
    if (request.url === "/tally") return json(response, tally);
    if (request.url !== "/app.js") return response.writeHead(200, { "content-type": "text/html" }).end(page);
    response.writeHead(200, { "content-type": "text/javascript", "cache-control": "max-age=600" });
    response.end(built.outputFiles[0].contents);
  });
  return server.listen(Number(process.env.PORT), "127.0.0.1");
}
