"""The operations. Each gets a call with params (p), body, db, headers and the fault switch."""

import base64
import csv
import io
import random
import re
import uuid
from datetime import UTC, date, datetime
from urllib.parse import urlencode

import shapes as s
from routing import Refusal, query, route, segment
from seed import NOW, TODAY, stamp
from shapes import DAY, FLAG, TIME, array, form, null_or, one_of, record, ref, text, whole


def find(table, key, what, status=404):
    row = table.get(key)
    if row is None or row.get("removed"):
        raise Refusal(status, f"There is no such {what}")
    return row


def keep(rows, **wanted):
    return [row for row in rows if all(v is None or row[k] == v for k, v in wanted.items())]


def view(row, shape):
    return {name: row[name] for name in s.SHAPES[shape]["properties"] if name in row}


def next_key(db, table):
    db.last[table] += 1
    return db.last[table]


def size(default, most=100):
    return whole(minimum=1, maximum=most, default=default)


def pack(value):
    return base64.urlsafe_b64encode(f"after:{value}".encode()).decode().rstrip("=")


def unpack(token):
    plain = base64.urlsafe_b64decode(token + "=" * (-len(token) % 4)).decode()
    value = plain.removeprefix("after:")
    if pack(value) != token:
        raise ValueError("not a token of ours")
    return value


# Marinas

SLUG = segment("slug", text(example="skarvik"), "The marina's slug, or one of its former slugs.")


def marina_of(c):
    for marina in c.db.marinas.values():
        if c.p["slug"] in (marina["slug"], *marina["former_slugs"]):
            return marina
    raise Refusal(404, "There is no such marina")


def holds(booking, start, end):
    return (
        booking["status"] != "cancelled"
        and booking["arrival"] < end
        and start < booking["departure"]
    )


@route(
    "GET /v1/marinas",
    "List all marinas",
    array(ref("Marina")),
    query("country", s.COUNTRY, "Only marinas in this country."),
)
def list_marinas(c):
    return keep(c.db.marinas.values(), country=c.p["country"])


@route("GET /v1/marinas/{slug}", "Get a marina", ref("Marina"), SLUG)
def get_marina(c):
    return marina_of(c)


@route(
    "GET /v1/marinas/{slug}/availability",
    "Find free berths",
    record({"arrival": DAY, "departure": DAY, "berths": array(ref("Berth"))}),
    SLUG,
    query("arrival", {**DAY, "example": "2025-07-01"}, "The first night.", True),
    query("departure", {**DAY, "example": "2025-07-04"}, "Must be after arrival.", True),
)
def find_free_berths(c):
    """Gives the berths that are in service and free on every night of the stay. A booking holds
    its berth from arrival up to, but not on, its day of departure, unless it is cancelled."""
    slug, start, end = marina_of(c)["slug"], c.p["arrival"], c.p["departure"]
    if end <= start:
        raise Refusal(400, "departure must be after arrival")
    held = [b for b in c.db.bookings.values() if holds(b, start, end)]
    if c.on("F01"):
        held = [b for b in held if b["arrival"] <= start or end <= b["departure"]]
    taken = {b["berth"] for b in held}
    berths = keep(c.db.berths.values(), marina=slug, in_service=True)
    return {
        "arrival": start,
        "departure": end,
        "berths": [b for b in berths if b["code"] not in taken],
    }


@route(
    "GET /v1/marinas/{slug}/stats",
    "Get booking figures",
    record(
        {
            "marina": text(),
            "bookings": whole(),
            "nights": whole(),
            "revenue_cents": whole(),
            "generated_at": TIME,
        }
    ),
    SLUG,
    query("year", whole(minimum=2000, maximum=2100), "Only stays that begin in this year."),
)
def get_marina_stats(c):
    """Adds up the marina's bookings. Cancelled bookings are left out of every figure."""
    slug = marina_of(c)["slug"]
    rows = [
        b
        for b in keep(c.db.bookings.values(), marina=slug)
        if c.p["year"] in (None, int(b["arrival"][:4]))
    ]
    live = [b for b in rows if b["status"] != "cancelled"]
    return {
        "marina": slug,
        "bookings": len(live),
        "nights": sum(b["nights"] for b in live),
        "revenue_cents": sum(b["amount"] for b in (rows if c.on("F02") else live)),
        "generated_at": stamp(datetime.now(UTC)),
    }


