"""A small shop that can be written to, in two styles of markup, with faults to switch on."""

import html
import itertools

from tests.site_kit import as_json, page, redirect

FORMS = """
<a href=/parts/new>New part</a>
<table><thead><tr><th>Name<th>Maker<th>State<th></tr></thead><tbody>{rows}</tbody></table>
"""
ROW = """<tr><td><a href=/parts/{id}>{name}</a><td>{maker}<td>{state}<td>
<form method=post action=/parts/{id}/approve><button>Approve</button></form>
<form method=post action=/parts/{id}/reject><button>Reject</button></form>
<form method=post action=/parts/{id}/delete
 onsubmit="return confirm('Sure?')"><button>Delete</button></form>"""
FIELDS = """<label>Name * <input name=name value="{name}"></label>
<label>Maker <input name=maker value="{maker}"></label>"""
ACCOUNT = """
<form method=post action=/account/save><label>New password <input type=password name=p></label>
<button>Save</button></form>
<form method=post action=/account/x><button>Delete account</button></form>
<form method=post action=/bills/7><button>Pay now</button></form>
<form method=post action=/bills/7/pay><button>Settle</button></form>
"""
SCRIPTED = """<button id=add>Add part</button><p role=status id=said></p>
<div class=part-list id=list></div>
<dialog id=box aria-label=Part></dialog>"""
SCRIPT = """
const post = async (path, data) => {
  const body = new URLSearchParams(data);
  const reply = await fetch(path, {method: 'POST', body, redirect: 'manual'});
  said.textContent = reply.status === 422 ? 'The name is required.' : 'Saved';
  if (reply.status !== 422) box.close();
  await draw();
};
const ask = (markup, path) => {
  box.innerHTML = markup + '<button id=no>Cancel</button>';
  no.onclick = () => box.close();
  go.onclick = () => post(path, [...box.querySelectorAll('input')].map((f) => [f.name, f.value]));
  box.showModal();
};
const form = (part, path) =>
  ask(FIELDS.replace('{name}', part.name).replace('{maker}', part.maker) +
  '<button id=go>Save</button>', path);
add.onclick = () => form({name: '', maker: ''}, '/parts/new');
async function draw() {
  list.replaceChildren(...(await (await fetch('/data')).json()).map((part) => {
    const card = document.createElement('div');
    card.className = 'part-card';
    card.innerHTML = `<h3>${part.name}</h3><div>${part.maker}</div><div>${part.state}</div>
      <div><button>Edit</button><button>Approve</button><button>Reject</button>
      <button>Remove</button></div>`;
    const [edit, approve, reject, remove] = card.querySelectorAll('button');
    edit.onclick = () => form(part, `/parts/${part.id}`);
    approve.onclick = () => post(`/parts/${part.id}/approve`, {});
    reject.onclick = () => post(`/parts/${part.id}/reject`, {});
    remove.onclick = () => ask('<p>Remove this part?<button id=go>Yes, remove</button>',
      `/parts/${part.id}/delete`);
    return card;
  }));
}
draw();
"""


class Chandlery:
    """Serves a list of parts. `faults` names the bugs that it has."""

    def __init__(self, serve, *faults, scripted=False):
        self.faults = set(faults)
        # No fault is on that page, so only the correct shop has a sweep go there.
        self._to_account = "" if faults else "<a href=/account>Account</a>"
        self._ids = itertools.count(1)
        self.parts = []
        for name in ("Anchor", "Bollard", "Cleat", "Davit"):
            self._add({"name": name, "maker": f"{name} Works"})
        self.at_first = [dict(each) for each in self.parts]
        pages = {
            "/": lambda _: redirect("/parts"),
            "/parts": self._table,
            "/parts/new": self._form({"name": "", "maker": ""}),
            "/parts/*": lambda call: self._form(self._part(call)),
            "/account": page(ACCOUNT),
        }
        if scripted:
            home = page(SCRIPTED, f"const FIELDS = `{FIELDS}`;{SCRIPT}")
            pages = {"/": home, "/data": lambda _: as_json(self.parts)}
        writes = {"POST /parts/new": self._create, "POST /parts/*": self._change}
        self.site = serve(pages | writes)

    def _table(self, _):
        rows = "".join(ROW.format(**each) for each in self.parts)
        return page(FORMS.format(rows=rows) + self._to_account)

    def _form(self, part):
        fields = FIELDS.format(**{key: html.escape(str(value)) for key, value in part.items()})
        return page(f"<form method=post>{fields}<button>Save</button></form>")

    def _add(self, data):
        self.parts.append({"id": next(self._ids), "name": "", "maker": "", "state": "Open"} | data)

    def _part(self, call):
        return next(each for each in self.parts if str(each["id"]) == call.path.split("/")[2])

    def _create(self, call):
        if not call.data.get("name") and "empty" not in self.faults:
            return as_json({"error": "The name is required."}, 422)
        for _ in range(0 if "lost" in self.faults else 2 if "twice" in self.faults else 1):
            self._add(call.data)
        return redirect("/parts")

    def _change(self, call):
        part, act = self._part(call), call.path.split("/")[-1]
        neighbour = self.parts[self.parts.index(part) - 1]
        if act == "delete":
            self.parts.remove(neighbour if "neighbour" in self.faults else part)
        elif act == "approve":
            part["state"] = "Rejected" if "label" in self.faults else "Approved"
        elif act == "reject":
            if "crash" in self.faults:
                return as_json({}, 500)
            for each in self.parts if "all" in self.faults else [part]:
                each["state"] = "Rejected"
        else:
            part |= {
                k: v for k, v in call.data.items() if k != "maker" or "field" not in self.faults
            }
        return redirect("/parts")
