"""Static files, the sitemap, and the pages that only hold text."""

from importlib.resources import files

from agent_test.demo import faults
from agent_test.demo.layout import page
from agent_test.demo.web import Response, Router, Visit, find

router = Router()

_STATIC = {file.name: file for file in (files("agent_test.demo") / "static").iterdir()}
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_SITEMAP = ("", "orders", "customers", "products", "reports", "settings", "help", "audit-log")


@router.on("GET /static/:name", public=True)
def static(visit: Visit, name: str) -> Response:
    body = find(_STATIC, name).read_bytes()
    content_type = f"{_TYPES[name.rpartition('.')[2]]}; charset=utf-8"
    return Response(body, 200, content_type, {"Cache-Control": "max-age=600"})


@router.on("GET /favicon.ico", public=True)
def favicon(visit: Visit) -> Response:
    return static(visit, "logo.svg")


@router.on("GET /sitemap.xml", public=True)
def sitemap(visit: Visit) -> Response:
    host = visit.request.headers.get("host", "127.0.0.1")
    entries = "".join(f"<url><loc>http://{host}/{path}</loc></url>\n" for path in _SITEMAP)
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'
    )
    return Response(text.encode(), 200, "application/xml")


@router.on("GET /help")
def help_page(visit: Visit) -> Response:
    returns = "/docs/returns-policy" if faults.RETURNS_LINK in visit.faults else "/help#returns"
    return page(visit, "help", "Help", returns=returns)


@router.on("GET /audit-log")
def audit_log(visit: Visit) -> Response:
    if faults.AUDIT_LOG in visit.faults:
        return page(visit, "failure", "Audit log")
    return page(visit, "audit_log", "Audit log", orders=visit.shop.newest_orders()[:12])
