"""Routes of Django, Flask and FastAPI projects, from their source."""

import pytest

from agent_test.routes.source.pages import listing_of
from agent_test.routes.source.python.paths import forms_of, pattern_of
from tests.routes.source_kit import kinds, read

DJANGO = {
    "web/manage.py": 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_.settings.dev")',
    "web/site_/settings/base.py": """
        import os
        ROOT_URLCONF = "site_.urls"
        INSTALLED_APPS = ["django.contrib.auth", "shop.apps.ShopConfig"]
        ADMIN_URL = os.environ.get("ADMIN_URL", "staff/")
    """,
    "web/site_/settings/dev.py": "from .base import *",
    "web/site_/urls.py": """
        from django.conf import settings
        from django.conf.urls.i18n import i18n_patterns
        from django.contrib import admin
        from django.urls import include, path
        from django.views.generic import RedirectView, TemplateView
        urlpatterns = [
            path("", RedirectView.as_view(url="/shop/")),
            path(settings.ADMIN_URL, admin.site.urls),
            path("shop/", include(("shop.urls", "shop"))),
            path("accounts/", include("allauth.urls")),
            path(secret(), TemplateView.as_view(template_name="page.html")),
        ]
        urlpatterns += i18n_patterns(path("about/", TemplateView.as_view()))
    """,
    "web/shop/__init__.py": "",
    "web/shop/urls.py": r"""
        from django.contrib.auth.decorators import login_required
        from django.urls import include, path, re_path
        from rest_framework.routers import SimpleRouter
        from . import views
        router = SimpleRouter()
        router.register("orders", views.Orders)
        ORDER = r"^orders/(?P<pk>\d+)"
        urlpatterns = [
            path("", views.OrderList.as_view()),
            re_path(rf"{ORDER}/(edit|notes)/?$", login_required(views.order)),
            path("orders/<int:pk>/", include([
                path("pay/", views.pay), path("row/", views.row), path("seen/", views.seen),
            ])),
            path("api/", include(router.urls)),
            *[path(f"{name}/", views.latest) for name in ("new", "last")],
        ]
    """,
    "web/shop/views.py": """
        from django.shortcuts import redirect, render
        from django.views.decorators.http import require_POST
        from django.views.generic import ListView
        from rest_framework import decorators, viewsets
        from .models import Order
        class OrderList(ListView):
            model = Order
        class Orders(viewsets.ModelViewSet):
            @decorators.action(detail=True)
            def items(self, request, pk): ...
        def _shown(request):
            return render(request, "page.html")
        def order(request, pk):
            response = _shown(request)
            return response
        @require_POST
        def pay(request, pk):
            return _shown(request)
        def row(request, pk):
            return render(request, "row.html")
        def seen(request, pk):
            Order.objects.get(pk=pk).save()
            return _shown(request)
        def latest(request):
            return redirect("/shop/")
    """,
    "web/shop/models.py": "class Order: ...\nclass Note: ...",
    "web/shop/admin.py": """
        from django.contrib import admin
        from django.contrib.auth.models import Group
        from django.urls import path
        from . import models, views
        admin.site.unregister(Group)
        admin.site.register([models.Note])
        @admin.register(models.Order)
        class OrderAdmin(admin.ModelAdmin):
            def has_add_permission(self, request):
                return False
            def get_urls(self):
                own = [path("chart/", self.admin_site.admin_view(views.order))]
                return own + super().get_urls()
    """,
    "web/unused/admin.py": "from django.contrib import admin\nclass X: ...\nadmin.site.register(X)",
    "web/shop/templates/page.html": "{% extends 'base.html' %}",
    "web/shop/templates/row.html": "<tr></tr>",
    "web/shop/templates/shop/order_list.html": "{% extends 'base.html' %}",
}


