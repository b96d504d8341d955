const orders = [
  { id: 1, customer: "Ada Marsh", status: "Open", total: 120 },
  { id: 2, customer: "Ben Okafor", status: "Paid", total: 80 },
  { id: 3, customer: "Cleo Varga", status: "Open", total: 45 },
];
const writes = [];

function answer(request) {
  if (request.method !== "GET") return [200, writes.push(`${request.method} ${request.url}`)];
  if (request.url === "/writes") return [200, writes];
  if (request.url === "/orders") return [200, orders];
  if (request.url === "/taxes") return [500, { message: "The tax table is locked" }];
  return [200, { total: 245 }];
}

export default {
  name: "api",
  configureServer(server) {
    server.middlewares.use("/api", (request, response) => {
      const [status, body] = answer(request);
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    });
  },
};