# Berths and their meters

CODE = segment("code", text(example="SKV-01"), "The berth's code.")


@route(
    "GET /v1/berths",
    "List berths by code",
    record(
        {
            "count": s.about(whole(), "How many berths match."),
            "next": null_or(text()),
            "previous": null_or(text()),
            "results": array(ref("Berth")),
        }
    ),
    query("marina", text(), "Only berths of the marina with this present slug."),
    query("kind", s.BERTH_KIND, "Only berths of this kind."),
    query("metered", FLAG, "Only berths with, or without, a power meter."),
    query(
        "fits_length",
        s.number(minimum=0, maximum=100),
        "Only berths whose max_length_m is at least this.",
    ),
    query("limit", whole(minimum=1, default=20), "Page size. More than 40 is taken as 40."),
    query("offset", whole(minimum=0, default=0), "How many berths to pass over."),
)
def list_berths(c):
    """The links next and previous lead to the neighbouring pages of the same search."""
    p = c.p
    rows = keep(c.db.berths.values(), marina=p["marina"], kind=p["kind"], metered=p["metered"])
    rows = [b for b in rows if b["max_length_m"] >= (p["fits_length"] or 0)]
    limit, offset = min(p["limit"], 40), p["offset"]

    def link(at):
        kept = {
            k: str(v).lower() if isinstance(v, bool) else v
            for k, v in p.items()
            if v is not None and not c.on("F03")
        }
        return "/v1/berths?" + urlencode({**kept, "limit": limit, "offset": at})

    return {
        "count": len(rows),
        "next": link(offset + limit) if offset + limit < len(rows) else None,
        "previous": link(max(0, offset - limit)) if offset else None,
        "results": rows[offset : offset + limit],
    }


@route("GET /v1/berths/{code}", "Get a berth", ref("Berth"), CODE)
def get_berth(c):
    return find(c.db.berths, c.p["code"], "berth")


@route(
    "PATCH /v1/berths/{code}",
    "Change a berth",
    ref("Berth"),
    CODE,
    body=form(
        {"nightly_rate_cents": whole(minimum=0, maximum=1000000), "in_service": FLAG},
        optional=["nightly_rate_cents", "in_service"],
    ),
)
def change_berth(c):
    """Bookings already made keep their berth and their price."""
    berth = get_berth(c)
    berth.update(c.body)
    return berth


@route(
    "GET /v1/berths/{code}/readings",
    "List a berth's meter readings, oldest first",
    record(
        {"readings": array(ref("Reading")), "nextPageToken": text()}, optional=["nextPageToken"]
    ),
    CODE,
    query("since", TIME, "Only readings taken at or after this moment (RFC 3339)."),
    query("pageSize", size(10, 50), "Page size."),
    query("pageToken", text(), "The nextPageToken of the page before."),
)
def list_readings(c):
    """The last page has no nextPageToken. A berth without a meter has no readings."""

    def place(row):
        return s.moment(row["takenAt"]), row["readingId"]

    rows = sorted(keep(c.db.readings.values(), berthCode=get_berth(c)["code"]), key=place)
    if token := c.p["pageToken"]:
        last = next((r for r in rows if pack(r["readingId"]) == token), None)
        if last is None:
            raise Refusal(400, "pageToken is not valid")
        rows = [r for r in rows if place(r) > place(last)]
    if c.p["since"]:
        since = s.moment(c.p["since"])
        if c.on("F04"):
            since = datetime.fromisoformat(c.p["since"].upper()).replace(tzinfo=UTC)
        rows = [r for r in rows if s.moment(r["takenAt"]) >= since]
    reply = {"readings": rows[: c.p["pageSize"]]}
    if len(rows) > c.p["pageSize"]:
        reply["nextPageToken"] = pack(reply["readings"][-1]["readingId"])
    return reply


