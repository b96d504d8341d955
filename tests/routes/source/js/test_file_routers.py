import pytest

from tests.routes.source.js.kit import PAGE, at, listed, manifest, read, redirects


def test_next_app_folder(tmp_path):
    pages = (
        "",
        "(shop)/orders/[id]/",
        "docs/[[...slug]]/",
        "_parts/",
        "feed/@modal/(.)photo/[id]/",
        "feed/",
        "feed/@side/",
    )
    reading = read(
        tmp_path,
        "next",
        {f"src/app/{folder}page.tsx": PAGE for folder in pages}
        | {
            "src/app/layout.tsx": PAGE,
            "src/app/(shop)/layout.tsx": PAGE,
            "src/app/(shop)/orders/Table.tsx": PAGE,
            "src/app/api/orders/route.ts": "export function GET() {}",
            "src/app/sitemap.ts": "",
            "src/app/old/page.tsx": "export default function Old() { redirect('/feed') }",
            "src/app/me/page.tsx": """export default function Me() {
                if (!user) redirect('/login'); return <main /> }""",
            "src/middleware.ts": "",
        },
    )
    assert listed(reading) == {"/", "/orders/:id", "/docs", "/docs/:slug*", "/feed", "/me"}
    assert listed(reading, "api") == {"/api/orders", "/sitemap.xml"}
    assert redirects(reading) == {"/old": "/feed"}
    assert at(reading, "/orders/:id").files == (
        "src/app/(shop)/orders/[id]/page.tsx",
        "src/app/(shop)/layout.tsx",
        "src/app/layout.tsx",
    )
    assert at(reading, "/").declared_in == ("src/middleware.ts",)


def test_next_pages_folder_with_a_config_behind_plugins(tmp_path):
    reading = read(
        tmp_path,
        "next",
        {
            "next.config.js": """
                const config = { basePath: '/shop', pageExtensions: ['page.tsx', 'api.ts'],
                  async redirects() { return [{ source: '/u/:id(\\\\d+)', destination: '/' }] } }
                module.exports = withPlugin({ strict: true })(config)""",
            "pages/index.page.tsx": PAGE,
            "pages/_app.page.tsx": PAGE,
            "pages/helper.tsx": PAGE,
            "pages/users/[id]/index.page.tsx": PAGE,
            "pages/api/users.api.ts": "",
            "pages/admin.page.tsx": """export const getServerSideProps = async () =>
                ({ redirect: { destination: '/users/1' } })""",
        },
    )
    assert listed(reading) == {"/shop", "/shop/users/:id"}
    assert listed(reading, "api") == {"/shop/api/users"}
    assert redirects(reading) == {"/shop/u/:id": "/shop", "/shop/admin": "/shop/users/1"}


@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ("export default { localePrefix: 'always' }", "/:locale/cart"),
        ("export default { localePrefix: 'as-needed' }", "/cart"),
        ("export default (request) => NextResponse.rewrite(withLocale(request))", "/cart"),
    ],
)
def test_next_middleware_may_hide_the_locale(tmp_path, settings, path):
    files = {"middleware.ts": "import i18n from './i18n'", "i18n.ts": settings}
    assert listed(read(tmp_path, "next", files | {"app/[locale]/cart/page.tsx": PAGE})) == {path}


def test_each_app_of_a_monorepo_keeps_its_own_routes(tmp_path):
    reading = read(
        tmp_path,
        "",
        {
            "apps/site/package.json": manifest("next"),
            "apps/site/pages/index.tsx": PAGE,
            "apps/admin/package.json": manifest("@sveltejs/kit"),
            "apps/admin/src/routes/+page.svelte": "",
            "packages/ui/package.json": manifest("react"),
            "packages/ui/pages/Button.tsx": PAGE,
        },
    )
    assert {(route.app, route.framework, route.path) for route in reading.routes} == {
        ("apps/site", "next", "/"),
        ("apps/admin", "sveltekit", "/"),
    }


def test_nuxt_pages_layers_and_server(tmp_path):
    reading = read(
        tmp_path,
        "nuxt",
        {
            "nuxt.config.ts": """export default defineNuxtConfig({ extends: ['./base'],
                routeRules: { '/old': { redirect: '/users' },
                  '/**': dev ? {} : { swr: true } } })""",
            "base/nuxt.config.ts": "export default {}",
            "base/pages/about.vue": "",
            "app/pages/users.vue": "<template><NuxtPage /></template>",
            "app/pages/users/index.vue": "",
            "app/pages/users/[id].vue": """<script setup lang="ts">
                definePageMeta({ layout: 'wide', middleware: ['auth'],
                  alias: '/u/:id' })</script>""",
            "app/pages/(misc)/[[lang]]/help.vue": "",
            "app/pages/-draft.vue": "",
            "app/pages/start.vue": "<script setup>definePageMeta({ redirect: '/about' })</script>",
            "app/layouts/wide.vue": "",
            "app/layouts/default.vue": "",
            "app/middleware/auth.ts": "",
            "server/api/users/[id].get.ts": "",
            "server/routes/feed.xml.ts": "",
        },
    )
    assert listed(reading) == {"/about", "/users", "/users/:id", "/u/:id", "/help", "/:lang/help"}
    assert listed(reading, "api") == {"/api/users/:id", "/feed.xml"}
    assert redirects(reading) == {"/old": "/users", "/start": "/about"}
    assert at(reading, "/users/:id").files == (
        "app/pages/users/[id].vue",
        "app/pages/users.vue",
        "app/layouts/wide.vue",
        "app/middleware/auth.ts",
    )


