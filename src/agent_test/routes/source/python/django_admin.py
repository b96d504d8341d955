"""The pages of Django's admin site, which follow from the models registered with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, dirname, join
from typing import Any

from agent_test.model.source_routes import Kind
from agent_test.routes.source.python.listing import Listing
from agent_test.routes.source.python.statements import Tracer
from agent_test.routes.source.python.values import Class, Module, Thing, items

_OF_THE_SITE: dict[str, Kind] = {
    "": "page",
    "login/": "page",
    "logout/": "api",
    "password_change/": "page",
    "password_change/done/": "page",
    "autocomplete/": "api",
    "jsi18n/": "api",
    "r/{content_type_id}/{object_id}/": "redirect",
}
_OF_A_MODEL: dict[str, Kind] = {
    "": "page",
    "add/": "page",
    "{object_id}/history/": "page",
    "{object_id}/delete/": "page",
    "{object_id}/change/": "page",
    "{object_id}/": "redirect",
}
_OF_A_BASE_CLASS: tuple[tuple[str, str, Kind], ...] = (
    (r"\bUserAdmin\b", "{id}/password/", "page"),
    (r"import_export\.admin\.Import", "import/", "page"),
    (r"import_export\.admin\.Import", "process_import/", "api"),
    (r"import_export\.admin\.\w*Export", "export/", "page"),
)
_CONTRIBUTED = {
    "auth": ("group", "user"),
    "sites": ("site",),
    "flatpages": ("flatpage",),
    "redirects": ("redirect",),
}
_ADMIN_FILE = re.compile(r"(^|/)admin(\.py$|/)")


def is_site(thing: Thing) -> bool:
    return _is_default(thing) or thing.is_a("AdminSite")


def _is_default(site: Any) -> bool:
    return isinstance(site, Thing) and bool(re.search(r"\badmin(\.sites)?\.site$", site.dotted))


@dataclass
class Site:
    """One of Django's admin sites."""

    tracer: Tracer
    listing: Listing
    settings: Module | None
    site: Thing

    def read(self, prefix: str, tables: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        """Lists the standard pages, and yields the tables that `get_urls` methods add."""
        for path, kind in _OF_THE_SITE.items():
            self.listing.add_fixed(prefix + path, kind, tables)
        if self.site.cls:
            yield prefix, self._own_urls(self.site.cls)
        for (label, name), (options, files) in self._registered().items():
            start = f"{prefix}{label}/{name}/"
            self.listing.add_fixed(f"{prefix}{label}/", "page", tables, files)
            for path, kind in _OF_A_MODEL.items():
                if path != "add/" or not self._forbids_adding(options):
                    self.listing.add_fixed(start + path, kind, tables, files)
            bases = options.library_bases() if isinstance(options, Class) else [options]
            names = " ".join(base.dotted for base in bases if isinstance(base, Thing))
            for base, path, kind in _OF_A_BASE_CLASS:
                if re.search(base, names):
                    self.listing.add_fixed(start + path, kind, tables, files)
            if isinstance(options, Class):
                yield start, self._own_urls(options)

    def _forbids_adding(self, options: Any) -> bool:
        """Its page would answer 403 to everyone."""
        if not (isinstance(options, Class) and options.owner_of("has_add_permission")):
            return False
        return self.tracer.enter(self.tracer.attribute(options, "has_add_permission"), []) is False

    def _own_urls(self, cls: Class) -> list[Thing]:
        if not cls.owner_of("get_urls"):
            return []
        instance = Thing(cls.node.name, is_call=True, cls=cls)
        table = self.tracer.enter(self.tracer.attribute(instance, "get_urls"), [])
        return [e for e in items(table) if isinstance(e, Thing) and e.name != "get_urls"]

    def _registered(self) -> dict[tuple[str, str], tuple[Any, tuple[str, ...]]]:
        """By app label and model name: the ModelAdmin, and the files behind the pages."""
        installed = items(self.tracer.attribute(self.settings, "INSTALLED_APPS"))
        for file in self._admin_files(installed):
            self.tracer.load_file(file)
        found: dict[tuple[str, str], tuple[Any, tuple[str, ...]]] = {}
        for label, names in _CONTRIBUTED.items() if _is_default(self.site) else ():
            for name in names if f"django.contrib.{label}" in installed else ():
                if name != "user" or self._user_model() == ("auth", "user"):
                    found[label, name] = (Thing(f"{name.title()}Admin"), ())
        for call in list(self.tracer.made):
            if call.name not in ("register", "unregister") or not self._is_for_this_site(call):
                continue
            on_site = isinstance(call.owner, Thing) and is_site(call.owner)
            models = (items(call.argument(0)) or call.args[:1]) if on_site else call.args
            options = call.argument(1, "admin_class") if on_site else next(iter(call.decorated), 0)
            for model in models:
                if (key := self._key(model)) is None:
                    self.listing.gap(call, "the admin's model is only known at run time")
                elif call.name == "unregister":
                    found.pop(key, None)
                else:
                    classes = (each for each in (options, model) if isinstance(each, Class))
                    found[key] = (options, (call.file, *(each.file for each in classes)))
        return found

    def _is_for_this_site(self, call: Thing) -> bool:
        site = call.owner
        if re.search(r"\badmin(\.decorators)?\.register$", call.dotted):
            site = call.kwargs.get("site") or self.tracer.library("django.contrib.admin.site")
        return site is self.site or (_is_default(site) and _is_default(self.site))

    def _admin_files(self, installed: list[Any]) -> list[str]:
        modules = self.tracer.modules
        files = [
            f for f in modules.files if _ADMIN_FILE.search(f) and "register" in modules.text(f)
        ]
        origin = f"{self.settings.name}.py" if self.settings else ""
        folders = set()
        for entry in (each for each in installed if isinstance(each, str)):
            package = re.sub(r"(\.apps?)?\.[A-Z]\w*$", "", entry)
            folders.add(modules.find(package, origin))
        if folders - {None}:
            return [file for file in files if _ADMIN_FILE.split(file)[0] in folders]
        return [file for file in files if modules.project_of(file) == self.listing.app]

    def _user_model(self) -> tuple[str, str]:
        name = self.tracer.attribute(self.settings, "AUTH_USER_MODEL")
        label, _, model = (name if isinstance(name, str) else "auth.User").partition(".")
        return label, model.lower()

    def _key(self, model: Any) -> tuple[str, str] | None:
        if isinstance(model, Class):
            return self._label(model), model.node.name.lower()
        if isinstance(model, Thing) and model.name == "get_user_model":
            return self._user_model()
        if isinstance(model, Thing) and (found := re.search(r"(\w+)\.models\.", model.dotted)):
            return found[1], model.name.lower()
        return None

    def _label(self, model: Class) -> str:
        meta = model.space.names.get("Meta")
        if isinstance(meta, Class) and isinstance(own := meta.space.names.get("app_label"), str):
            return own
        modules = self.tracer.modules
        folder = dirname(re.sub(r"(^|/)(models|admin)/.*", r"\1_", model.file))
        config = modules.text(join(folder, "apps.py"))
        label = re.search(r"""\blabel(?:: str)? = ["'](\w+)""", config)
        return label[1] if label else basename(folder) or modules.tree.root.name
