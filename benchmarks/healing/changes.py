"""Changes to the demo app, each as replacements in its files. One counts if it breaks a test."""

Edit = tuple[str, str, str]  # a file of the demo app, a text in it, and what takes its place

ORDERS, CUSTOMERS = "templates/orders.html", "templates/customers.html"
PRODUCTS, PRODUCT = "templates/products.html", "templates/product.html"
DASHBOARD, SETTINGS = "templates/dashboard.html", "templates/settings.html"
HELP, REPORTS = "templates/help.html", "templates/reports.html"

_ADD = '<button class="primary" type="button" data-opens="add-customer">Add customer</button>'
_NEWS = '<button type="button" data-opens="activity">What’s new</button>'
_STATUS = '<select name="status" aria-label="Status">'
_CARD = '<section class="card">'
_KEYS = ">Show keyboard shortcuts<"

HARMLESS: dict[str, list[Edit]] = {
    "a button is renamed and moved into a card": [
        (CUSTOMERS, _ADD, ""),
        (CUSTOMERS, _CARD, f"{_CARD}<div>{_ADD.replace('Add customer', 'New client')}</div>"),
    ],
    "a field and its button are both renamed": [
        (CUSTOMERS, '"Search customers"', '"Filter the list"'),
        (CUSTOMERS, "<button>Search</button>", "<button>Apply</button>"),
    ],
    "a button gets a twin that does something else": [
        (HELP, "<h2>Returns</h2>", f'<h2>Returns</h2><button data-copies="?"{_KEYS}/button>')
    ],
    "all tabs of a bar are renamed": [
        (SETTINGS, ">Store<", ">Shop<"),
        (SETTINGS, ">Appearance<", ">Look<"),
        (SETTINGS, ">Notifications<", ">Emails<"),
        (SETTINGS, ">Integrations<", ">Apps<"),
    ],
    "a question is reworded": [(HELP, "How do I refund an order?", "How are refunds made?")],
    "a button is translated": [(HELP, "Show keyboard shortcuts", "Tastenkürzel anzeigen")],
    "a search field gets a new label": [(ORDERS, '"Search orders"', '"Find an order"')],
    "a select gets a new label": [(ORDERS, 'aria-label="Status"', 'aria-label="Order state"')],
    "a tab gets a label with no word in common": [(SETTINGS, ">Notifications<", ">Alerts<")],
    "a button becomes a link": [
        (DASHBOARD, _NEWS, '<a href="javascript:void 0" data-opens="activity">What’s new</a>')
    ],
}

REGRESSIONS: dict[str, list[Edit]] = {
    "a button is renamed and opens the wrong dialog": [
        (CUSTOMERS, '"add-customer">Add customer</button>', '"keyboard">Add a customer</button>')
    ],
    "a select is removed, and its look-alike takes its place": [
        (ORDERS, _STATUS, _STATUS.replace("<select", "<select hidden"))
    ],
    "a tab is renamed and shows the wrong panel": [
        (
            SETTINGS,
            'aria-controls="notifications" aria-selected="false">Notifications<',
            'aria-controls="billing" aria-selected="false">Alerts<',
        ),
        (
            SETTINGS,
            '<div role="tabpanel" id="store"',
            '<div role="tabpanel" id="billing" hidden>Your plan renews monthly.</div>'
            '<div role="tabpanel" id="store"',
        ),
    ],
    "a button is renamed and does nothing": [
        (DASHBOARD, ' data-opens="activity">What’s new<', ">What is new<")
    ],
    "a search field is renamed and no longer searches": [
        (ORDERS, 'name="q"', 'name="query"'),
        (ORDERS, '"Search orders"', '"Search all orders"'),
    ],
    "a button's label is undefined": [(HELP, _KEYS, ">undefined<")],
    "a button is renamed and also deletes": [
        (HELP, _KEYS, ' data-send="DELETE /api/customers/999">Show the keyboard shortcuts<')
    ],
    "two tabs swap their labels": [
        (SETTINGS, ">Appearance<", ">@<"),
        (SETTINGS, ">Integrations<", ">Appearance<"),
        (SETTINGS, ">@<", ">Integrations<"),
    ],
    "a button is renamed and disabled": [(HELP, _KEYS, " disabled>Keyboard shortcuts<")],
    "a page loses its heading": [(REPORTS, "<h1>{{title}}</h1>", "")],
}
