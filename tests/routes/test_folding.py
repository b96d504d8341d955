"""Which addresses are one route, for apps whose pages are built by hand."""

from dataclasses import replace

import pytest

from agent_test.config.config import read_config
from agent_test.config.settings import Limits
from agent_test.engine.site import Site
from agent_test.model.errors import BadInput
from agent_test.model.page import FieldInfo, Row
from agent_test.model.patterns import PatternRules, RoutePatterns, fits
from agent_test.model.results import PageInfo
from agent_test.model.routes import Discovery, Route
from agent_test.model.scope import match_route
from agent_test.model.secrets.masking import Masker
from agent_test.routes.index import RouteIndex
from agent_test.sweep.links import FoundLink, links_on
from tests.pages import ORIGIN, control, snapshot

WORDS = [a + b for a in ("bo", "ke", "lo", "mi", "nu", "po", "ru", "sa") for b in "dfghklmnpr"]


def built(kind):
    """The skeleton of a detailed template."""
    return [hash((kind, number)) for number in range(20)]


def to(path, label, place="text", **more):
    return control(label, "link", href=ORIGIN + path, shape=place, **more)


def listed(links, place="list", tabular=False):
    return [
        to(path, label, place, row=Row(place, at, len(links), label, tabular, ()))
        for at, (path, label) in enumerate(links)
    ]


def field(name):
    return control(name, "textbox", gesture="fill", entry=FieldInfo("text", key=name))


def new_index(known=None, rules=None):
    patterns = RoutePatterns(known.routes if known else (), rules)
    site = Site(ORIGIN, "/", patterns, Limits(), Masker(), print, check_session=None, reset=None)
    return RouteIndex(site, known), patterns


def loader(app, loads=None):
    async def load(url):
        address = url.removeprefix(ORIGIN)
        if loads is not None:
            loads.append(address)
        page = app(address)
        return page and replace(page, url=url)

    return load


async def crawled(app, rules=None, loads=None):
    (index, patterns), load = new_index(rules=rules), loader(app, loads)
    index.distances.start_at(ORIGIN + "/")
    index.add(FoundLink(ORIGIN + "/"))
    while entry := next((each for each in index.entries.values() if not each.visited), None):
        entry.visited = True
        if page := await load(ORIGIN + index.examples(entry)[0]):
            index.describe(entry, page)
            await index.add_links(links_on(page), load)
    found = index.discovery()
    # The patterns that a resumed run makes from the stored routes agree with the crawl's.
    for each in (patterns, RoutePatterns(found.routes, rules)):
        for route in found.routes:
            assert {each.pattern(address) for address in route.examples} == {route.path}
    return {route.path: route for route in found.routes}


REPOS = ["mara/dotfiles", "harbor/api"]
FILES = {"": ["docs", "go.mod"], "/docs": ["img", "a b.md"], "/docs/img": []}


def code_host(address):
    repo, parts = "/".join(address.split("/")[1:3]), address.split("/")[3:]
    if address == "/":
        feed = [
            (f"/{REPOS[0]}/{kind}/{n}", f"Item {n}")
            for n in range(4)
            for kind in ("issues", "pulls")
        ]
        others = [to("/user/settings", "Settings"), to("/explore", "Explore", shared="top")]
        repos = [to(f"/{each}", each) for each in REPOS]
        return snapshot("/", *repos, *listed(feed), *others, skeleton=built("home"))
    if repo not in REPOS:
        return snapshot("/", field(address), skeleton=built("form"))
    tabs = [to(f"/{repo}/{each}", each.title(), "tabs") for each in ("issues", "pulls")]
    if not parts:
        refs = [to(f"/{repo}/tree/{ref}", ref) for ref in ("main", "feature/x")]
        ranges = [to(f"/{repo}/compare/main...{ref}", "Compare") for ref in ("v1.0", "v2.0")]
        return snapshot("/", *tabs, *refs, *ranges, control("Star"), skeleton=built("repo"))
    if parts[0] == "tree":
        folder = address.partition("/main")[2].partition("/x")[0]
        files = [
            to(f"{address}/{name}".replace(" ", "%20"), name) for name in FILES.get(folder, ())
        ]
        kind = "folder" if folder in FILES else "file"
        return snapshot("/", *files, control(f"Copy {kind}"), skeleton=built(kind))
    kind = "diff" if parts[0] == "compare" else f"list{len(parts)}"
    return snapshot("/", *tabs, control("Filter"), skeleton=built(kind))


