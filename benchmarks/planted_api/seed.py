"""The records that the server starts with. They are the same on every start."""

import random
import uuid
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

TODAY = date(2025, 6, 15)
NOW = datetime(2025, 6, 15, 12, tzinfo=UTC)
FIRST = [
    "Ida",
    "Lars",
    "Maren",
    "Tomas",
    "Åse",
    "Piet",
    "Sofie",
    "Jonas",
    "Elin",
    "Niamh",
    "Björn",
    "Clara",
    "Henrik",
    "Anouk",
]
LAST = [
    "Berg",
    "Ødegård",
    "de Vries",
    "Lindqvist",
    "O'Neill",
    "Müller",
    "Holm",
    "Jansen",
    "Nyborg",
    "van Dam",
    "Strand",
]
FIRMS = {7: "Holm, Berg & Sons", 19: "Blue Wake Charter (Kiel)", 33: "Nordlys Sailing, Ltd."}
BOATS = [
    "Tern",
    "Aurora",
    "Petrel",
    "Freya",
    "Halcyon",
    "Kittiwake",
    "Sirocco",
    "Selkie",
    "Albatross",
    "Vega",
    "Moonraker",
    "Puffin",
    "Solveig",
    "Windfall",
    "Orca",
]
JOBS = [
    "Replace cleat",
    "Mend water tap",
    "Check mooring chain",
    "Change lamp",
    "Clean pontoon deck",
    "Refit fender strip",
    "Test power post",
    "Tighten ladder",
]
MARINAS = [
    ("skarvik", "Skarvik Guest Harbour", "NO", "SKV", []),
    ("lindholm", "Lindholm Marina", "SE", "LIN", ["lindholm-quay"]),
    ("oosthaven", "Oosthaven Yacht Basin", "NL", "OOS", []),
    ("graasand", "Gråsand Havn", "DK", "GRA", []),
]


def stamp(when):
    return when.isoformat().replace("+00:00", "Z")


def build():
    dice = random.Random(8127)
    db = SimpleNamespace(
        dice=dice,
        marinas={},
        berths={},
        readings={},
        customers={},
        vessels={},
        bookings={},
        invoices={},
        jobs={},
    )
    add_harbours(db, dice)
    add_people(db, dice)
    add_bookings(db, dice)
    add_invoices(db, dice)
    for key in range(501, 559):
        due = TODAY + timedelta(days=dice.randint(-20, 70))
        db.jobs[key] = {
            "Id": key,
            "Title": dice.choice(JOBS),
            "BerthCode": dice.choice(list(db.berths)),
            "Priority": dice.randint(1, 4),
            "State": dice.choice(["New", "InProgress", "Done"]),
            "DueOn": str(due) if dice.random() < 0.8 else None,
        }
    db.last = {name: max(getattr(db, name)) for name in ("readings", "customers", "jobs")}
    return db


def add_harbours(db, dice):
    for slug, name, country, prefix, former in MARINAS:
        db.marinas[slug] = {
            "slug": slug,
            "name": name,
            "country": country,
            "berth_count": 12,
            "vhf_channel": dice.choice([9, 12, 31]),
            "former_slugs": former,
        }
        for n in range(1, 13):
            code, length = f"{prefix}-{n:02}", dice.choice([10, 12, 14.5, 18, 24])
            kind = dice.choice(["pontoon", "quay"] if n < 9 else ["pontoon", "buoy"])
            db.berths[code] = {
                "code": code,
                "marina": slug,
                "kind": kind,
                "max_length_m": length,
                "nightly_rate_cents": int(length * 260),
                "metered": n <= 3,
                "in_service": n != 11,
            }
    db.berths = dict(sorted(db.berths.items()))
    for code in [code for code, berth in db.berths.items() if berth["metered"]]:
        when, dial = datetime(2025, 6, 10, tzinfo=UTC), dice.uniform(200, 4000)
        for n in range(12):
            key = 9001 + len(db.readings)
            when += timedelta(hours=dice.randint(1, 6))
            dial = 0.0 if (code, n) == ("LIN-02", 7) else dial + dice.uniform(0.3, 9)
            db.readings[key] = {
                "readingId": key,
                "berthCode": code,
                "takenAt": stamp(when),
                "kwh": round(dial, 1),
            }