@route(
    "POST /v1/berths/{code}/readings",
    "Add a meter reading",
    ref("Reading"),
    CODE,
    body=form({"takenAt": TIME, "kwh": s.number(minimum=0, maximum=1000000)}),
    status=201,
    refuses=(409,),
)
def add_reading(c):
    """The berth must have a meter. The time is stored in UTC."""
    berth = get_berth(c)
    if not berth["metered"]:
        raise Refusal(409, "This berth has no meter")
    key = next_key(c.db, "readings")
    c.db.readings[key] = {
        "readingId": key,
        "berthCode": berth["code"],
        "takenAt": stamp(s.moment(c.body["takenAt"])),
        "kwh": c.body["kwh"],
    }
    return c.db.readings[key]


@route(
    "GET /v1/berths/{code}/readings/{readingId}",
    "Get one of a berth's readings",
    ref("Reading"),
    CODE,
    segment("readingId", whole(), "The reading's id."),
)
def get_reading(c):
    berth, reading = get_berth(c), find(c.db.readings, c.p["readingId"], "reading")
    if reading["berthCode"] != berth["code"] and not c.on("F05"):
        raise Refusal(404, "There is no such reading")
    return reading


# Customers

CUSTOMER = segment("id", whole(example=7), "The customer's id.")
CUSTOMER_FORM = form(s.CUSTOMER_FIELDS, optional=["phone", "active"])


@route(
    "GET /v1/customers",
    "List customers",
    array(ref("Customer")),
    query(
        "q",
        text(maxLength=80),
        "Plain text to look for in the name, email or phone, without regard to case.",
    ),
    query("country", s.COUNTRY, "Only customers from this country."),
    query("active", FLAG, "Only active, or only inactive, customers."),
    query(
        "sort",
        one_of("id", "-id", "name", "-name", default="id"),
        "A minus turns the order round. Names are compared without regard to case.",
    ),
    query("page", whole(minimum=1, default=1), "Page number, from 1."),
    query("per_page", size(25), "Page size."),
    headers={
        "X-Total-Count": {
            "description": "How many customers match, over all pages.",
            "schema": whole(),
        }
    },
)
def list_customers(c):
    p = c.p
    active = (p["active"] or None) if c.on("F06") else p["active"]
    rows = keep(c.db.customers.values(), country=p["country"], active=active)
    if p["q"]:
        if c.on("F07"):
            re.compile(p["q"])
        rows = [
            r
            for r in rows
            if any(p["q"].lower() in (r[k] or "").lower() for k in ("name", "email", "phone"))
        ]
    rows.sort(
        key=lambda r: (r["name"].lower() if "name" in p["sort"] else "", r["id"]),
        reverse=p["sort"].startswith("-"),
    )
    c.headers["X-Total-Count"] = str(len(c.db.customers if c.on("F08") else rows))
    start = (p["page"] - 1) * p["per_page"]
    return [view(r, "Customer") for r in rows[start : start + p["per_page"]]]


@route("POST /v1/customers", "Add a customer", ref("Customer"), body=CUSTOMER_FORM, status=201)
def add_customer(c):
    """A customer is active unless the body says otherwise. Customers may share an email."""
    key = next_key(c.db, "customers")
    c.db.customers[key] = {
        "id": key,
        "phone": None,
        "active": True,
        **c.body,
        "created_at": stamp(NOW),
    }
    return view(c.db.customers[key], "Customer")


@route("GET /v1/customers/{id}", "Get a customer", ref("Customer"), CUSTOMER)
def get_customer(c):
    return view(find(c.db.customers, c.p["id"], "customer"), "Customer")


