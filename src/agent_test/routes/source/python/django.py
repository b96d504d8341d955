"""Django's URL tables, from `ROOT_URLCONF` down."""

import re
from collections.abc import Iterator
from typing import Any

from agent_test.model.source_routes import Kind, SourceReading
from agent_test.routes.source.python import django_admin
from agent_test.routes.source.python.listing import Listing
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.paths import forms_of, with_parameters
from agent_test.routes.source.python.routers import read_ninja
from agent_test.routes.source.python.statements import Tracer
from agent_test.routes.source.python.templates import Templates
from agent_test.routes.source.python.values import Class, Function, Module, Thing, items
from agent_test.routes.source.python.views import Views

_NAMES_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["']\]?\s*[,=]\s*["']([\w.]+)""")
_BUILT_IN: dict[str, dict[str, Kind]] = {
    "django.contrib.auth.urls": {
        "login/": "page",
        "logout/": "api",
        "password_change/": "page",
        "password_change/done/": "page",
        "password_reset/": "page",
        "password_reset/done/": "page",
        "reset/{uidb64}/{token}/": "page",
        "reset/done/": "page",
    },
    "django.conf.urls.i18n": {"setlang/": "api"},
    "django.contrib.flatpages.urls": {"{url*}": "page"},
    "rest_framework.urls": {"login/": "page", "logout/": "api"},
}
_OF_THE_LIST = ("list", "create")
_OF_A_RECORD = ("retrieve", "update", "partial_update", "destroy")
_MAX_NESTING = 12


def read_django(modules: Modules, templates: Templates, reading: SourceReading) -> None:
    done: set[str] = set()
    for settings in _settings_files(modules):
        tracer = Tracer(modules)
        space = tracer.load_file(settings)
        module = Module(settings.removesuffix(".py").removesuffix("/__init__"))
        tracer.library("django.conf").attributes["settings"] = module
        name = tracer.lookup("ROOT_URLCONF", space)
        root = tracer.imported(name, settings) if isinstance(name, str) else None
        if isinstance(root, Module) and root.name not in done:
            done.add(root.name)
            app = modules.project_of(settings)
            listing = Listing(reading, Views(tracer, templates), "django", app)
            _Tables(tracer, listing, module).include(root, "", (settings,), Thing(""))
    if not done:
        _read_without_settings(modules, templates, reading)


def _settings_files(modules: Modules) -> Iterator[str]:
    """Those that `manage.py`, `wsgi.py` or `asgi.py` names, then any other with a ROOT_URLCONF."""
    served = set()
    for file in modules.files:
        if file.rpartition("/")[2] in ("manage.py", "wsgi.py", "asgi.py"):
            for dotted in _NAMES_SETTINGS.findall(modules.text(file)):
                name = modules.find(dotted, file)
                if name and (settings := modules.file_of(name)):
                    served.add(settings)
                    yield settings
    for file in modules.matching(re.compile(r"ROOT_URLCONF\s*[:=]")):
        if file not in served:
            yield file


def _read_without_settings(modules: Modules, templates: Templates, reading: SourceReading) -> None:
    """A reusable app: each table that no other includes counts as being at the root."""
    files = modules.matching(re.compile(r"urlpatterns\b"))
    tracer = Tracer(modules)
    views = Views(tracer, templates)
    found: dict[str, SourceReading] = {}
    for file in files:
        found[file] = SourceReading()
        listing = Listing(found[file], views, "django", modules.project_of(file))
        patterns = tracer.lookup("urlpatterns", tracer.load_file(file))
        _Tables(tracer, listing, None).include(items(patterns), "", (file,), Thing(""))
    included = {
        table for each in found.values() for r in each.routes for table in r.declared_in[1:]
    }
    for file, each in found.items():
        if file not in included:
            reading.routes += each.routes
            reading.gaps += each.gaps


class _Tables:
    def __init__(self, tracer: Tracer, listing: Listing, settings: Module | None) -> None:
        self._tracer = tracer
        self._listing = listing
        self._settings = settings
        self._open: list[int] = []

    def include(self, table: Any, prefix: str, files: tuple[str, ...], at: Thing) -> None:
        if id(table) in self._open or len(self._open) > 3 * _MAX_NESTING:
            return
        self._open.append(id(table))
        self._include(table, prefix, files, at)
        self._open.pop()

    def _include(self, table: Any, prefix: str, files: tuple[str, ...], at: Thing) -> None:
        match table:
            case str() if table in _BUILT_IN:
                for path, kind in _BUILT_IN[table].items():
                    self._listing.add_fixed(prefix + path, kind, files)
            case str():
                self.include(self._tracer.imported(table, files[-1]), prefix, files, at)
            case Module():
                space = self._tracer.load(table)
                if space.file not in files[1:]:
                    patterns = self._tracer.attribute(table, "urlpatterns")
                    self.include(patterns, prefix, (*files, space.file), at)
            case tuple([patterns, str() | None, *_]):
                self.include(patterns, prefix, files, at)
            case [] if at.name == "include":
                self._listing.gap(at, "what is included here is only known at run time")
            case list() | tuple():
                for entry in table:
                    self.include(entry, prefix, files, at)
            case Thing(name="path" | "re_path" | "url", is_call=True):
                self._entry(table, prefix, (*files, table.file))
            case Thing(name="include" | "format_suffix_patterns", is_call=True):
                self.include(table.argument(0, "arg", "urlpatterns"), prefix, files, table)
            case Thing(name="i18n_patterns"):
                if table.kwargs.get("prefix_default_language") is not False:
                    code = self._tracer.attribute(self._settings, "LANGUAGE_CODE")
                    prefix += f"{code if isinstance(code, str) else 'en-us'}/"
                self.include(table.args, prefix, files, table)
            case Thing(name="urls" | "get_urls", owner=Thing() as owner) if self._is_source(owner):
                self._generated(owner, prefix, files)
            case Thing(name="static" | "staticfiles_urlpatterns" | "debug_toolbar_urls"):
                pass
            case Thing(is_call=False) if table.dotted in _BUILT_IN:
                self.include(table.dotted, prefix, files, at)
            case Thing() if at.file:
                self._listing.gap(at, f"the routes of {table.dotted} are not in this folder")
            case _:
                self._listing.reading.gaps.append(
                    f"{at.place if at.file else files[-1]}: some routes are only known at run time."
                )

    def _entry(self, entry: Thing, prefix: str, files: tuple[str, ...]) -> None:
        route, view = entry.argument(0, "route", "regex"), entry.argument(1, "view")
        if not isinstance(route, str):
            self._listing.gap(entry)
            return
        if isinstance(view, str):
            view = self._tracer.named(view, entry.file)
        is_table = isinstance(view, list | tuple) or (
            isinstance(view, Thing) and view.name in ("include", "urls")
        )
        for form in [with_parameters(route)] if entry.name == "path" else forms_of(route):
            if is_table:
                self.include(view, prefix + form, files, entry)
            elif not (isinstance(view, Thing) and view.dotted == "django.views.static.serve"):
                self._listing.add(prefix + form, view, files)

    def _is_source(self, owner: Thing) -> bool:
        return django_admin.is_site(owner) or _is_router(owner) or owner.is_a("NinjaAPI")

    def _generated(self, owner: Thing, prefix: str, files: tuple[str, ...]) -> None:
        if owner.is_a("NinjaAPI"):
            read_ninja(self._tracer, self._listing, owner, prefix, files)
        elif _is_router(owner):
            self._rest_router(owner, prefix, (*files, owner.file))
        else:
            site = django_admin.Site(self._tracer, self._listing, self._settings, owner)
            for below, table in site.read(prefix, files):
                self.include(table, below, files, owner)

    def _rest_router(self, router: Thing, prefix: str, files: tuple[str, ...]) -> None:
        """Django REST framework's."""
        slash = "" if router.kwargs.get("trailing_slash") is False else "/"
        if router.is_a("DefaultRouter"):
            self._listing.add_fixed(prefix, "api", files)
        for call in router.calls_of("register"):
            route, views = call.argument(0, "prefix"), call.argument(1, "viewset")
            if not isinstance(route, str):
                self._listing.gap(call)
            elif isinstance(views, Class):
                for below in self._viewset_paths(views):
                    path = f"{prefix}{forms_of(route)[0]}{below}{slash}"
                    self._listing.add_fixed(path, "api", files, (views.file,))

    def _viewset_paths(self, views: Class) -> Iterator[str]:
        bases = " ".join(base.name.lower() for base in views.library_bases())
        field = self._tracer.attribute(views, "lookup_field")
        record = f"/{{{field if isinstance(field, str) else 'pk'}}}"
        for path, actions in (("", _OF_THE_LIST), (record, _OF_A_RECORD)):
            if "modelviewset" in bases or any(views.owner_of(a) or a in bases for a in actions):
                yield path
        for each in views.lineage():
            for name, member in list(each.space.names.items()):
                for mark in member.decorators if isinstance(member, Function) else ():
                    if isinstance(mark, Thing) and mark.name == "action":
                        own = mark.kwargs.get("url_path")
                        start = record if mark.argument(1, "detail") is True else ""
                        yield f"{start}/{forms_of(own)[0] if isinstance(own, str) else name}"


def _is_router(owner: Thing) -> bool:
    return owner.is_a("DefaultRouter", "SimpleRouter")
