"""`--source` and `--diff`: which routes are chosen, and what is opened."""

import json
import re

import pytest

from agent_test.command.base import Context
from agent_test.config.config import Config, read_config
from agent_test.model.errors import BadInput
from agent_test.model.scope import Scope
from agent_test.model.source_routes import SourceRoute
from agent_test.routes.changed import affected_routes
from agent_test.routes.filling import from_config, from_links
from agent_test.routes.source.merging import as_served
from agent_test.run.list_routes import list_routes
from agent_test.run.options import RoutesOptions
from tests.command import Command
from tests.planted import links
from tests.routes.source_kit import committed, git, write
from tests.site_kit import PATIENT, Reply, page, run_on

pytestmark = pytest.mark.usefixtures("lean_commands")


def view(*paths, returns="render_template('plain.html')"):
    return "".join(f"@app.route('{path}')\n" for path in paths) + f"def v(): return {returns}\n"


SHOP = {
    "shop/__init__.py": "from flask import Flask\napp = Flask(__name__)\n"
    "from shop import hooks, home, goods, api, feed",
    "shop/hooks.py": "",
    "shop/prices.py": "",
    "shop/stock.py": "",
    "shop/home.py": "from shop import app\n"
    + view("/", "/hidden", "/off", "/login", "/users/<name>", "/teams/<int:id>", "/clear-cache")
    + view("/help", returns="render_template('help.html')"),
    "shop/goods.py": "from shop import app, prices\n"
    + view("/goods/<slug>", "/goods/<slug>/notes", "/goods/<slug>/delete"),
    "shop/api.py": "from shop import app, stock\n" + view("/api/stock", returns="{}"),
    "shop/feed.py": "from shop import app\n" + view("/feed", returns="{}"),
    "shop/templates/base.html": "<html>",
    "shop/templates/plain.html": "{% extends 'base.html' %}",
    "shop/templates/help.html": "{% extends 'base.html' %}{% include 'parts/faq.html' %}"
    "<script src=\"{{ url_for('static', filename='help.js') }}\"></script>",
    "shop/templates/parts/faq.html": "",
    "shop/static/help.js": "fetch('/api/stock')",
    "requirements.txt": "flask",
    "README.md": "",
}
PAGES = ["/", "/help", "/goods/:id", "/goods/mug/notes"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return committed(tmp_path_factory.mktemp("shop"), SHOP)


@pytest.fixture
def shop(repository):
    yield repository
    git(repository, "reset", "--hard")
    git(repository, "clean", "-fd")


def chosen(folder, ref="main"):
    affected = affected_routes(ref, folder, lambda _: None)
    return {path: reason for path in PAGES if (reason := affected.reason(path))}


@pytest.mark.parametrize(
    ("file", "routes", "reason"),
    [
        ("shop/prices.py", PAGES[2:], "shop/prices.py changed, used by shop/goods.py"),
        ("shop/templates/parts/faq.html", ["/help"], "used by shop/templates/help.html"),
        ("shop/static/help.js", ["/help"], "shop/static/help.js changed"),
        ("shop/stock.py", ["/help"], "shop/static/help.js calls /api/stock"),
        ("shop/templates/base.html", PAGES, "shop/templates/base.html changed"),
        ("shop/hooks.py", PAGES, "used by shop/__init__.py"),
        ("shop/feed.py", PAGES, "any page may use /feed"),
        ("requirements.txt", PAGES, "cannot be traced"),
        ("shop/new_plugin.py", PAGES, "cannot be traced"),
        ("README.md", [], ""),
        ("tests/test_shop.py", [], ""),
        ("server.log", [], ""),
    ],
)
def test_a_change_selects_the_routes_that_it_can_affect(shop, file, routes, reason):
    write(shop, {file: SHOP.get(file, "") + "\n# changed"})
    found = chosen(shop)
    assert list(found) == routes
    assert all(reason in each for each in found.values())


def test_what_the_source_cannot_rule_out_is_selected(shop):
    write(shop, {"shop/prices.py": "# changed"})
    affected = affected_routes("main", shop, lambda _: None)
    assert "does not show" in affected.reason("/of-a-plugin")
    assert affected.under("/app/").reason("/app/help") is None
    (shop / "shop/stock.py").unlink()
    assert chosen(shop)["/"] == "shop/stock.py is gone, which cannot be traced to routes"


def test_only_the_changes_of_the_branch_count_also_outside_the_folder(tmp_path):
    committed(tmp_path, {f"web/{name}": text for name, text in SHOP.items()})
    git(tmp_path, "branch", "topic")
    committed(tmp_path, {"web/requirements.txt": "flask>3"})
    git(tmp_path, "switch", "topic")
    committed(tmp_path, {"web/shop/prices.py": "# changed"})
    assert list(chosen(tmp_path / "web")) == PAGES[2:]
    committed(tmp_path, {"shared/money.py": ""})
    assert chosen(tmp_path / "web")["/"].startswith("../shared/money.py changed")


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", "main..main"])
def test_a_ref_that_is_no_commit_is_refused(shop, ref):
    with pytest.raises(BadInput, match="knows no commit"):
        chosen(shop, ref)


def test_parameters_come_from_the_config_or_from_links(tmp_path):
    text = "parameters:\n  id: 7\n  /u/[name]/: [a b, ann]\n  /a/:id/:rest*: {rest: x/y}"
    given = read_config(write(tmp_path, {"c.yaml": text}) / "c.yaml").parameters
    assert from_config("/u/:name", given) == ["/u/a%20b", "/u/ann"]
    assert from_config("/a/:id/:rest*", given) == ["/a/7/x/y"]
    assert from_config("/b/:id/:other", given) == []
    seen = [("/u/:id/edit", "/u/7/edit?tab=1"), ("/u/me", "/u/me"), ("/v/:id", "/v/8")]
    assert from_links("/u/:pk/notes", seen) == ["/u/7/notes"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [("/u: 1", "has no parameter"), ("/u/:id: {di: 1}", "unknown key"), ("id: ../x", "a value")],
)
def test_a_mistake_under_parameters_is_named(tmp_path, entry, message):
    with pytest.raises(BadInput, match=f"line 2.*{message}"):
        read_config(write(tmp_path, {"c.yaml": f"parameters:\n  {entry}"}) / "c.yaml")


def test_of_several_apps_the_one_that_runs_is_taken_under_its_base_path():
    apps = {"web": ["/", "/orders"], "docs": ["/", "/guide", "/:slug"]}
    routes = [SourceRoute(path, "page", "flask", app) for app in apps for path in apps[app]]
    served = as_served(routes, "/app/", ["/app/", "/app/orders"])
    assert [route.path for route in served] == ["/app/", "/app/orders"]


def test_routes_from_source_alone_need_no_app(shop, tmp_path):
    code, output = Command(tmp_path).finish("routes", "--source", str(shop), "--json")
    found = json.loads(output[output.index("{") :])
    assert code == 0
    assert {"path": "/login", "reason": "sign-in page"} in found["excluded"]
    assert found["unfilled"] == ["/goods/:slug", "/goods/:slug/notes", "/teams/:id", "/users/:name"]
    assert "| /hidden |" in (tmp_path / "ROUTE_MAP.md").read_text(encoding="utf-8")


@pytest.fixture
def site(serve):
    plain = page("<p>Nothing to do here.</p>")
    broken = page("<p>Failed to load the help</p>", "throw new Error('``` @all <img src=x>')")
    return serve(
        {"/": page(links(["/goods/mug", "/help", "/plugin"])), "/help": broken}
        | dict.fromkeys(["/hidden", "/plugin", "/goods/*", "/users/*", "/clear-cache"], plain)
        | {"/off": Reply("No", 404)}
    )


async def test_the_source_is_merged_with_the_crawl(shop, site, tmp_path):
    config = Config(limits=PATIENT, parameters={"": {"name": ("ann",)}})
    options = RoutesOptions(site.url, tmp_path, workers=2, source=shop)
    found = await list_routes(options, Context(config, print))
    examples = {route.path: route.examples for route in found.routes}
    assert examples["/goods/:slug"] == ["/goods/mug"]
    assert examples["/goods/:slug/notes"] == ["/goods/mug/notes"]
    assert examples["/users/:name"] == ["/users/ann"]
    assert examples["/plugin"] == ["/plugin"]
    assert found.unlinked() == ["/goods/:slug/notes", "/hidden", "/users/:name"]
    assert found.unfilled() == ["/teams/:id"]
    assert {each.path: each.reason for each in found.excluded} == {
        "/clear-cache": "may change data when opened",
        "/goods/:slug/delete": "may change data when opened",
        "/login": "sign-in page",
        "/off": "nothing links to it, and it answers 404",
    }
    assert not [call for call in site.calls if re.search("delete|clear|api|feed|:", call.path)]


async def test_a_run_tests_what_changed_and_writes_a_comment(shop, site, tmp_path, monkeypatch):
    monkeypatch.delattr("agent_test.routes.search.read_source")  # the diff has read it

    options = {"scope": Scope(diff="main"), "source": shop, "yes": False}
    idle = await run_on(site.url, tmp_path, **options)
    assert (idle.exit_code, idle.routes, site.calls) == (0, {}, [])

    write(shop, {"shop/templates/parts/faq.html": "changed"})
    run = await run_on(site.url, tmp_path, **options)
    assert sorted(run.routes) == ["/help", "/plugin"]
    assert (run.exit_code, run.found) == (1, [("js-error", "/help")])
    assert "| /help | shop/templates/parts/faq.html changed, used by" in run.report
    comment = (tmp_path / "monkey-test-reports/comment.md").read_text(encoding="utf-8")
    outside = re.sub(r"(?ms)^(`{3,})text$.*?^\1$", "", comment)
    assert "``` @all <img src=x>" in comment
    assert "1 finding" in outside
    assert not re.search("[@<`]", outside)


@pytest.mark.slow
def test_a_suite_explores_what_changed(shop, site):
    command, words = Command(shop), ("suite", "explore", site.url, "--no-model", "--diff", "main")
    code, output = command.finish(*words)
    assert (code, site.calls) == (0, []), output

    write(shop, {"shop/prices.py": "# changed"})
    code, output = command.finish(*words)
    assert code == 0, output
    assert "/goods/:slug/notes: shop/prices.py changed, used by shop/goods.py" in output
    (seen,) = shop.rglob("perception.json")
    assert [each["route"] for each in json.loads(seen.read_bytes())["journeys"]] == ["/plugin"]


def test_a_page_that_picks_a_template_at_run_time_follows_every_template(tmp_path):
    committed(tmp_path, SHOP | {"shop/templates/plain.html": "<html>{% include name %}"})
    write(tmp_path, {"shop/stock.py": "# changed"})
    assert list(chosen(tmp_path)) == ["/help"]
    write(tmp_path, {"shop/templates/parts/faq.html": "changed"})
    assert chosen(tmp_path)["/"] == "shop/templates/plain.html picks a template at run time"