@route(
    "PUT /v1/customers/{id}", "Replace a customer", ref("Customer"), CUSTOMER, body=CUSTOMER_FORM
)
def replace_customer(c):
    """If left out, phone becomes null and active becomes true."""
    find(c.db.customers, c.p["id"], "customer").update({"phone": None, "active": True, **c.body})
    return get_customer(c)


@route("DELETE /v1/customers/{id}", "Delete a customer", None, CUSTOMER, status=204, refuses=(409,))
def delete_customer(c):
    """A customer who has vessels or bookings cannot be deleted."""
    key = get_customer(c)["id"]
    if keep(c.db.vessels.values(), ownerId=key, removed=False) or keep(
        c.db.bookings.values(), customer_id=key
    ):
        raise Refusal(409, "This customer has vessels or bookings")
    del c.db.customers[key]


@route(
    "GET /v1/customers/{id}/vessels",
    "List all of a customer's vessels",
    record({"vessels": array(ref("VesselSummary"))}),
    CUSTOMER,
)
def list_customer_vessels(c):
    rows = keep(
        c.db.vessels.values(), ownerId=get_customer(c)["id"], removed=None if c.on("F09") else False
    )
    return {"vessels": [view(r, "VesselSummary") for r in rows]}


# Vessels

VESSEL = segment("vesselId", s.UUID, "The vessel's id.")
VESSEL_FORM = {**s.VESSEL_FIELDS, "insurance": s.INSURANCE}


def vessel_of(c):
    return find(c.db.vessels, c.p["vesselId"].lower(), "vessel")


@route(
    "GET /v1/vessels",
    "List vessels",
    record(
        {
            "content": array(ref("VesselSummary")),
            "pageNumber": whole(),
            "pageSize": whole(),
            "totalElements": whole(),
            "last": FLAG,
        }
    ),
    query("hullType", s.HULL, "Only vessels with this hull."),
    query("ownerId", whole(), "Only vessels of this customer."),
    query(
        "sortBy",
        one_of("name", "lengthM", "yearBuilt"),
        "The field to sort by. Names are compared without regard to case. "
        "If left out, vessels come in the order they were added.",
    ),
    query("direction", one_of("ASC", "DESC", default="ASC"), "The direction of the order."),
    query("pageNumber", whole(minimum=0, default=0), "Page number, from 0."),
    query("pageSize", size(20), "Page size."),
)
def list_vessels(c):
    """Insurance is given only when a single vessel is asked for."""
    p, by = c.p, c.p["sortBy"]
    rows = keep(c.db.vessels.values(), hullType=p["hullType"], ownerId=p["ownerId"], removed=False)
    if by:
        as_text = by == "name" or (by == "lengthM" and c.on("F10"))
        rows.sort(key=lambda r: str(r[by]).lower() if as_text else r[by])
    if p["direction"] == "DESC":
        rows.reverse()
    start, content = p["pageNumber"] * p["pageSize"], []
    for row in rows[start : start + p["pageSize"]]:
        content.append(view(row, "VesselSummary"))
        if row["imported"] and c.on("F11"):
            content[-1]["yearBuilt"] = str(row["yearBuilt"])
    return {
        "content": content,
        "pageNumber": p["pageNumber"],
        "pageSize": p["pageSize"],
        "totalElements": len(rows),
        "last": start + p["pageSize"] >= len(rows),
    }


@route(
    "POST /v1/vessels",
    "Add a vessel",
    ref("Vessel"),
    body=form(VESSEL_FORM, optional=["insurance"]),
    status=201,
    refuses=(422,),
)
def add_vessel(c):
    find(c.db.customers, c.body["ownerId"], "customer", 422)
    key = str(uuid.UUID(int=c.db.dice.getrandbits(128), version=4))
    c.db.vessels[key] = {
        "id": key,
        "insurance": None,
        **c.body,
        "imported": False,
        "removed": False,
    }
    return view(c.db.vessels[key], "Vessel")


