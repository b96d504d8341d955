import json

import pytest

from agent_test.config.config import Config
from agent_test.config.settings import Limits
from agent_test.model.errors import BadInput
from agent_test.routes.lists import reading
from agent_test.routes.lists.reading import read_route_list
from agent_test.run.list_routes import list_file_routes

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
        ("/orders - the list", "line 1: .* Put the route in quotes"),
        ("/orders/Blue #42", "line 1: .* Put the route in quotes"),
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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.txt", "/orders/Blue mug"),
        ("r.txt", "- /orders/Blue mug # the best seller"),
        ("r.txt", '"/orders/Blue mug" the best seller'),
        ("r.txt", "GET /orders/Blue mug\tthe best seller"),
        ("r.csv", "path,visits\n/orders/Blue mug,3"),
        ("r.md", "- `/orders/Blue mug` sells best"),
        ("r.md", "- /orders/Blue mug - the best seller"),
        ("r.md", "| Route | Name |\n|---|---|\n| /orders/Blue mug | Mug |"),
    ],
)
def test_a_space_is_part_of_a_route(tmp_path, name, text):
    assert read(tmp_path, text, name) == ["/orders/Blue mug"]


FORMATS = {
    "lines.txt": "\n".join,
    "line.txt": ", ".join,
    "table.csv": lambda paths: "path,name\n" + "".join(f"{each},é\n" for each in paths),
    "map.md": lambda paths: "".join(f"- `{each}`\n" for each in paths),
    "list.json": lambda paths: json.dumps({"routes": [{"path": each} for each in paths]}),
    "sitemap.xml": lambda paths: "<urlset>{}</urlset>".format(
        "".join(f"<url><loc>{each}</loc></url>" for each in paths)
    ),
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("limit", ["entries", "bytes"])
def test_a_long_list_is_cut_between_two_entries_and_says_so(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(reading, "_ENTRIES_PER_ROUTE", 1 if limit == "entries" else 25)
    monkeypatch.setattr(reading, "MEGABYTE", 2**20 if limit == "entries" else 400)
    paths = [f"/page-{number}/view" for number in range(5000)]
    (tmp_path / name).write_text(FORMATS[name](paths), encoding="utf-8")
    entries, [said] = read_route_list(tmp_path / name)
    assert entries == paths[: len(entries)]
    assert f"first {len(entries):,} entries of {name}" in said

    (tmp_path / name).write_text(FORMATS[name](paths[:100]), encoding="utf-8")
    assert read_route_list(tmp_path / name) == (paths[:100], [])


def test_a_list_gives_its_routes_with_no_app(tmp_path):
    (tmp_path / "r.txt").write_text("/orders/7\n/orders/8\n/shop/Blue mug\n/teams/{team}\n/logout")
    found = list_file_routes(tmp_path / "r.txt", tmp_path, Config(), print)
    assert [each.path for each in found.routes] == [
        "/orders/:id",
        "/shop/Blue%20mug",
        "/teams/:team",
    ]
    assert ([each.path for each in found.excluded], found.limits) == (["/logout"], [])


@pytest.mark.parametrize("end", ["", "/:id"])
def test_a_list_gives_no_more_routes_than_the_limit(tmp_path, end):
    (tmp_path / "r.txt").write_text("\n".join(f"/{name}{end}" for name in "abcde"))
    found = list_file_routes(tmp_path / "r.txt", tmp_path, Config(limits=Limits(routes=3)), print)
    assert len(found.routes) == 3
    assert found.limits == ["the limit of 3 routes was reached (limits.routes)"]
