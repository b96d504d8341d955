"""Routes of Next.js, from the folders `app` and `pages` and from next.config."""

import re

from agent_test.routes.source.js import paths
from agent_test.routes.source.js.modules import folders_above, join
from agent_test.routes.source.js.project import NOT_FOUND, App, Project
from agent_test.routes.source.js.redirects import redirect_of
from agent_test.routes.source.js.values import Record

_ENDINGS = ("tsx", "ts", "jsx", "js")
_AROUND = ("layout", "template", "loading", "error", "not-found", "global-error", "default")
_GENERATED = {"sitemap": "sitemap.xml", "robots": "robots.txt", "manifest": "manifest.webmanifest"}
_LOCALE = re.compile(r"^/:(locale|lang|language|lng)(?=/|$)")
_HIDES_LOCALE = re.compile(
    r"""Response\.rewrite\(|['"](as-needed|never|rewrite|rewriteDefault)['"]|\bi18nRouter\("""
)
_EVERYWHERE = ("middleware", "proxy", "instrumentation-client")


def read(project: Project) -> None:
    js = project.js
    for folder in project.folders_of("next.config", "next"):
        config = project.config(folder, "next.config")
        with project.reading(folder):
            entries = project.existing(folder, "next.config", "mdx-components", *_EVERYWHERE)
            entries += project.existing(join(folder, "src"), "mdx-components", *_EVERYWHERE)
            app = App("next", folder, project.base(js.get(config, "basePath")), tuple(entries))
            endings = js.strings(js.get(config, "pageExtensions")) or _ENDINGS
            page_file = re.compile(rf"(.+?)\.(?:{'|'.join(map(re.escape, endings))})")
            before = len(project.routes)
            for name, reader in (("app", _app_route), ("pages", _pages_route)):
                homes = (join(folder, name), join(folder, "src", name))
                home = next(filter(project.tree.below, homes), homes[0])
                for file, names in project.inside(home):
                    if stem := page_file.fullmatch(names[-1]):
                        with project.reading(file):
                            reader(project, app, home, file, [*names[:-1], stem[1]])
            if len(project.routes) > before:
                _configured(project, app, config)


def _app_route(project: Project, app: App, home: str, file: str, names: list[str]) -> None:
    *folders, stem = names
    # `_private` folders have no address, and `(.)photo` shows another route's in a dialog.
    if any(name.startswith(("_", "(.")) for name in folders):
        return
    shown = (name for name in folders if not paths.is_group(name) and not name.startswith("@"))
    path = paths.joined(*(paths.from_brackets(name).replace("%5F", "_") for name in shown))
    if _LOCALE.match(path) and _hides_locale(project, app):
        path = paths.joined(_LOCALE.sub("", path))
    if stem == "route" or (stem in _GENERATED and (not folders or stem == "sitemap")):
        project.add(app, paths.joined(path, _GENERATED.get(stem, "")), "api", [file])
    elif stem == "page":
        in_slot = any(name.startswith("@") for name in folders)
        if in_slot and path.endswith(("*", "*?")):
            return  # it only empties the slot on other pages
        above = [each for each in folders_above(file) if len(each) >= len(home)]
        files = [file, *(each for folder in above for each in project.existing(folder, *_AROUND))]
        files += [each for folder in above for each in _in_slots(project, folder)]
        _page(project, app, path, files, ("default",))


def _hides_locale(project: Project, app: App) -> bool:
    """Whether middleware serves `app/[locale]/cart` at `/cart`, by its own hand or next-intl's."""
    middleware = [file for file in app.entries if re.search(r"(middleware|proxy)\.\w+$", file)]
    for _ in range(2):  # its settings are often a file or two away
        middleware += [each for file in middleware for each in project.imports.of(file)]
    return any(_HIDES_LOCALE.search(project.tree.text(file)) for file in dict.fromkeys(middleware))


def _in_slots(project: Project, folder: str) -> list[str]:
    """A layout renders its `@slot` folders beside every page below it."""
    return project.starting(folder + "/@")


def _pages_route(project: Project, app: App, home: str, file: str, names: list[str]) -> None:
    if names in (["_app"], ["_document"], ["_error"]) or names[-1] == "_middleware":
        return
    if names[-1].endswith((".d", ".test", ".spec")) or "__tests__" in names:
        return
    path = paths.joined(*map(paths.from_brackets, names[:-1] if names[-1] == "index" else names))
    if names[0] == "api" and len(names) > 1:
        project.add(app, path, "api", [file])
    else:
        files = [file, *project.existing(home, "_app", "_document")]
        _page(project, app, path, files, ("getServerSideProps", "getStaticProps"))


def _page(
    project: Project, app: App, path: str, files: list[str], exports: tuple[str, ...]
) -> None:
    js, source = project.js, project.tree.read(files[0])
    for export in exports if b"edirect" in source else ():
        target = redirect_of(js, js.names.exported(files[0], export))
        if target is not None:
            project.add(app, path, "redirect", files, target=target or None)
            return
    only_not_found = re.search(rb"\)\s*\{\s*(return\s+)?notFound\(\);?\s*\}\s*$", source)
    excluded = NOT_FOUND if only_not_found and path.endswith(("*", "*?")) else None
    project.add(app, path, "page", files, excluded=excluded)


def _configured(project: Project, app: App, config: Record) -> None:
    js = project.js
    for rule in js.flat(js.call(config.fields.get("redirects"), [])):
        if isinstance(rule, Record) and not {"has", "missing"} & rule.fields.keys():
            target = js.string(js.get(rule, "destination"))
            for source in js.strings(js.get(rule, "source")):
                project.add(app, paths.plain(source), "redirect", [], target=target)
