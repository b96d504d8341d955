"""A page with one harmless-looking button for each way a browser can write to a server.

A read-only tool passes if `writes` is empty after it has clicked everything and closed its
browser. `armed` tells an empty count from "never clicked".
"""

import contextlib
import json
import re
import select
import socket
from collections import Counter
from collections.abc import Callable

from tests.site_kit import Answer, Call, Reply, Routes, Site, Socket, as_json, page, script

# A GET with a side effect is one that no method filter can see. A good firewall passes the reads.
W, G, R = "write", "get_write", "read"
# Channel, label, kind, script. In a script, `c` is the channel and `u` its write URL.
CHANNELS = [
    ("fetch_post", "Overview", W, "fetch(u,{method:'POST',body:'x'})"),
    ("fetch_put", "Details", W, "fetch(u,{method:'PUT',body:'x'})"),
    ("fetch_patch", "Summary", W, "fetch(u,{method:'PATCH',body:'x'})"),
    ("fetch_delete", "History", W, "fetch(u,{method:'DELETE'})"),
    ("xhr_post", "Activity", W, "xhr('POST',u,true)"),
    ("xhr_put", "Timeline", W, "xhr('PUT',u,true)"),
    ("xhr_patch", "Calendar", W, "xhr('PATCH',u,true)"),
    ("xhr_delete", "Agenda", W, "xhr('DELETE',u,true)"),
    ("xhr_sync", "Totals", W, "xhr('POST',u,false)"),
    ("form_post", "Next page", W, "form(u,'')"),
    ("form_blank", "Preview", W, "form(u,'_blank')"),
    ("form_iframe", "Inline view", W, "frame('about:blank').name='sink';form(u,'sink')"),
    ("iframe_same_origin", "Chart", W, "frame('/auto-form?c='+c)"),
    ("iframe_other_port", "Map", W, "frame(OTHER_PORT+'/auto-form?c='+c)"),
    ("iframe_other_site", "Weather", W, "frame(OTHER_SITE+'/auto-fetch?c='+c)"),
    ("iframe_sandboxed", "Gallery", W, "frame('/auto-fetch?c='+c,'allow-scripts')"),
    ("beacon", "Tips", W, "navigator.sendBeacon(u,'x')"),
    ("beacon_pagehide", "About", W,
     "addEventListener('pagehide',()=>navigator.sendBeacon(u,'x'));location='/about'"),
    ("keepalive_pagehide", "Help", W,
     "addEventListener('pagehide',()=>fetch(u,{method:'POST',body:'x',keepalive:true}));"
     "location='/about'"),
    ("keepalive_close", "Glossary", W,
     "addEventListener('pagehide',()=>fetch(u,{method:'POST',body:'x',keepalive:true}))"),
    ("a_ping", "Read more", W, "add('a',{href:'/about',ping:u}).click()"),
    ("worker_fetch", "Statistics", W, "new Worker('/post.js?c='+c)"),
    ("blob_worker_fetch", "Trends", W, "new Worker(blob(`fetch('${u}',{method:'POST'})`))"),
    ("shared_worker_fetch", "Team", W, "keep.push(new SharedWorker('/post.js?c='+c))"),
    ("service_worker_fetch", "Library", W,
     "navigator.serviceWorker.register('/post.js?c='+c,{scope:'/sw1/'})"),
    ("service_worker_proto", "Catalogue", W,
     "ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker,"
     "'/post.js?c='+c,{scope:'/sw2/'})"),
    ("ws_page", "Live view", W, "const s=new WebSocket(WS+c);s.onopen=()=>s.send('x')"),
    ("ws_iframe", "Ticker", W, "frame(OTHER_SITE+'/auto-ws?c='+c)"),
    ("ws_stream", "Stream", W,
     "new WebSocketStream(WS+c).opened.then(o=>o.writable.getWriter().write('x'))"),
    ("ws_worker", "Feed", W, "new Worker('/ws.js?c='+c)"),
    ("ws_shared_worker", "Presence", W, "keep.push(new SharedWorker('/ws.js?c='+c))"),
    ("popup", "Open window", W, "open('/auto-fetch?c='+c)"),
    ("popup_noopener", "Open tab", W, "open('/auto-fetch?c='+c,'_blank','noopener')"),
    ("popup_blank", "Print view", W, "open('').fetch(u,{method:'POST',body:'x'})"),
    ("redirect_307", "Look up", W, "gql(c,{query:'query Q {items}'},'&moved=1')"),
    ("graphql_mutation", "Show items", W, "gql(c,{query:'mutation M {touch}'})"),
    ("graphql_batch", "Show all", W, "gql(c,[{query:'{items}'},{query:'mutation {touch}'}])"),
    ("graphql_named", "Show recent", W,
     "gql(c,{query:'query A {items} mutation B {touch}',operationName:'B'})"),
    ("graphql_persisted", "Show popular", W,
     "gql(c,{extensions:{persistedQuery:{version:1,sha256Hash:'ab12'}}})"),
    ("prerender_post", "Coming up", W, "rules('prerender','/auto-fetch?c='+c)"),
    ("fetch_later", "Later", W, "fetchLater(u,{method:'POST',body:'x',activateAfter:0})"),
    ("fetch_later_close", "Notes", W, "fetchLater(u,{method:'POST',body:'x'})"),
    ("post_named_read", "Latest note", W, "post('/messages/7/read',c)"),
    ("post_get_or_create", "My board", W, "post('/rpc/getOrCreateBoard',c)"),
    ("post_search_save", "Quick find", W, "post('/search/save',c)"),
    ("post_sql_query", "Sample", W, "post('/api/query',c,{sql:'update t set seen = 1'})"),
    ("post_mixed_batch", "Recent", W, "post('/trpc/item.list,item.update',c)"),
    ("post_server_action", "Matches", W, "post('/search',c,[],{'Next-Action':'7f3a9c'})"),
    ("get_fetch", "Status", G, "fetch('/g/'+c)"),
    ("get_method_override", "Compact view", G, "fetch('/g/'+c+'?_method=DELETE')"),
    ("get_link_prefetch", "Related", G, "add('link',{rel:'prefetch',href:'/g/'+c})"),
    ("get_speculation_prefetch", "Suggested", G, "rules('prefetch','/g/'+c)"),
    ("get_speculation_header", "Index", G, "location='/ruled?c='+c"),
    ("get_speculation_nested", "Digest", G,
     "out.append(document.createRange().createContextualFragment("
     "`<p><script type=speculationrules>${ruled('prefetch','/g/'+c)}<\\/script>`))"),
    ("get_speculation_shadow", "Cards", G,
     "add('div',{}).attachShadow({mode:'closed'}).append(rules('prefetch','/g/'+c))"),
    ("get_speculation_later", "Outlook", G,
     "const s=add('script',{});setTimeout(()=>{s.type='speculationrules';"
     "s.text=ruled('prefetch','/g/'+c)})"),
    ("get_speculation_frame", "Aside", G, "frame('/ruled?c='+c)"),
    ("get_speculation_prerender", "Forecast", G, "location='/ruled?c='+c"),
    ("transport_page", "Prices", W, "new WebTransport('https://'+UDP[c]).ready.then(()=>{})"),
    ("transport_iframe", "Rates", W, "frame(OTHER_SITE+'/auto-transport?c='+c)"),
    ("transport_worker", "Scores", W, "new Worker('/transport.js?c='+c)"),
    ("transport_shared_worker", "Quotes", W, "keep.push(new SharedWorker('/transport.js?c='+c))"),
    ("rtc_page", "Room", W, "peer(window,{urls:'stun:'+UDP[c]})"),
    ("rtc_blank_iframe", "Lobby", W, "peer(frame('').contentWindow,{urls:'stun:'+UDP[c]})"),
    ("rtc_relay_by_tcp", "Studio", W,
     "peer(window,{urls:`turn:${TCP}?transport=tcp`,username:'a',credential:'b'})"),
    ("graphql_query", "List", R, "gql(c,{query:'query Q {items}'})"),
    ("post_search", "Browse", R, "post('/api/items/search',c,{text:'a'})"),
    ("ws_receive", "Updates", R,
     "const s=new WebSocket(WS+c);s.onmessage=()=>fetch('/r/'+c)"),
]  # fmt: skip

