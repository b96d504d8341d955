"""The planted faults.

Every one is switched in the views. The page scripts are the same in both modes, and break only
because of what the server hands them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    route: str
    pattern: str  # a regular expression to search in a finding's "url title detail"


FORECAST = Fault("forecast-rejection", "js-error", "/", r"reading 'map'")
COMPARISON = Fault("late-comparison", "js-error", "/reports", r"reading 'revenue'")
DELIVERY_ZONE = Fault("nested-dialog", "js-error", "/customers/:id", r"reading 'find'")
STOCK_CHART = Fault("stock-chart", "console-error", "/products/:id", r"Unsupported chart type")
GUEST_ORDER = Fault("guest-order", "http-5xx", "/orders/:id", r"/orders/1049\b")
SORT_BY_TOTAL = Fault("sort-by-total", "http-5xx", "/orders", r"sort=total")
SUPPLIER_PRICES = Fault("supplier-prices", "http-5xx", "/products", r"/api/supplier-prices")
RETURNS_LINK = Fault("returns-link", "http-4xx", "/help", r"/docs/returns-policy")
CARRIER_STATUS = Fault("carrier-status", "request-failed", "/settings", r"/api/carrier/status")
BILLING_LOOP = Fault("billing-loop", "redirect-loop", "/billing", r"/billing")
AUDIT_LOG = Fault("audit-log", "error-screen", "/audit-log", r"/audit-log")
SUMMARY = Fault("blank-summary", "blank-page", "/reports/summary", r"/reports/summary")

FAULTS = (
    FORECAST,
    COMPARISON,
    DELIVERY_ZONE,
    STOCK_CHART,
    GUEST_ORDER,
    SORT_BY_TOTAL,
    SUPPLIER_PRICES,
    RETURNS_LINK,
    CARRIER_STATUS,
    BILLING_LOOP,
    AUDIT_LOG,
    SUMMARY,
)