@route("GET /v1/vessels/{vesselId}", "Get a vessel", ref("Vessel"), VESSEL)
def get_vessel(c):
    reply = view(vessel_of(c), "Vessel")
    if c.on("F12"):
        reply["insurance"] = dict(reply["insurance"])
    return reply


@route(
    "PATCH /v1/vessels/{vesselId}",
    "Change a vessel",
    ref("Vessel"),
    VESSEL,
    body=form(VESSEL_FORM, optional=VESSEL_FORM),
    refuses=(422,),
)
def change_vessel(c):
    """Bookings already made stay as they are."""
    vessel = vessel_of(c)
    find(c.db.customers, c.body.get("ownerId", vessel["ownerId"]), "customer", 422)
    vessel.update(c.body)
    return view(vessel, "Vessel")


@route("DELETE /v1/vessels/{vesselId}", "Delete a vessel", None, VESSEL, status=204, refuses=(409,))
def delete_vessel(c):
    """A deleted vessel no longer shows anywhere. A vessel with bookings cannot be deleted."""
    vessel = vessel_of(c)
    if keep(c.db.bookings.values(), vessel_id=vessel["id"]):
        raise Refusal(409, "This vessel has bookings")
    vessel["removed"] = True


# Bookings

BOOKING = segment("booking_id", text(), "The booking's id.")


def booking_of(c):
    return find(c.db.bookings, c.p["booking_id"], "booking")


@route(
    "GET /v1/bookings",
    "List bookings, newest first",
    record({"data": array(ref("Booking")), "has_more": FLAG, "next_cursor": null_or(text())}),
    query(
        "status",
        array(s.BOOKING_STATUS, minItems=1),
        "Only bookings with any of these statuses; repeat it to give several. "
        "If left out, all but cancelled bookings are listed.",
    ),
    query("marina", text(), "Only bookings at the marina with this present slug."),
    query("berth", text(), "Only bookings of this berth."),
    query("customer_id", whole(), "Only bookings of this customer."),
    query("limit", size(25), "Page size."),
    query("cursor", text(), "The next_cursor of the page before."),
)
def list_bookings(c):
    p = c.p
    rows = list(reversed(c.db.bookings.values()))
    if p["cursor"]:
        try:
            rows = rows[[r["id"] for r in rows].index(unpack(p["cursor"])) + 1 :]
        except ValueError:
            if c.on("F13"):
                raise
            raise Refusal(400, "cursor is not valid") from None
    wanted = p["status"] or ["pending", "confirmed", "completed"]
    if p["status"] and c.on("F14"):
        wanted = wanted[-1:]
    rows = keep(rows, marina=p["marina"], berth=p["berth"], customer_id=p["customer_id"])
    rows = [r for r in rows if r["status"] in wanted]
    page, more = rows[: p["limit"]], len(rows) > p["limit"]
    return {"data": page, "has_more": more, "next_cursor": pack(page[-1]["id"]) if more else None}


@route(
    "POST /v1/bookings",
    "Book a berth",
    ref("Booking"),
    body=form(
        {"berth": text(example="SKV-01"), "vessel_id": s.UUID, "arrival": DAY, "departure": DAY}
    ),
    status=201,
    refuses=(409, 422),
)
def add_booking(c):
    """A stay lasts from 1 to 365 nights. The berth must be in service, free and long enough."""
    start, end = c.body["arrival"], c.body["departure"]
    berth = find(c.db.berths, c.body["berth"], "berth", 422)
    vessel = find(c.db.vessels, c.body["vessel_id"].lower(), "vessel", 422)
    nights = (date.fromisoformat(end) - date.fromisoformat(start)).days
    if not 1 <= nights <= 365:
        raise Refusal(422, "A stay lasts from 1 to 365 nights")
    if vessel["lengthM"] > berth["max_length_m"]:
        raise Refusal(422, "The vessel is too long for this berth")
    others = keep(c.db.bookings.values(), berth=berth["code"])
    if not berth["in_service"] or any(holds(b, start, end) for b in others):
        raise Refusal(409, "The berth is not free")
    key = f"bk_{c.db.dice.getrandbits(48):012x}"
    c.db.bookings[key] = {
        "id": key,
        "status": "pending",
        "marina": berth["marina"],
        "berth": berth["code"],
        "vessel_id": vessel["id"],
        "customer_id": vessel["ownerId"],
        "arrival": start,
        "departure": end,
        "nights": nights,
        "amount": nights * berth["nightly_rate_cents"],
        "created": int(NOW.timestamp()) + len(c.db.bookings),
    }
    return c.db.bookings[key]


