"""Check that each fault shows when it is on and only then, and that sound mode holds up."""

import contextlib
import csv
import http.client
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, urlencode

from shapes import problem

HERE = Path(__file__).parent


@contextlib.contextmanager
def running(*flags):
    command = [sys.executable, "-B", str(HERE / "server.py"), "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            port = int(child.stdout.readline().rsplit(":", 1)[1])
            link = http.client.HTTPConnection("127.0.0.1", port, timeout=10)

            def ask(path, method="GET", body=None):
                link.request(
                    method,
                    path,
                    None if body is None else json.dumps(body),
                    {"Authorization": "Bearer demo-token-1234", "Content-Type": "application/json"},
                )
                reply = link.getresponse()
                raw = reply.read().decode()
                data = json.loads(raw) if "json" in reply.getheader("Content-Type", "") else raw
                return SimpleNamespace(status=reply.status, data=data, headers=reply.headers)

            yield ask
        finally:
            child.terminate()


def unsorted(values):
    return values != sorted(values)


SIGNS = {
    "F01": lambda a, b: b.data["berth"] in [x["code"] for x in a.data["berths"]],
    "F02": lambda a, b: a.data["revenue_cents"] != sum(x["amount"] for x in b.data["data"]),
    "F03": lambda a: "marina=skarvik" not in a.data["next"],
    "F04": lambda a, b: a.data != b.data,
    "F05": lambda a: a.status != 404,
    "F06": lambda a: any(x["active"] for x in a.data),
    "F07": lambda a, b: a.status == b.status == 500,
    "F08": lambda a: int(a.headers["X-Total-Count"]) != len(a.data),
    "F09": lambda a, b, c: len(a.data["vessels"]) != b.data["totalElements"] and c.status == 404,
    "F10": lambda a: unsorted([x["lengthM"] for x in a.data["content"]]),
    "F11": lambda a: any(isinstance(x["yearBuilt"], str) for x in a.data["content"]),
    "F12": lambda a: a.status != 200,
    "F13": lambda a: a.status != 400,
    "F14": lambda a, b: any(x not in a.data["data"] for x in b.data["data"]),
    "F15": lambda a: "portal_password_hash" in a.data["customer"],
    "F16": lambda a, b: b.data["number"] not in [x["number"] for x in a.data["items"]],
    "F17": lambda a, b: bool(b.data["items"]) and a.data["meta"]["total_pages"] < 6,
    "F18": lambda a, b: a.data["total"] != b.data["items"][4]["total"],
    "F19": lambda a: any(len(row) != 5 for row in csv.reader(a.data.splitlines())),
    "F20": lambda *pages: len({x["Id"] for p in pages for x in p.data["Result"]}) != 58,
}
ODD = [
    "",
    "0",
    "1",
    "-1",
    "9" * 30,
    "1e999",
    "nan",
    "true",
    "(",
    "å\x00",
    "a" * 300,
    "2025-02-30",
    "0001-01-01T00:00:00+23:00",
    "9999-12-31",
    "2025-06-10T12:00:00+02:00",
]
ODD_JSON = [*ODD, None, True, 0, 3, -1, 10**400, 2.5, float("nan"), [], {}, "\ud800"]


def check_faults():
    faults = json.loads((HERE / "faults.json").read_text())
    assert [f["id"] for f in faults] == list(SIGNS)
    modes = [((), set(SIGNS)), (("--sound",), set())] + [(("--only", k), {k}) for k in SIGNS]
    for flags, wanted in modes:
        with running(*flags) as ask:
            seen = {f["id"] for f in faults if SIGNS[f["id"]](*map(ask, f["shown_by"]))}
            assert seen == wanted, (flags, seen ^ wanted)
            for quirk in json.loads((HERE / "quirks.json").read_text()):
                assert all(ask(path).status == 200 for path in quirk["shown_by"]), quirk


def check_sound(ask):
    vessel = min(ask("/v1/vessels").data["content"], key=lambda v: v["lengthM"])["id"]
    good = {
        "slug": "skarvik",
        "code": "GRA-01",
        "readingId": 9001,
        "id": 67,
        "vesselId": vessel,
        "booking_id": "bk_19d2d230f8b6",
        "Id": 501,
        "arrival": "2026-01-01",
        "number": ask("/v1/invoices?filter[state]=open").data["items"][0]["number"],
        "departure": "2026-01-03",
        "takenAt": "2025-06-14T10:00:00Z",
        "kwh": 4,
        "name": "Ida",
        "email": "ida@example.org",
        "country": "NO",
        "hullType": "RIB",
        "lengthM": 6,
        "yearBuilt": 2001,
        "ownerId": 1,
        "berth": "SKV-01",
        "vessel_id": vessel,
        "Title": "Mend",
        "BerthCode": "SKV-01",
        "Priority": 2,
    }
    operations = [
        (method.upper(), path, op)
        for path, item in ask("/openapi.json").data["paths"].items()
        for method, op in item.items()
    ]
    for method, path, op in sorted(operations, key=lambda o: o[0] == "DELETE"):
        if method == "DELETE":
            fields = ("name", "hullType", "lengthM", "yearBuilt", "ownerId")
            good["vesselId"] = ask("/v1/vessels", "POST", {k: good[k] for k in fields}).data["id"]
        base = {p["name"]: good[p["name"]] for p in op["parameters"] if p["required"]}
        shape = op.get("requestBody", {}).get("content", {}).get("application/json", {})
        fields = shape.get("schema", {}).get("properties", {})
        body = {k: good[k] for k in fields if k in good} if fields else None
        cases = [(base, body)]
        cases += [
            ({**base, p["name"]: v}, body)
            for p in op["parameters"]
            for v in ODD + p["schema"].get("enum", [])
            if v or p["in"] == "query"
        ]
        cases += [(base, {**body, k: v}) for k in fields for v in ODD_JSON]
        cases += [(base, v) for v in ODD_JSON if fields]
        statuses = Counter()
        for params, sent in cases:
            rest, target = dict(params), path
            for name in re.findall(r"\{(\w+)\}", path):
                target = target.replace(f"{{{name}}}", quote(str(rest.pop(name)), safe=""))
            reply = ask(f"{target}?{urlencode(rest)}", method, sent)
            statuses[reply.status // 100] += 1
            assert str(reply.status) in op["responses"], (method, target, rest, sent)
            for content in op["responses"][str(reply.status)].get("content", {}).values():
                found = problem(reply.data, content["schema"], "reply")
                assert not found, (method, target, found)
        assert statuses[2], (method, path)


if __name__ == "__main__":
    check_faults()
    with running("--sound") as ask_sound:
        check_sound(ask_sound)
    print("All checks passed.")