def test_django(tmp_path):
    reading = read(tmp_path, DJANGO)
    found = kinds(reading)
    assert {path: kind for path, kind in found.items() if not path.startswith("/staff/")} == {
        "/": "redirect",
        "/en-us/about/": "page",
        "/shop/": "page",
        "/shop/orders/:pk/edit/": "page",
        "/shop/orders/:pk/notes/": "page",
        "/shop/orders/:pk/pay/": "api",
        "/shop/orders/:pk/row/": "api",
        "/shop/orders/:pk/seen/": "page",
        "/shop/api/orders/": "api",
        "/shop/api/orders/:pk/": "api",
        "/shop/api/orders/:pk/items/": "api",
        "/shop/new/": "redirect",
        "/shop/last/": "redirect",
    }
    assert {route.app for route in reading.routes} == {"web"}
    listed = next(route for route in reading.routes if route.path == "/shop/")
    assert listed.files == ("web/shop/views.py", "web/shop/templates/shop/order_list.html")
    assert reading.gaps == [
        "web/site_/urls.py, line 11: the routes of allauth.urls are not in this folder.",
        "web/site_/urls.py, line 12: the path is only known at run time.",
    ]


def test_the_admin_site_has_the_registered_models_of_installed_apps(tmp_path):
    found = kinds(read(tmp_path, DJANGO))
    adds = {path for path in found if path.endswith("/add/")}
    assert adds == {"/staff/auth/user/add/", "/staff/shop/note/add/"}
    for path in ("shop/", "shop/order/chart/", "shop/order/:object_id/change/"):
        assert found[f"/staff/{path}"] == "page"


def test_what_is_no_page_to_open_is_excluded_with_its_reason(tmp_path):
    found = listing_of(read(tmp_path, DJANGO))
    reasons = {each.path: each.reason for each in found.excluded}
    assert reasons["/"] == "redirects to /shop/"
    assert reasons["/staff/login/"] == "sign-in page"
    assert reasons["/shop/api/orders/"] == "API endpoint"
    assert reasons["/staff/shop/note/:object_id/delete/"] == "may change data when opened"
    assert reasons["/shop/orders/:pk/seen/"] == "its code changes data when it is opened"
    assert not reasons.keys() & {route.path for route in found.routes}


def test_flask(tmp_path):
    files = {
        "config.py": 'class Config:\n    TEAM_PREFIX = "/team"',
        "app/__init__.py": """
            from flask import Flask
            from flask_restful import Api
            def create_app(config=None):
                app = Flask(__name__)
                from app.shop import bp, dead
                from app import team
                app.register_blueprint(bp, url_prefix="/store")
                app.register_blueprint(team.bp, url_prefix=app.config["TEAM_PREFIX"])
                Api(app, prefix="/api").add_resource(team.Members, "/members", "/members/<id>")
                return app
        """,
        "app/shop/__init__.py": """
            from flask import Blueprint
            bp = Blueprint("shop", __name__, url_prefix="/replaced")
            cart = Blueprint("cart", __name__, url_prefix="/cart")
            dead = Blueprint("dead", __name__)
            bp.register_blueprint(cart)
            from . import views
        """,
        "app/shop/views.py": """
            from flask import jsonify, redirect, render_template
            from . import bp, cart, dead
            @bp.route("/")
            @bp.route("/<int:id>-<slug>/files/<path:name>")
            def index(): return render_template("x.html"), 200
            @cart.post("/")
            def add(): return redirect("/")
            @cart.get("/")
            def show(): return render_template("x.html")
            @cart.route("/size")
            def size(): return jsonify(1)
            @cart.route("/form")
            def form():
                helper = Helper("form.html")
                return helper.answer()
            @cart.route("/feed")
            def feed(): return Response(render_template("feed.xml"))
            @dead.route("/never")
            def never(): return render_template("x.html")
        """,
        "app/team.py": """
            import flask, flask.views, flask_restful
            bp = flask.Blueprint("team", __name__)
            class Members(flask_restful.Resource): ...
            class Home(flask.views.MethodView):
                def get(self): return flask.redirect("/store/")
            def register(view, *rules):
                for rule in rules:
                    bp.add_url_rule(rule, view_func=view.as_view("home"))
            register(Home, "", "/%s" % "home")
        """,
        "app/templates/form.html": "<html>",
        "tests/test_app.py": "app = Flask('t')\n@app.route('/of-a-test')\ndef f(): ...",
    }
    assert kinds(read(tmp_path, files)) == {
        "/store/": "page",
        "/store/:id/files/:name*": "page",
        "/store/cart/": "page",
        "/store/cart/size": "api",
        "/store/cart/form": "page",
        "/store/cart/feed": "api",
        "/team": "redirect",
        "/team/home": "redirect",
        "/api/members": "api",
        "/api/members/:id": "api",
    }


