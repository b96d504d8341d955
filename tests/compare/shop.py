"""A small shop whose every page holds noise. Its words name the slips of a new version."""

import itertools
import secrets
import time
import uuid

from tests.site_kit import Reply, as_json

ORDERS = [("Anchor", 40, "open"), ("Buoy", 15, "paid"), ("Cleat", 7, "open"), ("Davit", 90, "paid")]
PEOPLE = ["Ada Byron", "Bo Lindqvist", "Cy Twombly"]

_LIST = """
const show = async (state) => {
  const { orders } = await (await fetch("/api/orders?state=" + state)).json();
  rows.innerHTML = orders.map((o) => `<tr><td>${o.name}<td>${o.price}<td>${o.state}`).join("");
};
let waiting;
search.oninput = () => {
  const began = Date.now();
  clearInterval(waiting);
  waiting = setInterval(() => {
    if (Date.now() - began < 60) return;
    clearInterval(waiting);
    hint.textContent = HINT;
  }, 20);
};
show("");
"""


def shop(*slips, orders=ORDERS, people=PEOPLE):
    started, visits = f"{secrets.token_hex(6)}a1", itertools.count(1)

    def frame(title, body, script=""):
        links = {"/": "Home", "/orders": "Orders", "/people": "People", "/help": "Help"}
        if "no help" in slips:
            del links["/help"]
        if "news" in slips:
            links["/news"] = "News"
        menu = " ".join(f"<a href={path}>{name}</a>" for path, name in links.items())
        legal = "<p>Prices include tax</p>" * ("footer" in slips)
        return (
            f"<!doctype html><html lang=en><title>{title}</title><link rel=icon href=data:,>"
            f"<style>h1 {{color: {'teal' if 'colour' in slips else 'navy'}}}</style>"
            f"<nav>{menu}</nav><main><h1>{title}</h1>{body}</main><footer><p>Server {started}"
            f"<p>Request {uuid.uuid4()} at {time.strftime('%H:%M:%S')}<p class=visits>Visit "
            f"{next(visits)}<p id=luck></p><p id=clock></p>{legal}</footer><script>"
            "luck.textContent = 'Lucky number ' + Math.floor(Math.random() * 1e6);"
            f"clock.textContent = new Date().toString();{script}</script>"
        )

    def home(_):
        total = sum(price for _, price, _ in orders[: -1 if "total" in slips else None])
        body = f"<p class=total>Total due: ${total}</p><button onclick=lost()>Audit</button>"
        body += f"<p id=said></p><img alt=Logo src=/logo-{started[::-1].upper()}.svg>"
        for name in ("Print", "Share"):
            act = "missing()" if name.lower() in slips else f"said.textContent='{name} it'"
            body += f'<button onclick="{act}">{name}</button>'
        return frame("Home", body)

    def order_list(_):
        body = "<input id=search type=search aria-label=Search><p id=hint></p>"
        body += "<button onclick=\"show('open')\">Only open</button>"
        body += "<button onclick=\"hint.textContent='Soon'\">Forecast</button>" * (
            "no forecast" not in slips
        )
        body += "<table><thead><tr><th>Name<th>Price<th>State<tbody id=rows></table>"
        hint = "'Nothing found'" if "hint" in slips else "'No match'"
        return frame("Orders", body, _LIST.replace("HINT", hint))

    def api(call):
        state = "" if "filter" in slips else call.query.get("state", "")
        more = {} if "shape" in slips else {"currency": "USD"}
        found = [{"name": n, "price": p, "state": s} for n, p, s in orders if state in ("", s)]
        return as_json({"orders": found, "at": time.time(), **more})

    def people_list(_):
        names = people[::-1] if "order" in slips else people
        rows = "".join(f"<tr><td>{each}<td>{each.split()[0]}@example.com" for each in names)
        return frame("People", f"<table><thead><tr><th>Name<th>Mail<tbody>{rows}</table>")

    routes = {"/": home, "/orders": order_list, "/api/orders": api, "/people": people_list}
    logo = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><circle r='7'/></svg>"
    routes["/logo-*"] = Reply(logo, type="image/svg+xml")
    routes["/*"] = lambda _: Reply(frame("Not found", "<p>There is no such page."), 404)
    if "no help" not in slips:
        routes["/help"] = lambda _: frame("Help", "<p>Ask at the desk.")
    if "news" in slips:
        routes["/news"] = lambda _: frame("News", "<p>We have moved.")
    return routes
