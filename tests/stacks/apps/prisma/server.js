import "dotenv/config";
import { appendFile } from "node:fs/promises";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { PrismaClient } from "./generated/prisma/client.ts";

const adapter = new PrismaLibSql({ url: process.env.DATABASE_URL });
const prisma = new PrismaClient({ adapter });

const escaped = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const page = (title, body) =>
  `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${body}</main>`;

async function list() {
  const rows = (await prisma.note.findMany()).map((note) => `<tr><td>${escaped(note.title)}`);
  const table = `<table><thead><tr><th>Title<tbody>${rows.join("")}</table>`;
  return page("Notes", `<a href="/notes/new">New note</a>${table}`);
}

const form = page(
  "New note",
  `<form method="post"><label>Title <input name="title" required></label><button>Save</button></form>`,
);

createServer(async (request, response) => {
  if (request.method === "POST") {
    const title = new URLSearchParams(await text(request)).get("title");
    const note = await prisma.note.create({ data: { title } });
    await appendFile("saved.log", `${note.id}\n`); // outlives the copy of the database
    return response.writeHead(303, { location: "/notes" }).end();
  }
  const body = request.url === "/notes/new" ? form : await list();
  response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(body);
}).listen(process.env.PORT, "127.0.0.1");
