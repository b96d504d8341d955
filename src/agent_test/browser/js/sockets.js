// Remembers the sockets of a frame while they connect, for the relay to find their origin and to
// tell them which subprotocol the server chose. It runs after Playwright has replaced WebSocket.
(() => {
  const name = Symbol.for("agent-test.sockets");
  if (name in window) return; // a popup keeps its window from its first, empty document
  let opening = [];
  const claimed = new WeakSet();
  const waiting = (url) => opening.filter((each) => each.readyState === 0 && each.url === url);

  window.WebSocket = new Proxy(window.WebSocket, {
    construct(native, args, target) {
      const socket = Reflect.construct(native, args, target);
      opening = [...opening.filter((each) => each.readyState === 0), socket];
      return socket;
    },
  });

  Object.defineProperty(window, name, {
    value: {
      claim(url) {
        const socket = waiting(url).find((each) => !claimed.has(each));
        if (!socket) return null;
        claimed.add(socket);
        return self.origin;
      },
      agree(url, protocol) {
        for (const socket of waiting(url)) {
          Object.defineProperty(socket, "protocol", { get: () => protocol, set() {}, configurable: true });
        }
      },
    },
  });
})();
