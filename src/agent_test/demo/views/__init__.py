"""One module for each section of the app."""

from agent_test.demo.views import (
    account,
    customers,
    dashboard,
    order_list,
    orders,
    products,
    reports,
    settings,
    site,
)
from agent_test.demo.web import Router

router = Router(
    account.router,
    customers.router,
    dashboard.router,
    order_list.router,
    orders.router,
    products.router,
    reports.router,
    settings.router,
    site.router,
)
