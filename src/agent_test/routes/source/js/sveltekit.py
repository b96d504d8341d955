"""Routes of SvelteKit, from the `+page` and `+server` files."""

import re

from agent_test.routes.source.js import paths
from agent_test.routes.source.js.modules import folder_of, folders_above, join
from agent_test.routes.source.js.project import App, Project
from agent_test.routes.source.js.redirects import redirect_of

_CHARACTER = re.compile(r"\[(?:x\+([0-9a-f]{2})|u\+([0-9a-f]{4,5}))\]", re.IGNORECASE)


def read(project: Project) -> None:
    js = project.js
    for folder in project.folders_of("svelte.config", "@sveltejs/kit"):
        with project.reading(folder):
            kit = js.get(project.config(folder, "svelte.config"), "kit")
            base = project.base(js.get(kit, "paths", "base"))
            if js.get(kit, "router", "type") == "hash":
                base = paths.joined(base, "#")
            hooks = ("src/hooks", "src/hooks.server", "src/hooks.client", "src/app.html")
            entries = project.existing(folder, "svelte.config", *hooks)
            app = App("sveltekit", folder, base, tuple(entries))
            home = join(folder, js.string(js.get(kit, "files", "routes")) or "src/routes")
            marked = (file for file, names in project.inside(home) if names[-1].startswith("+"))
            for each in dict.fromkeys(map(folder_of, marked)):
                with project.reading(each):
                    _route(project, app, home, each)


def _route(project: Project, app: App, home: str, folder: str) -> None:
    names = [name for name in folder[len(home) :].split("/") if not paths.is_group(name)]
    path = paths.joined(*map(_segment, names))
    page = sorted(project.starting(folder + "/+page"), key=lambda file: file.endswith(("ts", "js")))
    page = [file for file in page if not re.search(r"\.(test|spec)\.\w+$", file)]
    if not page:
        if server := project.existing(folder, "+server"):
            project.add(app, path, "api", server)
        return
    # A layout that `+page@` skips is counted all the same: too many files do no harm.
    above = [each for each in folders_above(page[0]) if len(each) >= len(home)]
    around = ("/+layout", "/+error")
    files = page + [f for each in above for name in around for f in project.starting(each + name)]
    files += project.existing(join(app.folder, "src/params"), *re.findall(r"=(\w+)\]", folder))
    for file in page:
        if file.endswith((".ts", ".js")) and b"redirect" in project.tree.read(file):
            target = redirect_of(project.js, project.js.names.exported(file, "load"))
            if target is not None:
                project.add(app, path, "redirect", files, target=target or None)
                return
    only_actions = len(page) == 1 and "+page.server" in page[0]
    only_actions = only_actions and project.js.names.exported(page[0], "load") is None
    project.add(app, path, "api" if only_actions else "page", files)


def _segment(name: str) -> str:
    name = _CHARACTER.sub(lambda match: _character(int(match[1] or match[2], 16)), name)
    return paths.from_brackets(name)


def _character(code: int) -> str:
    return f"%{code:02X}" if chr(code) in "/?#%:*[]" else chr(code)