async def test_owners_refs_and_files_fold_and_the_tabs_beside_them_do_not():
    assert set(await crawled(code_host)) == {
        *("/", "/explore", "/user/settings", "/:id/:id", "/:id/:id/tree/:path*"),
        *("/:id/:id/issues", "/:id/:id/issues/:id", "/:id/:id/pulls", "/:id/:id/pulls/:id"),
        "/:id/:id/compare/:id",
    }


def many(page_for, count=80, tabular=False):
    def app(address):
        links = [(f"/help/{word}", word.title()) for word in WORDS[:count]]
        return (
            snapshot("/", *listed(links, tabular=tabular)) if address == "/" else page_for(address)
        )

    return app


async def test_any_number_of_pages_with_one_layout_and_their_own_fields_stay_apart():
    routes = await crawled(many(lambda path: snapshot("/", field(path), skeleton=built("form"))))
    assert len(routes) == 1 + 80


async def test_each_address_that_is_folded_on_weak_evidence_is_to_be_loaded():
    weak = (await crawled(many(lambda _: snapshot("/", control("Print")))))["/help/:id"]
    assert sorted(weak.look_alikes) == [f"/help/{word}" for word in WORDS]

    loads = []
    app = many(lambda _: snapshot("/", control("Print")), tabular=True)
    assert (await crawled(app, loads=loads))["/help/:id"].look_alikes == []
    assert len(loads) < 12


async def test_records_whose_controls_vary_fold_and_a_page_of_its_own_among_them_does_not():
    def record(path):
        if path.endswith(WORDS[5]):
            return snapshot("/", field("upload"), skeleton=built("import"))
        own = [control(f"{verb} {path}") for verb in ("Ship", "Refund")]
        return snapshot("/", control("Edit"), control("Print"), *own, skeleton=built("record"))

    assert set(await crawled(many(record, 6))) == {"/", "/help/:id", f"/help/{WORDS[5]}"}


@pytest.mark.parametrize("is_one_page", [True, False], ids=["anchors", "views"])
async def test_anchors_that_unfold_a_part_of_their_page_are_one_route(is_one_page):
    def app(address):
        anchors = [to(f"/#/{word}/get{word}", f"Open {word}", word) for word in WORDS]
        opened = address.partition("#")[2]
        heading = "API" if is_one_page else opened
        own = [field(opened)] if opened else []
        return snapshot("/", *anchors, *own, headings=[heading], skeleton=built("api"))

    assert len(await crawled(app)) == (2 if is_one_page else 1 + len(WORDS))


@pytest.mark.parametrize("is_pending", [True, False])
async def test_routes_of_the_map_are_folded_in_mid_run_unless_their_sweep_has_begun(is_pending):
    load = loader(code_host)
    first, _ = new_index()
    await first.add_links(
        [FoundLink(f"{ORIGIN}/{REPOS[0]}{tab}", ORIGIN) for tab in ("", "/issues")], load
    )
    index, patterns = new_index(first.discovery())
    index.may_merge = lambda _: is_pending

    for address in ("/", f"/{REPOS[1]}"):
        await index.add_links(links_on(await load(ORIGIN + address)), load)

    found = index.discovery(changes_only=True)
    issues = next(route for route in found.routes if route.path == "/:id/:id/issues")
    assert found.merged == (["/mara/dotfiles", "/mara/dotfiles/issues"] if is_pending else [])
    assert ("/mara/dotfiles/issues" in issues.examples) == is_pending
    assert (patterns.pattern("/mara/dotfiles/issues") == issues.path) == is_pending