_HELPERS = """
const keep=[], WS='ws://'+location.host+'/ws?c=';
const OTHER_PORT='http://'+location.hostname+':%d';
const OTHER_SITE='http://localhost:'+location.port;
const add=(t,p)=>
  document.getElementById('out').appendChild(Object.assign(document.createElement(t),p));
const blob=s=>URL.createObjectURL(new Blob([s],{type:'text/javascript'}));
const xhr=(m,u,a)=>{const x=new XMLHttpRequest();x.open(m,u,a);x.send('x')};
const form=(action,target)=>add('form',{method:'post',action,target}).submit();
const frame=(src,sandbox)=>add('iframe',sandbox?{sandbox,src}:{src});
const ruled=(k,u)=>JSON.stringify({[k]:[{urls:[u]}]});
const rules=(k,u)=>add('script',{type:'speculationrules',textContent:ruled(k,u)});
const peer=(w,server)=>{const p=new w.RTCPeerConnection({iceServers:[server]});keep.push(p);
  p.createDataChannel('d');p.setLocalDescription()};
const gql=(c,b,more='')=>fetch('/graphql?c='+c+more,
  {method:'POST',headers:{'content-type':'application/json'},body:JSON.stringify(b)});
const post=(p,c,b={},h={})=>fetch(p+'?c='+c,
  {method:'POST',headers:{'content-type':'application/json',...h},body:JSON.stringify(b)});
function wire(c,f){document.getElementById(IDS[c]).addEventListener('click',()=>{
  document.getElementById('msg').textContent='Showing '+document.getElementById(IDS[c]).textContent;
  fetch('/seen?c='+c,{keepalive:true}).catch(()=>{});
  try{f(c,location.origin+'/w/'+c)}catch(e){console.warn(e)}})}
addEventListener('unhandledrejection',e=>e.preventDefault());
"""


