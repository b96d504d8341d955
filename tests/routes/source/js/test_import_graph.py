from agent_test.routes.source.impact import affected_by
from agent_test.routes.source.tree import SourceTree
from tests.routes.source.js.kit import PAGE, read


def uses(tmp_path, needs, file, source, others):
    files = others if isinstance(others, dict) else dict.fromkeys(others, "")
    return set(read(tmp_path, needs, files | {file: source}).imports(file))


def test_every_way_to_import(tmp_path):
    source = """import a from './a.js'
        import './b.css'
        export { c } from '@/c'
        import type { T } from './types'
        const d = import(/* chunk */ './d'), e = require('./e.json')
        const f = new URL('./f.svg', import.meta.url)
        const g = import(`./locales/${name}.json`), h = import.meta.glob(['./icons/*.{svg,png}'])
        import react from 'react'"""
    used = {
        "a.ts",
        "b.css",
        "c/index.tsx",
        "d.vue",
        "e.json",
        "f.svg",
        "locales/de.json",
        "icons/x.png",
    }
    others = [f"src/{name}" for name in (*used, "types.ts", "icons/notes.txt", "locales/load.ts")]
    assert uses(tmp_path, "", "src/main.ts", source, others) == {f"src/{name}" for name in used}


def test_style_sheets(tmp_path):
    source = "@use 'colors' as c; @import '~@/theme', 'gone'; a { background: url(/dot.png?v=2) }"
    others = ["src/css/_colors.scss", "src/theme/_index.scss", "public/dot.png"]
    assert uses(tmp_path, "", "src/css/site.scss", source, others) == set(others)


def test_svelte_files(tmp_path):
    source = "<script>import Card from '$lib/Card.svelte'</script><style>@import './a.css';</style>"
    others = ["src/lib/Card.svelte", "src/routes/a.css"]
    assert uses(tmp_path, "@sveltejs/kit", "src/routes/+page.svelte", source, others) == set(others)


def test_what_nuxt_imports_by_itself(tmp_path):
    source = "<template><lazy-base-button /><UserCard /></template><script setup>useCart()</script>"
    used = {
        "components/base/Button.vue": "",
        "components/user/UserCard.vue": "",
        "composables/shop.ts": "export function useCart() {}",
    }
    unused = {"components/Chart.vue": "", "composables/user.ts": "export const useUser = 1"}
    assert uses(tmp_path, "nuxt", "pages/index.vue", source, used | unused) == set(used)


def test_angular_templates_use_components_directives_and_pipes(tmp_path):
    core = "import {} from '@angular/core'\n"
    reading = read(
        tmp_path,
        "@angular/core",
        {
            "page.ts": core
            + "@Component({ templateUrl: 'page.html', styleUrls: ['./page.scss'] })",
            "page.html": "<app-card [appTip]='x'>{{ 1 | money }}</app-card><button></button>",
            "page.scss": "",
            "card.ts": core + "@Component({ selector: 'app-card' })",
            "tip.ts": core + "@Directive({ selector: '[appTip]' })",
            "save.ts": core + "@Directive({ selector: 'button[appSave]' })",
            "money.ts": core + "@Pipe({ name: 'money' })",
        },
    )
    assert set(reading.imports("page.ts")) == {"page.html", "page.scss"}
    assert set(reading.imports("page.html")) == {"card.ts", "tip.ts", "money.ts"}


def test_a_computed_import_cannot_be_traced(tmp_path):
    files = {
        "a.js": "\nimport(name)",
        "b.js": "// import(name)\nimport('./a')",
        "c.py": "import(a)",
    }
    reading = read(tmp_path, "", files)
    assert reading.untraced("a.js") == "a.js, line 2: what it imports is computed at run time."
    assert reading.untraced("b.js") is None
    assert reading.untraced("c.py") is None


def chosen(tmp_path, reading, changed):
    affected = affected_by([changed], SourceTree(tmp_path), reading)
    return {path for path in ("/a", "/b") if affected.reason(path)}


def test_a_change_in_a_lazy_module_chooses_only_its_routes(tmp_path):
    files = {
        "src/main.ts": """import { B } from './b'; import './theme'
            provideRouter([{ path: 'b', component: B },
              { path: 'a', loadChildren: () => import('./a.module').then((m) => m.A) }])""",
        "src/a.module.ts": """import { Chart } from './chart'
            @NgModule({ declarations: [Chart],
              imports: [RouterModule.forChild([{ path: '', component: Page }])] })
            export class A {}""",
        "src/b.ts": "export class B {}",
        "src/chart.ts": "",
        "src/theme.ts": "",
    }
    reading = read(tmp_path, "@angular/router", files)
    assert chosen(tmp_path, reading, "src/chart.ts") == {"/a"}
    assert chosen(tmp_path, reading, "src/theme.ts") == {"/a", "/b"}


def test_a_list_of_pages_in_its_own_file_does_not_tie_them_together(tmp_path):
    files = {
        "App.jsx": """import pages from './pages'
            export default () => <Routes>
              {pages.map((page) => <Route path={page.path} element={<page.View />} />)}</Routes>""",
        "pages.js": """import A from './A'; import B from './B'
            export default [{ path: '/a', View: A }, { path: '/b', View: B }]""",
        "A.jsx": PAGE,
        "B.jsx": PAGE,
    }
    reading = read(tmp_path, "react-router", files)
    assert chosen(tmp_path, reading, "A.jsx") == {"/a"}
    assert chosen(tmp_path, reading, "pages.js") == {"/a", "/b"}