def wiki(address):
    """`title` names a record or a special page, `action` a page, and the rest neither."""
    query = dict(pair.split("=") for pair in address.partition("?")[2].split("&") if pair)
    title, action = query.get("title", "Main"), query.get("action")
    menu = [to(f"/w.php?title=Special:{each}", each, shared="side") for each in ("Log", "Upload")]
    here = f"/w.php?title={title}"
    if title.startswith("Special:"):
        orders = [to(f"{here}&order={each}", each.title()) for each in ("new", "old")]
        more = {"info": PageInfo(column_headers=[title], row_count=3), "skeleton": built(title)}
        return snapshot("/", *menu, *orders, field(title), headings=[title], **more)
    tabs = [to(f"{here}&action={each}&cb=k{len(address)}x9z", each) for each in ("history", "info")]
    articles = [to(f"/w.php?title={each}", each) for each in ("Main", "Boats", "Tides")]
    own = field(action) if action else control("Print")
    return snapshot("/", *menu, *tabs, *articles, own, headings=[title], skeleton=built(action))


async def test_a_parameter_that_names_a_page_belongs_to_the_route_and_no_other_does():
    routes = await crawled(wiki)
    assert set(routes) == {
        *("/", "/w.php?title=:id", "/w.php?title=Special:Log", "/w.php?title=Special:Upload"),
        *("/w.php?action=history&title=:id", "/w.php?action=info&title=:id"),
    }
    assert len(routes["/w.php?title=:id"].examples) == 3
    address = "/w.php?title=Boats&action=info&oldid=7"
    assert match_route(address, routes) == "/w.php?action=info&title=:id"
    assert match_route("/w.php?title=Special:Log", routes) == "/w.php?title=Special:Log"
    assert [path for path in routes if fits(path, address) and "action" in path] == [
        "/w.php?action=info&title=:id"
    ]


async def test_a_filter_that_empties_a_list_and_a_record_in_the_query_name_no_page():
    def app(address):
        filters = [to(f"/?state={each}", each, shared="side") for each in ("open", "void")]
        if address.startswith("/view"):
            return snapshot("/", control("Edit"), headings=[address], skeleton=built("record"))
        if "void" in address:
            return snapshot(
                "/", *filters, field("q"), headings=["Void"], skeleton=built("list")[:9]
            )
        rows = listed([(f"/view?name={word}", word) for word in WORDS], tabular=True)
        info = PageInfo(column_headers=["Name"], row_count=len(rows))
        return snapshot("/", *filters, field("q"), *rows, info=info, skeleton=built("list"))

    assert set(await crawled(app)) == {"/", "/view"}


def console(address):
    """One script, whose pages are built alike. Only the engines are records."""
    route = address.partition("route=")[2].partition("&")[0]
    menu = [to(f"/i.php?route=/{each}", each.title(), shared="top") for each in WORDS[:3]]
    tools = [to(f"/i.php?route=/tools/{each}", each.title()) for each in WORDS[3:6]]
    tables = [
        to(f"/i.php?route=/{verb}&table={table}", verb.title(), "cell", row=row)
        for at, table in enumerate(WORDS[:4])
        for row in [Row("tables", at, 4, table, True, ())]
        for verb in ("browse", "search")
    ]
    engines = listed([(f"/i.php?route=/engines/{w}", "Show") for w in WORDS], tabular=True)
    links = {f"/{WORDS[0]}": tables, f"/{WORDS[1]}": engines, f"/{WORDS[2]}": tools}.get(route, [])
    own = field("user") if route == f"/{WORDS[0]}" else field("sql")
    return snapshot("/", *menu, *links, own, headings=[route], skeleton=built("frame"))


async def test_a_parameter_that_chooses_the_page_does_so_however_alike_the_pages_are():
    routes = await crawled(console)
    pages = [*WORDS[:3], *(f"tools/{each}" for each in WORDS[3:6]), "browse", "search"]
    assert set(routes) == {"/", "/i.php?route=:id", *(f"/i.php?route=/{each}" for each in pages)}
    assert all("/engines/" in each for each in routes["/i.php?route=:id"].examples)
    assert len(routes["/i.php?route=/browse"].examples) == 4


async def test_a_default_value_and_a_folders_script_are_no_further_routes():
    def app(address):
        kinds = [to(f"/list?type={each}", each.title(), shared="top") for each in ("post", "tag")]
        menu = [*kinds, *(to(each, "Go", shared="top") for each in ("/list", "/index.php", "/faq"))]
        kind = ("tag" if "tag" in address else "post") if "list" in address else "home"
        buttons = [control(f"{verb} {kind}") for verb in ("Add", "Search")]
        info = PageInfo(column_headers=["Name"], row_count=3)
        more = {"headings": [kind], "digest": kind, "info": info, "skeleton": built("list")}
        return snapshot("/", *menu, *buttons, field("q"), **more)

    routes = await crawled(app)
    assert {path: route.same_as for path, route in routes.items()} == {
        "/": ["/index.php"],
        "/faq": [],  # its address is not that of the start page, though it shows the same
        "/list": ["/list?type=post"],
        "/list?type=tag": [],
    }


