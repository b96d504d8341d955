// Remembers the sockets of a frame while they connect, for the relay to find their origin and to
// tell them which subprotocol the server chose. It runs after Playwright has replaced WebSocket.
(() => {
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

  Object.defineProperty(window, Symbol.for("agent-test.sockets"), {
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
