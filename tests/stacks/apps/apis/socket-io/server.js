// A Socket.IO app whose pages must emit in order to read.
import { Server } from "socket.io";
import { serveFrontEnd, tally } from "../host.js";

new Server(await serveFrontEnd("socket-io/client.js")).on("connection", (socket) => {
  socket.on("rooms", (answer) => answer(["Bridge", "Galley", "Engine room"]));
  socket.on("crew", () => socket.emit("crew", ["Ada", "Bo", "Cy"]));
  socket.on("topic", (answer) => answer({ ok: false, error: "topics.at is not a function" }));
  socket.on("motto", (answer) => answer({ ok: true, data: "Knots" }));
  socket.on("secrets", (answer) => answer({ ok: false, error: "Forbidden" }));
  for (const event of ["seen", "wave"]) socket.on(event, () => tally.writes.push(event));
});