def test_fastapi_apps_of_a_monorepo_keep_their_own_modules(tmp_path):
    files = {}
    for name in ("billing", "crm"):
        files |= {
            f"{name}/pyproject.toml": "",
            f"{name}/app/config.py": f"""
                from pydantic_settings import BaseSettings
                class Settings(BaseSettings):
                    root: str = "/{name}"
                settings = Settings()
            """,
            f"{name}/app/main.py": """
                from fastapi import FastAPI
                from fastapi.responses import HTMLResponse
                from app import users
                from app.config import settings
                app, inner = FastAPI(openapi_url=None), FastAPI(redoc_url=None)
                inner.include_router(users.router, prefix="/v1")
                app.mount(settings.root, inner)
                @app.get("/", response_class=HTMLResponse)
                async def home(): return cached
            """,
            f"{name}/app/users.py": """
                from fastapi import APIRouter
                class Guarded(APIRouter):
                    def __init__(self, below):
                        super().__init__(prefix="/" + below)
                router = Guarded("users")
                @router.get("/{user_id}")
                async def user(user_id): return {"id": user_id}
            """,
        }
    routes = read(tmp_path, files).routes
    assert {(route.path, route.kind) for route in routes if route.app == "crm"} == {
        ("/", "page"),
        ("/crm/docs", "page"),
        ("/crm/openapi.json", "api"),
        ("/crm/v1/users/:user_id", "api"),
    }
    assert "/billing/v1/users/:user_id" in {r.path for r in routes if r.app == "billing"}


def test_nothing_is_run_and_odd_code_costs_no_route(tmp_path):
    marker = tmp_path / "ran"
    code = f"""
        import os, pathlib
        from flask import Flask
        from loop import *
        pathlib.Path({str(marker)!r}).touch()
        open({str(marker)!r}, "w")
        app = Flask(__name__)
        def first[T](items: list[T]) -> T: ...
        def endless(n): return endless(n) + endless(n)
        endless(1)
        text, many = "ab", [1, 2]
        for _ in {list(range(64))}:
            text, many = text + text, many + many
        wide = "{{:>99999999999}}".format(1) + "%99999999999s" % 1
        print "of Python 2"
        @app.route("/")
        def home():
            try:
                return f"<h1>{{os.environ["A"]}}</h1>" and render_template("a.html")
            except KeyError, OSError:
                return render_template("a.html")
    """
    files = {"app.py": code, "loop.py": "from app import *", "bad.py": "Flask(\0"}
    reading = read(tmp_path, files)
    assert kinds(reading) == {"/": "page"}
    assert [gap.partition(":")[0] for gap in reading.gaps] == ["app.py, line 15", "bad.py, line 1"]
    assert not marker.exists()


@pytest.mark.parametrize(
    ("expression", "patterns"),
    [
        (r"^a/(?P<year>[0-9]{4})/(\w+)/$", ["/a/:year/:id/"]),
        (r"^a(?:/page-(?P<n>\d+))?/?$", ["/a/", "/a/:n/"]),
        (r"^(?P<kind>new|old)\.html\Z", ["/new.html", "/old.html"]),
        (r"^wiki/(?P<title>.*)$", ["/wiki/:title*"]),
        (r"^(?!api)u/(?P<name>[^/)]+)\.json$", ["/u/:name.json"]),
    ],
)
def test_regular_expressions(expression, patterns):
    assert list(map(pattern_of, forms_of(expression))) == patterns


def test_a_restx_namespace_may_be_named_by_keyword(tmp_path):
    app = """
        from flask import Flask
        from flask_restx import Api, Resource
        app = Flask(__name__)
        todos = Api(app).namespace(name="todos")
        @todos.route("/<int:id>")
        class Todo(Resource):
            def get(self, id): ...
    """
    assert kinds(read(tmp_path, {"app.py": app})) == {"/todos/:id": "api"}
