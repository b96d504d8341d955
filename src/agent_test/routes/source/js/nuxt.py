"""Routes of Nuxt 2, 3 and 4, from `pages` and `server`, in the app and in its layers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.modules import folder_of, join
from agent_test.routes.source.js.project import App, Project
from agent_test.routes.source.js.redirects import redirect_of
from agent_test.routes.source.js.values import Record, Value

_METHOD = re.compile(r"(\.(get|post|put|patch|delete|head|options))?(\.(dev|prod))?\.\w+$")
_PAGES = (".vue", *syntax.SCRIPTS)


def read(project: Project) -> None:
    folders = project.folders_of("nuxt.config", "nuxt")
    layers = {folder: layers_of(project, folder) for folder in folders}
    for folder in folders:
        if not any(folder in others[1:] for others in layers.values()):
            with project.reading(folder):
                _app(project, folder, layers[folder])


def layers_of(project: Project, folder: str) -> list[str]:
    """The app's own folder, then those that it extends."""
    found = [folder]
    for layer in found:
        with project.reading(layer):
            extended = project.js.strings(
                project.config(layer, "nuxt.config").fields.get("extends")
            )
            for name in extended:
                places = project.modules.candidates(join(layer, "nuxt.config"), name)
                configs = (
                    file for each in places for file in project.existing(each, "nuxt.config")
                )
                found += [each for each in {*map(folder_of, configs)} if each not in found]
        for file, names in project.inside(join(layer, "layers")):
            if len(names) == 2 and "nuxt.config" in file and folder_of(file) not in found:
                found.append(folder_of(file))
    return found


def home_of(project: Project, layer: str) -> str:
    """The folder that holds `pages`, `layouts` and `components`."""
    given = project.js.string(project.config(layer, "nuxt.config").fields.get("srcDir"))
    homes = [join(layer, name) for name in (given, "app", ".") if name]
    signs = ("pages/", "app.vue", "components/", "layouts/")
    used = (
        home for home in homes if any(project.starting(join(home, "x")[:-1] + s) for s in signs)
    )
    return next(used, layer)


def _app(project: Project, folder: str, layers: list[str]) -> None:
    js, config = project.js, project.config(folder, "nuxt.config")
    base = project.base(js.get(config, "app", "baseURL") or js.get(config, "router", "base"))
    homes = [home_of(project, layer) for layer in layers]
    entries = [file for layer in layers for file in project.existing(layer, "nuxt.config")]
    sheets = js.strings(config.fields.get("css"))
    entries += filter(
        None, (project.modules.resolve(join(folder, "nuxt.config"), s) for s in sheets)
    )
    for home in homes:
        entries += project.existing(home, "app.vue", "app.config", "error.vue")
        entries += project.tree.below(join(home, "plugins"))
        entries += [
            file for file in project.tree.below(join(home, "middleware")) if ".global." in file
        ]
    server = app = App("nuxt", folder, base, tuple(entries))
    router = js.get(config, "router")
    if js.get(router, "options", "hashMode") is True or js.get(router, "mode") == "hash":
        app = replace(app, base=paths.joined(base, "#"))
    if js.get(config, "i18n", "strategy") == "prefix":
        locale = js.string(js.get(config, "i18n", "defaultLocale")) or ":locale"
        app = replace(app, base=paths.joined(app.base, locale))
    pages = js.string(js.get(config, "dir", "pages")) or "pages"
    for layer, home in zip(layers, homes, strict=True):
        read_pages(project, app, join(home, pages), homes)
        for served in dict.fromkeys((join(layer, "server"), join(home, "server"))):
            _server(project, server, served)
    if not any(project.tree.below(join(home, pages)) for home in homes):
        for file in project.existing(homes[0], "app.vue"):
            project.add(app, "/", "page", [file])
    rules = js.get(config, "routeRules")
    for pattern, rule in rules.fields.items() if isinstance(rules, Record) else ():
        if to := js.get(rule, "redirect"):
            target = js.string(to) or js.string(js.get(to, "to"))
            project.add(server, paths.plain(pattern), "redirect", [], target=target)
    for file in project.existing(folder, "nuxt.config", "app/router.options"):
        if re.search(
            r"pages:extend|extendRoutes|\broutes\s*:\s*\(?\w*\)?\s*=>", project.tree.text(file)
        ):
            project.gaps.append(f"{file}: routes that a hook adds or removes are not followed.")


