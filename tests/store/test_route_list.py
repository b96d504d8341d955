import pytest

from agent_test.core.errors import BadInput
from agent_test.store.route_list import read_route_list

SITEMAP = """
<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
  <url><loc> http://shop.test/a?b=1&amp;c=2 </loc>
    <image:image><image:loc>http://shop.test/a.png</image:loc></image:image></url>
</urlset>"""

FREE_FORM_MAP = """\
# Shop: pages and API

The old `/legacy` page is gone.

```mermaid
/diagram
```

## Pages

| Name | Path | Auth | Status |
|---|---|---|---|
| Home | `/` | ❌ | live |
| Order | `/orders/[id]` | yes | live |
| Wishes | `/wishes` | yes | ❌ not yet |

- `GET, POST` `/basket` → `shop.basket`
- `POST` `/basket/empty`
- `GET` `/favicon.ico`
- Help: `/help`
- [Terms](/terms)
- **/about**: who we are
- /gifts (planned)

### `/settings/api`

## API

### Orders
- `GET /v1/orders`

## Admin

| Method | Route |
|---|---|
| GET | /admin/<int:shop_id> |
| DELETE | /admin/everything |
"""

OWN_MAP = """\
# Route Map

## Route Registry

| # | Route | Page Type | Parent | Known Actions | Status |
|---|---|---|---|---|---|
| 1 | /orders/:id | detail | /orders | edit,delete | pending |

## Excluded Routes (not testable)

| Route | Reason |
|---|---|
| /sso/* | Sign-in |

## Route Categories

### Category 1: API keys (1)

- /keys
"""


def read(tmp_path, text, name="routes.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_route_list(tmp_path / name).entries


def test_one_route_to_a_line(tmp_path):
    text = """URL
        # remark
        /a  # remark
        - `/b`
        2. c/d

        #/reports
        GET /e
        POST /f
        /g, /h
        "/a",
        http://localhost:3000/i?filter[x]=1   the list
    """
    assert read(tmp_path, text) == [
        *["/a", "/b", "/c/d", "/#/reports", "/e", "/g", "/h"],
        "http://localhost:3000/i?filter[x]=1",
    ]


@pytest.mark.parametrize(
    "parameter",
    [
        *["[id]", "[...id]", "[[...id]]", "<int:id>", "<id>", "{id}", "{id:int}", "{id?}", ":id"],
        *[":id?", ":id*", r":id(\d+)", "$id", "${id}", "(shop)/[id]"],
    ],
)
def test_parameters_have_one_spelling(tmp_path, parameter):
    assert read(tmp_path, f"/orders/{parameter}/edit") == ["/orders/:id/edit"]


@pytest.mark.parametrize(
    "text",
    ['["/a", "b"]', '{"routes": [{"path": "/a"}, {"path": "/b"}], "excluded": [{"path": "/c"}]}'],
)
def test_json(tmp_path, text):
    assert read(tmp_path, text) == ["/a", "/b"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "path,category,visits\n/,Home,1200\n/café,Shop,3"),
        ("r.csv", "sep=;\nvisits;path\n1,5;/\n2,5;/café\n4;Total"),
        ("r.csv", 'Report,,\n,,\n"Page","URL","Parent"\n"A, b\nc","/",""\n"B","/café","/x"'),
        ("r.csv", "Home,/,1\nCafé,/café,2"),
        ("r.csv", "/,/café"),
        ("r.csv", "```csv\nMethod, Route\nGET, /\nPOST, /save\nGET,\nGET, /café\n```"),
        ("r.txt", "Name\tAddress\nHome, sweet\t/\nName\tAddress\nCafé\t/café"),
        ("r.txt", "```\n/\n/café\n```"),
    ],
)
def test_a_spreadsheet_gives_its_column_of_routes(tmp_path, name, text):
    assert read(tmp_path, text, name) == ["/", "/café"]


def test_a_comma_within_a_route_is_no_separator(tmp_path):
    assert read(tmp_path, "URL\n/a?ids=1,2\n/b") == ["/a?ids=1,2", "/b"]
    assert read(tmp_path, "URL\n/a?ids=1,2\n/b", "r.csv") == ["/a?ids=1,2", "/b"]


def test_a_table_whose_routes_are_unclear_is_refused(tmp_path):
    with pytest.raises(BadInput, match="several columns"):
        read(tmp_path, "from,to\n/a,/b", "r.csv")
    with pytest.raises(BadInput, match=r'line 3: "\(not set\)" in column 2'):
        read(tmp_path, "views,path\n7,/a\n2,(not set)", "r.csv")


def test_wildcards_and_regular_expressions(tmp_path):
    text = "/docs/*\n^orders/(?P<pk>\\d+)/$\n/users/{user-id}\n/find/:kind?q=1"
    assert read(tmp_path, text) == [
        *["/docs/:rest", "/orders/:pk/", "/users/:user_id", "/find/:kind?q=1"]
    ]


def test_a_sitemap_gives_its_pages(tmp_path):
    assert read(tmp_path, SITEMAP, "sitemap.xml") == ["http://shop.test/a?b=1&c=2"]


def test_a_free_form_map_gives_only_pages_that_exist(tmp_path):
    assert read(tmp_path, FREE_FORM_MAP, "ROUTE_MAP.md") == [
        *["/", "/orders/:id", "/basket", "/help", "/terms", "/about"],
        *["/settings/api", "/admin/:shop_id"],
    ]


def test_our_own_map_leaves_out_its_excluded_routes(tmp_path):
    assert read(tmp_path, OWN_MAP, "ROUTE_MAP.md") == ["/orders/:id", "/keys"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "lists no pages"),
        ("/a\nthe orders page", 'line 2: "the orders page" is not a path'),
        ("/a\nftp://b", "line 2: .* not an http or https URL"),
        ('["/a",\n', "line 2: not valid JSON"),
        ('["/a", 7]', "entry 2"),
        ('{"pages": []}', 'under "routes"'),
        ("<urlset><url>", "not a valid sitemap"),
        ("<sitemapindex/>", "index of sitemaps"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><urlset/>', "entities"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, text)
