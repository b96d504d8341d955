"""The guard that keeps a generated test from writing: the parts that all such tests share."""

import json
from functools import cache
from string import Template

from agent_test.codegen.sources import runtime_code
from agent_test.model.proof import PLAIN_FILE, VARYING
from agent_test.policy.switches import blocking_switches

# A socket's keep-alive message. A test may take longer than its recording, which then has none.
HEARTBEAT = r'[23\n]|p[io]ng|\{"(type|msg)":"p[io]ng"\}|\[null,"\d+","phoenix","heartbeat",\{\}\]'

# It follows a worker's own script, which keeps that script's lines and its "use strict". A socket
# cannot open before the script has run. The request tells the guard, and never leaves the browser.
IN_WORKERS = """
;if (typeof WorkerGlobalScope !== "undefined") {
  delete self.WebSocketStream;
  self.WebSocket.prototype.send = function () {
    const url = encodeURIComponent(this.url);
    fetch(`https://socket-of-a-worker.invalid/?url=${url}`).catch(() => {});
  };
}
"""
_IN_PAGES = """
delete window.WebSocketStream;
if (window.RTCPeerConnection) {
  RTCPeerConnection.prototype.setLocalDescription = () => new Promise(() => {});
}
for (const name of ["Worker", "SharedWorker"].filter((each) => window[each])) {
  window[name] = new Proxy(window[name], {
    construct(native, [url, ...options], target) {
      if (/^(blob|data):/.test(url)) {
        const own = new XMLHttpRequest();
        own.open("GET", url, false);
        own.send();
        const parts = [own.responseText, $in_workers];
        url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
      }
      return Reflect.construct(native, [url, ...options], target);
    },
  });
}
"""
IN_PAGES = Template(_IN_PAGES).substitute(in_workers=json.dumps(IN_WORKERS))


@cache
def python_guard() -> str:
    """The class `Guard` with its constants, and without its imports."""
    constants = [
        f"VARYING = re.compile({VARYING!r})",
        f"PLAIN_FILE = re.compile({PLAIN_FILE!r})",
        f"HEARTBEAT = re.compile({HEARTBEAT!r})",
        f"CLOSING_SWITCHES = {blocking_switches()!r}",
        f'IN_WORKERS = r"""{IN_WORKERS}"""',
        f'IN_PAGES = r"""{IN_PAGES}"""',
    ]
    return "\n".join([*constants, "\n", runtime_code("guard")])
