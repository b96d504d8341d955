"""Changes to the demo app, each as replacements in its files.

The lists were written before healing first ran. Of each, the first ten that break a test count.
"""

Edit = tuple[str, str, str]  # a file of the demo app, a text in it, and what takes its place

ORDERS, CUSTOMERS = "templates/orders.html", "templates/customers.html"
PRODUCTS, PRODUCT = "templates/products.html", "templates/product.html"
DASHBOARD, SETTINGS = "templates/dashboard.html", "templates/settings.html"
HELP, REPORTS = "templates/help.html", "templates/reports.html"

_ADD = '<button class="primary" type="button" data-opens="add-customer">Add customer</button>'
_NEW = '<button class="primary" type="button" data-opens="new-order">New order</button>'
_NEXT = '<a class="button" rel="next" href="{{next}}">Next</a>'
_ALL = '<a href="/orders">View all</a>'
_NEWS = '<button type="button" data-opens="activity">What’s new</button>'
_STATUS = '<select name="status" aria-label="Status">'
_CARD = '<section class="card">'

HARMLESS: dict[str, list[Edit]] = {
    "a button gets a new label": [(ORDERS, ">New order</button>", ">Create an order</button>")],
    "a search field gets a new label": [(ORDERS, '"Search orders"', '"Find an order"')],
    "a select gets a new label": [(ORDERS, 'aria-label="Status"', 'aria-label="Order state"')],
    "a tab gets a label with no word in common": [(SETTINGS, ">Notifications<", ">Alerts<")],
    "a link becomes an arrow with a new name": [
        (ORDERS, _NEXT, '<a class="button" href="{{next}}" aria-label="Following page">→</a>')
    ],
    "a button is renamed and moved into a card": [
        (CUSTOMERS, _ADD, ""),
        (CUSTOMERS, _CARD, f"{_CARD}<div>{_ADD.replace('Add customer', 'New client')}</div>"),
    ],
    "a button becomes a link": [
        (DASHBOARD, _NEWS, '<a href="javascript:void 0" data-opens="activity">What’s new</a>')
    ],
    "a field and its button are both renamed": [
        (CUSTOMERS, '"Search customers"', '"Filter the list"'),
        (CUSTOMERS, "<button>Search</button>", "<button>Apply</button>"),
    ],
    "a button gets a twin that does something else": [
        (
            PRODUCTS,
            '<ul class="tiles">',
            '<p><button type="button" data-opens="keyboard">Supplier prices</button></p>'
            '<ul class="tiles">',
        )
    ],
    "all tabs of a bar are renamed": [
        (PRODUCT, ">Overview<", ">About<"),
        (PRODUCT, ">Stock<", ">Inventory<"),
        (PRODUCT, ">Reviews<", ">Ratings<"),
    ],
    "a link is renamed and wrapped": [
        (DASHBOARD, _ALL, '<span><a href="/orders">See every order</a></span>')
    ],
    "a select's visible label changes": [(PRODUCTS, ">Sort by <", ">Order by <")],
    "a question is reworded": [(HELP, "How do I refund an order?", "How are refunds made?")],
    "a button is translated": [(HELP, "Show keyboard shortcuts", "Tastenkürzel anzeigen")],
    "a select is renamed and moved": [
        (
            REPORTS,
            '<select name="days" aria-label="Period">',
            '<p><select name="days" aria-label="Range">',
        ),
        (REPORTS, "</select></form>", "</select></p></form>"),
    ],
    "a sort button is renamed": [(CUSTOMERS, ">City</button>", ">Town</button>")],
}

REGRESSIONS: dict[str, list[Edit]] = {
    "a button is removed": [(ORDERS, _NEW, "")],
    "a button is renamed and opens the wrong dialog": [
        (CUSTOMERS, '"add-customer">Add customer</button>', '"keyboard">Add a customer</button>')
    ],
    "a select is removed, and its look-alike takes its place": [
        (ORDERS, _STATUS, _STATUS.replace("<select", "<select hidden"))
    ],
    "a link is removed, while another to the same page stays": [(ORDERS, _NEXT, "")],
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
    "a button's label is undefined": [
        (PRODUCTS, ">Supplier prices</button>", ">undefined</button>")
    ],
    "a button is renamed and also deletes": [
        (
            PRODUCT,
            'data-opens="edit-product">Edit product<',
            'data-opens="edit-product" data-send="DELETE /api/customers/999">Edit this product<',
        )
    ],
    "two tabs swap their labels": [
        (PRODUCT, ">Stock<", ">@<"),
        (PRODUCT, ">Reviews<", ">Stock<"),
        (PRODUCT, ">@<", ">Reviews<"),
    ],
    "a button keeps its label and opens the wrong dialog": [
        (ORDERS, 'data-opens="new-order"', 'data-opens="keyboard"')
    ],
    "a link is renamed and leads elsewhere": [
        (DASHBOARD, _ALL, '<a href="/orders?status=paid">View all orders</a>')
    ],
    "a sort button is renamed and sorts by another column": [
        (CUSTOMERS, '"city"><button type="button">City<', '"email"><button type="button">Town<')
    ],
    "a button is renamed and disabled": [
        (HELP, ">Show keyboard shortcuts<", " disabled>Keyboard shortcuts<")
    ],
    "a page loses its heading": [(REPORTS, "<h1>{{title}}</h1>", "")],
    "a select is renamed and no longer applies": [
        (PRODUCTS, " data-autosubmit", ""),
        (PRODUCTS, ">Sort by <", ">Order by <"),
    ],
}