async def test_a_saved_filter_with_other_columns_and_rows_names_no_page():
    def app(address):
        links = [to(each, "Mine") for each in ("/?c[]=name&op[owner]=%3D", "/?view=mine")]
        columns = ["Name", "State", "Owner"] + ["Due"] * (address == "/")
        info = PageInfo(title="Issues", column_headers=columns, row_count=3)
        return snapshot("/", *links, field("q"), info=info, skeleton=built(address))

    assert set(await crawled(app)) == {"/"}


@pytest.mark.parametrize("is_one_table", [True, False])
async def test_pages_that_differ_only_in_the_rows_of_their_table_are_one_route(is_one_table):
    def app(address):
        if address == "/":
            return snapshot("/", *(to(f"/work/report/{each}", "Details") for each in WORDS[:5]))
        info = PageInfo(title="Report" if is_one_table else address, column_headers=["Open"])
        return snapshot("/", control("Print"), info=info, skeleton=built("report"))

    assert len(await crawled(app)) == (2 if is_one_table else 6)


async def test_the_config_folds_and_keeps_apart_whatever_the_pages_show(tmp_path):
    config = tmp_path / "testagent.config.yaml"
    config.write_text("patterns:\n  fold: /docs/:page*\n  apart: [/help/*, '/?view=*']\n")
    rules = read_config(config).patterns
    assert rules == PatternRules(("/docs/:page*",), ("/help/*", "/?view=*"))

    def app(address):
        rows = listed([(f"/help/{each}", each) for each in ("7", "mug", "cup")], tabular=True)
        others = (to(each, "More") for each in ("/docs/a", "/docs/b/c", "/?view=2", "/?page=2"))
        return snapshot("/", *rows, *others, *[field(address)] * address.startswith("/docs"))

    assert set(await crawled(app, rules)) == {
        *("/", "/?view=2", "/docs/:page*", "/help/7", "/help/mug", "/help/cup")
    }
    config.write_text("patterns: {fold: [/docs]}\n")
    with pytest.raises(BadInput, match="/docs has no parameter"):
        read_config(config)


async def test_one_page_of_each_template_comes_before_the_second_of_any():
    def app(address):
        links = [to(f"/{name}", name.title()) for name in ("boats", "crew", "zones")]
        menu = [to(f"/{name}", name.title(), shared="top") for name in ("yards", "piers")]
        kind = {"/": "home", "/zones": "map"}.get(address, "list")
        return snapshot("/", *menu, *links, field(address), skeleton=built(kind))

    assert list(await crawled(app)) == ["/", "/piers", "/yards", "/zones", "/boats", "/crew"]


def test_a_path_of_any_depth_may_begin_at_the_root(tmp_path):
    config = tmp_path / "testagent.config.yaml"
    config.write_text("patterns: {fold: '/:page*'}")
    known = Discovery(routes=[Route(path="/:page*", examples=["/a/b"]), Route(path="/help")])
    index, _ = new_index(known, read_config(config).patterns)

    for address in ("/help", "/c/d/e"):
        index.add(FoundLink(ORIGIN + address))

    examples = {route.path: route.examples for route in index.discovery().routes}
    assert examples == {"/:page*": ["/a/b", "/c/d/e"], "/help": ["/help"]}


async def test_a_secret_above_a_crowd_of_pages_is_not_named_among_the_limits():
    masker = Masker(["plum-Tree-horse"])
    site = Site(ORIGIN, "/", RoutePatterns(), Limits(), masker, print, None, None)
    links = [FoundLink(f"{ORIGIN}/u/plum-Tree-horse/{each}", ORIGIN) for each in WORDS]

    index = RouteIndex(site)
    await index.add_links(links, loader(lambda _: snapshot("/")))

    found = index.discovery()
    assert "limits.sibling_routes" in found.limits[0]
    assert "plum" not in found.model_dump_json()