@route(
    "GET /v1/bookings/{booking_id}",
    "Get a booking",
    ref("Booking"),
    BOOKING,
    query(
        "expand", one_of("customer"), "Adds the customer, just as GET /v1/customers/{id} gives it."
    ),
)
def get_booking(c):
    reply = dict(booking_of(c))
    if c.p["expand"]:
        customer = c.db.customers[reply["customer_id"]]
        reply["customer"] = customer if c.on("F15") else view(customer, "Customer")
    return reply


@route(
    "POST /v1/bookings/{booking_id}/cancel",
    "Cancel a booking",
    ref("Booking"),
    BOOKING,
    refuses=(409,),
)
def cancel_booking(c):
    """Only a pending or confirmed booking can be cancelled."""
    booking = booking_of(c)
    if booking["status"] not in ("pending", "confirmed"):
        raise Refusal(409, f"This booking is already {booking['status']}")
    booking["status"] = "cancelled"
    return booking


# Invoices

NUMBER = segment("number", text(example="INV-2024-0001"), "The invoice's number.")
INVOICE_FILTERS = (
    query("filter[state]", s.INVOICE_STATE, "Only invoices in this state."),
    query("filter[customer]", whole(), "Only invoices of the customer with this id."),
    query("issued_from", DAY, "Only invoices issued on or after this day."),
    query("issued_to", DAY, "Only invoices issued on or before this day."),
)


def money(cents):
    return f"{cents / 100:.2f}"


def summary_of(row):
    total = sum(amount for _, amount in row["lines"]) - row["discount"]
    return {**view(row, "InvoiceSummary"), "total": money(total)}


def invoice_of(row):
    return {
        **summary_of(row),
        "discount": money(row["discount"]),
        "lines": [{"text": words, "amount": money(cents)} for words, cents in row["lines"]],
    }


def matching_invoices(c):
    p = c.p
    rows = keep(c.db.invoices.values(), state=p["filter[state]"], customer_id=p["filter[customer]"])
    return [
        summary_of(r)
        for r in rows
        if (p["issued_from"] or "0") <= r["issued_on"] <= (p["issued_to"] or "9999-99")
    ]


@route(
    "GET /v1/invoices",
    "List invoices by number",
    record(
        {
            "items": array(ref("InvoiceSummary")),
            "meta": record({"page": whole(), "total_items": whole(), "total_pages": whole()}),
        }
    ),
    *INVOICE_FILTERS,
    query("page[number]", whole(minimum=1, default=1), "Page number, from 1."),
    query("page[size]", size(15), "Page size."),
)
def list_invoices(c):
    rows, page, count = matching_invoices(c), c.p["page[number]"], c.p["page[size]"]
    if c.on("F16"):
        rows = [r for r in rows if r["issued_on"] != c.p["issued_to"]]
    pages = len(rows) // count if c.on("F17") else -(-len(rows) // count)
    return {
        "items": rows[(page - 1) * count : page * count],
        "meta": {"page": page, "total_items": len(rows), "total_pages": pages},
    }