def read_pages(project: Project, app: App, folder: str, homes: list[str]) -> None:
    """Vue Router's own file-based routes follow the same rules."""
    is_nuxt = app.framework == "nuxt"
    for file, names in project.inside(folder):
        if not file.endswith(_PAGES if is_nuxt else ".vue") or names[-1].startswith("-"):
            continue
        if re.search(r"\.(test|spec|stories|d)\.\w+$", file):
            continue
        if not file.endswith(".vue") and b"default" not in project.tree.read(file):
            continue  # types or state that are kept beside a page
        stem = re.sub(r"(\.(client|server))?\.\w+$", "", file)
        if project.existing(stem, "index.vue"):
            continue  # it is the frame around that page
        names[-1] = stem.rpartition("/")[2]
        names = names if is_nuxt else [*names[:-1], *re.split(r"\.(?![^\[]*\])", names[-1])]
        shown = [name for name in names if not paths.is_group(name) and name != "index"]
        path = paths.joined(*_segments(project, app, shown, stem))
        parents = (join(folder, *names[:end]) + ".vue" for end in range(len(names) - 1, 0, -1))
        with project.reading(file):
            _page(project, app, path, [file, *(p for p in parents if p in project.tree)], homes)


def _segments(project: Project, app: App, names: list[str], stem: str) -> Iterator[str]:
    version = str(project.modules.needs(app.folder).get("nuxt", ""))
    for index, name in enumerate(names):
        if not (name.startswith("_") and re.match(r"\D*[12]\.", version)):
            yield paths.from_brackets(name)
        elif name == "_":
            yield paths.REST
        else:  # in Nuxt 2, `_id.vue` also answers for its folder unless that has an index
            last = index == len(names) - 1 and stem.endswith("/" + name)
            optional = last and not project.existing(folder_of(stem), "index.vue")
            yield f":{name[1:]}{'?' if optional else ''}"


def _page(project: Project, app: App, path: str, files: list[str], homes: list[str]) -> None:
    js = project.js
    metas = [_meta(project, file) for file in files]
    layouts = [name for meta in metas for name in js.strings(js.get(meta, "layout"))]
    layouts += re.findall(r"<Nuxt-?Layout[^>]*\sname=.([\w-]+)", project.tree.text(files[0]))
    guards = [name for meta in metas for name in js.strings(js.get(meta, "middleware"))]
    for home in homes:
        files += project.existing(join(home, "layouts"), *(layouts or ["default"]))
        files += project.existing(join(home, "middleware"), *guards)
    meta = metas[0]
    if (own := js.string(js.get(meta, "path"))) is not None:
        path = paths.joined("" if own.startswith("/") else folder_of(path), paths.plain(own))
    target = None
    if to := js.get(meta, "redirect"):
        target = js.string(to) or ""
    for guard in js.flat(js.get(meta, "middleware")):
        target = redirect_of(js, guard) if target is None else target
    for each in (path, *map(paths.plain, js.strings(js.get(meta, "alias")))):
        project.add(app, each, "page" if target is None else "redirect", files, (), target or None)


def _meta(project: Project, file: str) -> Value:
    if not re.search(rb"definePage|layout\s*:|middleware\s*:", project.tree.read(file)):
        return None
    top = project.js.top(file)
    for call in syntax.calls(top.node, "definePageMeta|definePage"):
        return project.settings(project.js.get(project.js.arguments(top.to(call)), "0"))
    options = project.js.names.scope(top.node).exports.get("default")
    if isinstance(options, Node):  # Nuxt 2 has them among the component's options
        fields = project.settings(top.to(options)).fields
        return Record({name: fields.get(name) for name in ("layout", "middleware")})
    return None


def _server(project: Project, app: App, folder: str) -> None:
    for file, names in project.inside(folder):
        if names[0] in ("api", "routes") and file.endswith(syntax.SCRIPTS) and len(names) > 1:
            names[-1] = _METHOD.sub("", names[-1])
            shown = names[names[0] == "routes" : -1 if names[-1] == "index" else None]
            segments = (paths.from_brackets(name) for name in shown if not paths.is_group(name))
            project.add(app, paths.joined(*segments), "api", [file])