def add_people(db, dice):
    for key in range(1, 68):
        country, dial = dice.choice([("NO", 47), ("SE", 46), ("NL", 31), ("DK", 45), ("DE", 49)])
        joined = datetime(2019, 2, 1, tzinfo=UTC) + timedelta(days=key * 26, minutes=key * 17)
        db.customers[key] = {
            "id": key,
            "name": FIRMS.get(key, f"{dice.choice(FIRST)} {dice.choice(LAST)}"),
            "email": f"skipper{key}@example.org",
            "country": country,
            "phone": f"+{dial} 555 01{key:02}" if dice.random() < 0.8 else None,
            "active": dice.random() < 0.8,
            "created_at": stamp(joined),
            "portal_password_hash": f"pbkdf2${dice.getrandbits(128):032x}",
            "staff_note": dice.choice(["", "Pays late.", "Asks for discounts."]),
        }
    for n in range(88):
        key = str(uuid.UUID(int=dice.getrandbits(128), version=4))
        cover = {
            "insurer": dice.choice(["Keel Mutual", "Northsound", "Tidewater"]),
            "expiresOn": str(TODAY + timedelta(days=dice.randint(10, 360))),
        }
        db.vessels[key] = {
            "id": key,
            "name": BOATS[n % 15] + ["", " II", " III", " IV", " V", " VI"][n // 15],
            "hullType": dice.choice(["SAIL", "SAIL", "MOTOR", "CATAMARAN", "RIB"]),
            "lengthM": round(dice.uniform(5.5, 19), 1),
            "yearBuilt": dice.randint(1968, 2024),
            "ownerId": list(FIRMS)[n % 3] if n < 6 else dice.randint(1, 58),
            "insurance": None if n % 13 == 9 else cover,
            "imported": n in (41, 56, 72),
            "removed": n % 14 == 11,
        }


def add_bookings(db, dice):
    vessels = [v for v in db.vessels.values() if not v["removed"]]
    berths = [b for b in db.berths.values() if b["in_service"]]
    while len(db.bookings) < 136:
        vessel, berth = dice.choice(vessels), dice.choice(berths)
        nights = dice.randint(1, 12)
        start = date(2024, 10, 1) + timedelta(days=dice.randint(0, 340))
        end = start + timedelta(days=nights)
        clash = any(
            (b["berth"] == berth["code"] or b["vessel_id"] == vessel["id"])
            and b["arrival"] < str(end)
            and str(start) < b["departure"]
            for b in db.bookings.values()
        )
        if clash or vessel["lengthM"] > berth["max_length_m"]:
            continue
        status = "completed" if end < TODAY else dice.choice(["pending", "confirmed"])
        key = f"bk_{dice.getrandbits(48):012x}"
        db.bookings[key] = {
            "id": key,
            "status": "cancelled" if dice.random() < 0.13 else status,
            "marina": berth["marina"],
            "berth": berth["code"],
            "vessel_id": vessel["id"],
            "customer_id": vessel["ownerId"],
            "arrival": str(start),
            "departure": str(end),
            "nights": nights,
            "amount": nights * berth["nightly_rate_cents"],
            "created": 1719800000 + len(db.bookings) * 51437,
        }


def add_invoices(db, dice):
    done = [b for b in db.bookings.values() if b["status"] == "completed"]
    for n, booking in enumerate(sorted(done, key=lambda b: b["departure"]), 1):
        day, credit = booking["departure"], n % 23 == 0
        lines = [(f"Berth {booking['berth']}", booking["amount"])]
        if dice.random() < 0.5:
            lines.append(("Shore power and water", dice.randint(300, 4200)))
        if credit:
            lines = [("Refund for a water outage", -2500)]
        state = dice.choice(["paid"] * 5 + ["open"] * 3 + ["void"])
        key = f"INV-{day[:4]}-{n:04}"
        db.invoices[key] = {
            "number": key,
            "kind": "credit_note" if credit else "invoice",
            "state": state,
            "customer_id": booking["customer_id"],
            "booking_id": booking["id"],
            "billed_to": db.customers[booking["customer_id"]]["name"],
            "issued_on": day,
            "paid_on": day if state == "paid" else None,
            "currency": "EUR",
            "lines": lines,
            "discount": booking["amount"] // 10 if booking["nights"] > 10 and not credit else 0,
        }