@route("GET /v1/invoices/{number}", "Get an invoice with its lines", ref("Invoice"), NUMBER)
def get_invoice(c):
    row = find(c.db.invoices, c.p["number"], "invoice")
    reply = invoice_of(row)
    if c.on("F18"):
        reply["total"] = money(sum(amount for _, amount in row["lines"]))
    return reply


@route(
    "POST /v1/invoices/{number}/pay",
    "Mark an open invoice as paid",
    ref("Invoice"),
    NUMBER,
    refuses=(409,),
)
def pay_invoice(c):
    row = find(c.db.invoices, c.p["number"], "invoice")
    if row["state"] != "open":
        raise Refusal(409, f"This invoice is already {row['state']}")
    row.update(state="paid", paid_on=str(TODAY))
    return invoice_of(row)


@route("GET /v1/exports/invoices", "Export invoices", text(), *INVOICE_FILTERS, media="text/csv")
def export_invoices(c):
    """Gives RFC 4180 CSV with a header row and the columns number, issued_on, billed_to, state
    and total."""
    columns = ["number", "issued_on", "billed_to", "state", "total"]
    table = [columns] + [[row[k] for k in columns] for row in matching_invoices(c)]
    if c.on("F19"):
        return "".join(",".join(row) + "\r\n" for row in table)
    out = io.StringIO()
    csv.writer(out).writerows(table)
    return out.getvalue()


# Work orders

JOB = segment("Id", whole(example=501), "The work order's id.")
ONE_JOB = record({"Result": ref("WorkOrder")})


@route(
    "GET /v1/workorders",
    "List work orders",
    record({"Result": array(ref("WorkOrder")), "TotalCount": whole()}),
    query("State", s.JOB_STATE, "Only work orders in this state."),
    query("BerthCode", text(), "Only work orders for this berth."),
    query(
        "OrderBy",
        one_of("Id", "Priority", "DueOn", default="Id"),
        "The field to sort by, rising. Work orders with no DueOn come last by that field.",
    ),
    query("Skip", whole(minimum=0, default=0), "How many work orders to pass over."),
    query("Take", size(20), "Page size."),
)
def list_work_orders(c):
    p, by = c.p, c.p["OrderBy"]
    rows = keep(c.db.jobs.values(), State=p["State"], BerthCode=p["BerthCode"])
    if by == "Priority" and c.on("F20"):
        random.Random(p["Skip"]).shuffle(rows)
    rows.sort(key=lambda r: (r[by] is None, r[by] or 0))
    return {"Result": rows[p["Skip"] : p["Skip"] + p["Take"]], "TotalCount": len(rows)}


@route(
    "POST /v1/workorders",
    "Add a work order",
    ONE_JOB,
    body=form(s.JOB_FIELDS, optional=["State", "DueOn"]),
    status=201,
    refuses=(422,),
)
def add_work_order(c):
    find(c.db.berths, c.body["BerthCode"], "berth", 422)
    key = next_key(c.db, "jobs")
    c.db.jobs[key] = {"Id": key, "State": "New", "DueOn": None, **c.body}
    return {"Result": c.db.jobs[key]}


@route("GET /v1/workorders/{Id}", "Get a work order", ONE_JOB, JOB)
def get_work_order(c):
    return {"Result": find(c.db.jobs, c.p["Id"], "work order")}


@route(
    "PATCH /v1/workorders/{Id}",
    "Change a work order",
    ONE_JOB,
    JOB,
    body=form(s.JOB_FIELDS, optional=s.JOB_FIELDS),
    refuses=(422,),
)
def change_work_order(c):
    job = get_work_order(c)["Result"]
    find(c.db.berths, c.body.get("BerthCode", job["BerthCode"]), "berth", 422)
    job.update(c.body)
    return {"Result": job}


@route("DELETE /v1/workorders/{Id}", "Delete a work order", None, JOB, status=204)
def delete_work_order(c):
    del c.db.jobs[get_work_order(c)["Result"]["Id"]]
