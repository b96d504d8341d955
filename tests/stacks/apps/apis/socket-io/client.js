import { io } from "socket.io-client";
import { asking, h, list, menu, show } from "../view.js";

const socket = io();
const about = h("p", {}, "Everyone aboard may talk in these rooms, by day and by night. ".repeat(4));
menu({ "/": "Rooms", "/crew": "Crew" });
show("Loading…");
// This write shares its poll with the read that follows.
socket.emit("seen");

if (location.pathname === "/crew") {
  socket.on("crew", (names) => show("Crew", list(names), about)).emit("crew");
} else {
  const rooms = await socket.emitWithAck("rooms");
  show(
    "Rooms",
    list(rooms),
    about,
    asking("Motto", async () => (await socket.emitWithAck("motto")).data),
    asking("Topic", async () => (await socket.emitWithAck("topic")).data ?? "Anything goes."),
    asking("Secrets", async () => (await socket.emitWithAck("secrets")).data ?? "For officers only."),
    asking("Wave", async () => (socket.emit("wave"), "You waved.")),
  );
}