def test_nuxt_2_names_parameters_with_an_underscore(tmp_path):
    reading = read(
        tmp_path,
        "",
        {
            "package.json": '{"dependencies": {"nuxt": "^2.15.0"}}',
            "nuxt.config.js": "export default { srcDir: 'client/', router: { base: '/app/' } }",
            "client/pages/posts/_slug.vue": "",
            "client/pages/users/_id/edit.vue": "",
            "client/pages/users/types.ts": "export type User = {}",
        },
    )
    assert listed(reading) == {"/app/posts", "/app/posts/:slug", "/app/users/:id/edit"}


def test_sveltekit(tmp_path):
    reading = read(
        tmp_path,
        "@sveltejs/kit",
        {
            "svelte.config.js": "const c = { kit: { paths: { base: '/v2' } } }; export default c",
            "src/routes/+layout.svelte": "",
            "src/routes/(app)/items/[id=integer]/+page@.svelte": "",
            "src/routes/(app)/items/[id=integer]/+page.server.ts": """
                export const load = async () => { if (!user) redirect(303, '/'); return {} }""",
            "src/routes/[[lang]]/a[x+2b]b/+page.svelte": "",
            "src/routes/go/+page.ts": "export function load() { throw redirect(307, '/items/1') }",
            "src/routes/[[lang]]/a[x+2b]b/+page.ts": "export let load = () => ({ redirect: 1 })",
            "src/routes/files/[...path]/+server.ts": "",
            "src/params/integer.ts": "",
            "src/routes/forms/+page.server.ts": "export const actions = {}",
        },
    )
    assert listed(reading) == {"/v2/items/:id", "/v2/a+b", "/v2/:lang/a+b"}
    assert listed(reading, "api") == {"/v2/files/:path*", "/v2/forms"}
    assert listed(reading, "redirect") == {"/v2/go"}
    assert at(reading, "/v2/items/:id").files == (
        "src/routes/(app)/items/[id=integer]/+page@.svelte",
        "src/routes/(app)/items/[id=integer]/+page.server.ts",
        "src/routes/+layout.svelte",
        "src/params/integer.ts",
    )


def test_react_router_config_file(tmp_path):
    reading = read(
        tmp_path,
        "@react-router/dev",
        {
            "app/routes.ts": """
                import { index, layout, prefix, route } from '@react-router/dev/routes'
                export default [
                  index('home.tsx'),
                  layout('shell.tsx', [
                    ...prefix('cities', [index('list.tsx'), route(':id', 'city.tsx')])]),
                  route('team', 'shell.tsx', [index('list.tsx')]),
                  route('health', 'health.ts'),
                ] satisfies RouteConfig""",
            "app/health.ts": "export const loader = () => new Response()",
        }
        | {f"app/{name}.tsx": PAGE for name in ("root", "home", "shell", "list", "city")},
    )
    assert listed(reading) == {"/", "/cities", "/cities/:id", "/team"}
    assert listed(reading, "api") == {"/health"}
    assert at(reading, "/cities/:id").files == ("app/city.tsx", "app/shell.tsx", "app/root.tsx")
    assert at(reading, "/team").files[0] == "app/list.tsx"


def test_flat_routes(tmp_path):
    names = (
        "_index",
        "_auth",
        "_auth.join",
        "notes",
        "notes.$id",
        "notes_.$id.edit/route",
        "notes_.$id.edit/Form",
        "($lang).about",
        "admin+/users",
        "a[.]b",
    )
    files = {f"app/routes/{name}.tsx": PAGE for name in names} | {"app/root.tsx": PAGE}
    reading = read(tmp_path, "@remix-run/dev", files)
    assert listed(reading) == {
        *("/", "/join", "/notes", "/notes/:id", "/notes/:id/edit"),
        *("/about", "/:lang/about", "/admin/users", "/a.b"),
    }
    assert "app/routes/notes.tsx" in at(reading, "/notes/:id").files
    assert "app/routes/notes.tsx" not in at(reading, "/notes/:id/edit").files


@pytest.mark.parametrize(
    ("config", "settings", "page", "path"),
    [
        ("nuxt", "{ router: { options: { hashMode: true } } }", "pages/a.vue", "/#/a"),
        ("nuxt", "{ app: { baseURL: '/x/' } }", "pages/a.vue", "/x/a"),
        ("nuxt", "{ i18n: { strategy: 'prefix', defaultLocale: 'de' } }", "pages/a.vue", "/de/a"),
        ("svelte", "{ kit: { router: { type: 'hash' } } }", "src/routes/a/+page.svelte", "/#/a"),
        ("svelte", "{ kit: { files: { routes: 'site' } } }", "site/a/+page.svelte", "/a"),
        ("next", "() => ({ basePath: live ? '/x' : '' })", "pages/a.js", "/a"),
    ],
)
def test_settings_that_move_a_page(tmp_path, config, settings, page, path):
    files = {f"{config}.config.js": f"export default {settings}", page: ""}
    assert listed(read(tmp_path, "", files)) == {path}
