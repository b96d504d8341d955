// WebTransport and WebRTC make connections that no firewall can read. Here they fail as if the
// network were closed, so that a page falls back as it would for a user.
(() => {
  const mark = Symbol.for("agent-test.channels");
  if (mark in window) return; // a popup keeps its window from its first, empty document
  Object.defineProperty(window, mark, { value: true });
  const say = console.debug; // every frame has a console, and no CSP closes it
  const refused = (channel, url) => say(`agent-test refused ${channel} to ${url}`);

  function replace(native, change) {
    const construct = (_, args, target) => Reflect.construct(native, change(args), target);
    return (native.prototype.constructor = new Proxy(native, { construct }));
  }

  if (window.WebTransport) {
    window.WebTransport = replace(WebTransport, ([url]) => {
      refused("WebTransport", url);
      return ["https://refused.invalid:1/"]; // the browser refuses the port before any look-up
    });
  }

  if (window.RTCPeerConnection) {
    // A peer that may use only relays, and knows of none, has no address to send from.
    const cutOff = ([settings]) => [{ ...settings, iceServers: [], iceTransportPolicy: "relay" }];
    const peer = RTCPeerConnection.prototype;
    const before = (name, change) => {
      const apply = (native, self, args) => Reflect.apply(native, self, change(args));
      peer[name] = new Proxy(peer[name], { apply });
    };
    before("setConfiguration", cutOff);
    before("setLocalDescription", (args) => {
      refused("WebRTC", location.href);
      return args;
    });
    window.RTCPeerConnection = window.webkitRTCPeerConnection = replace(RTCPeerConnection, cutOff);
  }
})();
