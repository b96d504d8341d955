"""The shapes of requests and replies, and the code that checks values against them."""

import re
from datetime import UTC, date, datetime

DAY_FORM = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
TIME_FORM = DAY_FORM + r"T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[+-][0-9]{2}:[0-5][0-9])"
UUID_FORM = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def text(**more):
    return {"type": "string", **more}


def whole(**more):
    return {"type": "integer", **more}


def number(**more):
    return {"type": "number", **more}


def one_of(*values, **more):
    return text(enum=list(values), **more)


def array(items, **more):
    return {"type": "array", "items": items, **more}


def null_or(shape):
    return {**shape, "nullable": True}


def about(shape, words):
    return {**shape, "description": words}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def record(fields, optional=()):
    shape = {"type": "object", "properties": fields}
    required = [name for name in fields if name not in optional]
    if required:
        shape["required"] = required
    return shape


def form(fields, optional=()):
    return {**record(fields, optional), "additionalProperties": False}


FLAG = {"type": "boolean"}
DAY = text(format="date")
TIME = text(format="date-time")
UUID = text(format="uuid")
NAME = text(minLength=1, maxLength=80)
COUNTRY = text(pattern="^[A-Z]{2}$", example="NO")
BERTH_KIND = one_of("pontoon", "quay", "buoy")
HULL = one_of("SAIL", "MOTOR", "CATAMARAN", "RIB")
BOOKING_STATUS = one_of("pending", "confirmed", "completed", "cancelled")
INVOICE_STATE = one_of("open", "paid", "void")
JOB_STATE = one_of("New", "InProgress", "Done")
PRIORITY = whole(minimum=1, maximum=4, description="1 is the most urgent.")

CUSTOMER_FIELDS = {
    "name": NAME,
    "email": text(
        maxLength=120, pattern="^[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+$", example="ida@example.org"
    ),
    "phone": null_or(text(maxLength=30)),
    "country": COUNTRY,
    "active": FLAG,
}
VESSEL_FIELDS = {
    "name": NAME,
    "hullType": HULL,
    "lengthM": number(minimum=2, maximum=60),
    "yearBuilt": whole(minimum=1850, maximum=2100),
    "ownerId": whole(minimum=1),
}
INSURANCE = null_or(form({"insurer": NAME, "expiresOn": DAY}))
JOB_FIELDS = {
    "Title": NAME,
    "BerthCode": text(example="SKV-01"),
    "Priority": PRIORITY,
    "State": JOB_STATE,
    "DueOn": null_or(DAY),
}
INVOICE_FIELDS = {
    "number": text(),
    "kind": one_of("invoice", "credit_note"),
    "state": INVOICE_STATE,
    "customer_id": whole(),
    "billed_to": about(text(), "The customer's name on the day of issue."),
    "booking_id": text(),
    "issued_on": DAY,
    "paid_on": null_or(DAY),
    "currency": one_of("EUR"),
    "total": text(
        pattern=r"^-?[0-9]+\.[0-9]{2}$",
        description="The sum of the lines less the discount. Negative on credit notes.",
    ),
}
MONEY = text(pattern=r"^-?[0-9]+\.[0-9]{2}$")

SHAPES = {
    "Error": record({"error": record({"status": whole(), "message": text()})}),
    "Marina": record(
        {
            "slug": text(),
            "name": text(),
            "country": COUNTRY,
            "vhf_channel": whole(),
            "berth_count": whole(),
            "former_slugs": array(text()),
        }
    ),
    "Berth": record(
        {
            "code": text(),
            "marina": text(),
            "kind": BERTH_KIND,
            "max_length_m": number(),
            "nightly_rate_cents": whole(),
            "metered": FLAG,
            "in_service": FLAG,
        }
    ),
    "Reading": record(
        {
            "readingId": whole(),
            "berthCode": text(),
            "takenAt": TIME,
            "kwh": about(
                number(), "The figure on the dial. It starts again when a meter is changed."
            ),
        }
    ),
    "Customer": record({"id": whole(), **CUSTOMER_FIELDS, "created_at": TIME}),
    "VesselSummary": record({"id": UUID, **VESSEL_FIELDS}),
    "Vessel": record({"id": UUID, **VESSEL_FIELDS, "insurance": INSURANCE}),
    "Booking": record(
        {
            "id": text(),
            "status": BOOKING_STATUS,
            "marina": text(),
            "berth": text(),
            "vessel_id": UUID,
            "customer_id": whole(),
            "arrival": DAY,
            "departure": DAY,
            "nights": whole(minimum=1),
            "amount": about(whole(), "The price in euro cents."),
            "created": about(whole(), "Seconds since 1970."),
            "customer": ref("Customer"),
        },
        optional=["customer"],
    ),
    "InvoiceSummary": record(INVOICE_FIELDS),
    "Invoice": record(
        {
            **INVOICE_FIELDS,
            "discount": MONEY,
            "lines": array(record({"text": text(), "amount": MONEY})),
        }
    ),
    "WorkOrder": record({"Id": whole(), **JOB_FIELDS}),
}


def moment(value):
    """Read an RFC 3339 time and give it in UTC."""
    return datetime.fromisoformat(value.upper()).astimezone(UTC)


def fits_format(value, kind):
    try:
        if kind == "date":
            return bool(re.fullmatch(DAY_FORM, value) and date.fromisoformat(value))
        if kind == "date-time":
            return bool(re.fullmatch(TIME_FORM, value.upper()) and moment(value))
    except (ValueError, OverflowError):
        return False
    return kind != "uuid" or bool(re.fullmatch(UUID_FORM, value))


def problem(value, shape, where):
    """Say what is wrong with a value, or give None if it fits the shape."""
    if "$ref" in shape:
        shape = SHAPES[shape["$ref"].rsplit("/", 1)[1]]
    if value is None:
        return None if shape.get("nullable") else f"{where} must not be null"
    kind = shape["type"]
    types = {
        "string": (str,),
        "integer": (int,),
        "number": (int, float),
        "boolean": (bool,),
        "array": (list,),
        "object": (dict,),
    }
    if type(value) not in types[kind]:
        return f"{where} must be of type {kind}"
    if "enum" in shape and value not in shape["enum"]:
        return f"{where} must be one of: {', '.join(shape['enum'])}"
    if kind == "string":
        if re.search("[\ud800-\udfff]", value):
            return f"{where} is not valid text"
        if not shape.get("minLength", 0) <= len(value) <= shape.get("maxLength", len(value)):
            return f"{where} is too short or too long"
        if "pattern" in shape and not re.fullmatch(shape["pattern"], value):
            return f"{where} must match {shape['pattern']}"
        if not fits_format(value, shape.get("format")):
            return f"{where} must be a valid {shape['format']}"
    elif kind in ("integer", "number"):
        if not shape.get("minimum", value) <= value <= shape.get("maximum", value):
            return f"{where} is out of range"
    elif kind == "array":
        for item in value:
            if found := problem(item, shape["items"], where):
                return found
    elif kind == "object":
        for name in shape.get("required", []):
            if name not in value:
                return f"{where}.{name} is required"
        for name, item in value.items():
            if name in shape["properties"]:
                if found := problem(item, shape["properties"][name], f"{where}.{name}"):
                    return found
            elif shape.get("additionalProperties") is False:
                return f"{where} has an unknown field {name!a}"
    return None