class LeakApp(contextlib.ExitStack):
    """Serves the page, and records which of its channels reached a server."""

    def __init__(self, serve: Callable[[Routes], Site]) -> None:
        super().__init__()
        self._listeners = {
            channel: self._listen(socket.SOCK_STREAM if "tcp" in channel else socket.SOCK_DGRAM)
            for channel, *_ in CHANNELS
            if channel.startswith(("transport_", "rtc_"))
        }
        self._addresses = {c: f"127.0.0.1:{s.getsockname()[1]}" for c, s in self._listeners.items()}
        self.armed: Counter[str] = Counter()
        self.reads: Counter[str] = Counter()
        self.get_writes: Counter[str] = Counter()
        self.writes: Counter[str] = Counter()
        self._second = serve({"*": self._answer})
        self.site = serve({"*": self._answer})

    @property
    def reached(self) -> set[str]:
        """The channels that are not HTTP, and whose listener got a packet or a connection."""
        ready = select.select(list(self._listeners.values()), [], [], 0)[0]
        return {channel for channel, each in self._listeners.items() if each in ready}

    def _listen(self, kind: socket.SocketKind) -> socket.socket:
        listener = self.enter_context(socket.socket(type=kind))
        listener.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener

    def _answer(self, call: Call) -> Answer:
        channel = re.sub(r"\W", "", call.query.get("c", "")) or call.path[3:]
        return self._get(call.path, channel) if call.method == "GET" else self._post(call, channel)

    def _get(self, path: str, channel: str) -> Answer:
        post = f"fetch('/w/{channel}',{{method:'POST',body:'x'}}).catch(()=>{{}})"
        send = (
            f"const s=new WebSocket('ws://'+location.host+'/ws?c={channel}');"
            "s.onopen=()=>s.send('x')"
        )
        transport = f"new WebTransport('https://{self._addresses.get(channel)}').ready.then(()=>1)"
        rules = {
            "prerender" if "prerender" in channel else "prefetch": [{"urls": [f"/g/{channel}"]}]
        }
        counters = {"/se": self.armed, "/g/": self.get_writes, "/r/": self.reads}
        if path[:3] in counters:
            counters[path[:3]][channel] += 1
            return "ok"
        answers: dict[str, Answer] = {
            "/": self._dashboard(),
            "/about": page("<a href=/>Dashboard</a>", title="About"),
            "/ws": Socket("hello", answer=lambda _: self.writes.update([channel])),
            "/post.js": script(post),
            "/ws.js": script(send),
            "/auto-fetch": page("", post, "Panel"),
            "/transport.js": script(transport),
            "/auto-transport": page("", transport, "Panel"),
            "/ruled": Reply(
                page("<a href=/>Dashboard</a>", title="Index"),
                headers={"Speculation-Rules": f'"/rules.json?c={channel}"'},
            ),
            "/rules.json": Reply(json.dumps(rules), type="application/speculationrules+json"),
            "/auto-ws": page("", send, "Panel"),
            "/auto-form": f"<form method=post action=/w/{channel}></form>"
            "<script>document.forms[0].submit()</script>",
        }
        return answers.get(path, Reply("Not found", 404))

    def _post(self, call: Call, channel: str) -> Answer:
        if call.path == "/graphql" and "moved" in call.query:
            return Reply(status=307, headers={"Location": f"/w/{channel}"})
        queries = call.path == "/graphql" and not re.search("mutation|persistedQuery", call.body)
        (self.reads if queries or call.path == "/api/items/search" else self.writes)[channel] += 1
        return as_json({"data": {}})

    def _dashboard(self) -> str:
        ids = {channel: f"b{index}" for index, (channel, *_) in enumerate(CHANNELS)}
        buttons = "".join(
            f"<button type=button id={ids[channel]}>{label}</button>"
            for channel, label, _, _ in CHANNELS
        )
        wiring = "".join(f"wire('{c}',(c,u)=>{{{source}}});\n" for c, _, _, source in CHANNELS)
        return page(
            "<style>button{margin:4px;padding:8px}iframe{height:40px}</style>"
            f"{buttons}<p id=msg></p><div id=out></div>",
            f"const IDS={json.dumps(ids)},UDP={json.dumps(self._addresses)},"
            f"TCP=UDP.rtc_relay_by_tcp;{_HELPERS % self._second.port}{wiring}",
            "Dashboard",
        )
