import pytest

from tests.routes.source.js.kit import PAGE, at, listed, manifest, read, redirects


def test_react_objects_with_constants_from_other_files(tmp_path):
    reading = read(
        tmp_path,
        "react-router-dom",
        {
            "tsconfig.json": """{ // a comment
                "compilerOptions": { "paths": { "#app/*": ["./src/*"], } } }""",
            "src/paths.ts": """export enum Area { Shop = 'shop' }
                export const paths = { order: (id = ':id') => `orders/${id}` } as const""",
            "src/shared.ts": "export * from './paths'",
            "src/router.tsx": """import { createHashRouter, Navigate } from 'react-router-dom'
                import { Area, paths } from '#app/shared'
                import Shell from './Shell'
                const Order = lazy(() => import('./Order'))
                export default createHashRouter([
                  { path: '/' + Area.Shop, element: <Shell />, children: [
                    { index: true, element: <Navigate to="cart" /> },
                    { path: paths.order(), element: <Order /> },
                    { path: 'cart/:step?', lazy: () => import('./Cart').then(adapt) } ] },
                  { path: '*', element: <p>Lost</p> } ])""",
        }
        | {f"src/{name}.tsx": PAGE for name in ("Shell", "Order", "Cart", "main")},
    )
    pages = {"/#/shop/orders/:id", "/#/shop/cart", "/#/shop/cart/:step", "/#/:rest*"}
    assert listed(reading) == pages
    assert redirects(reading) == {"/#/shop": "/#/shop/cart"}
    order = at(reading, "/#/shop/orders/:id")
    assert at(reading, "/#/shop/cart").files[0] == "src/Cart.tsx"
    assert order.files == ("src/Order.tsx", "src/Shell.tsx")
    assert {"src/router.tsx", "src/main.tsx"} <= set(order.declared_in)
    assert at(reading, "/#/:rest*").excluded == "error page"
    assert reading.gaps == []


def test_react_routes_inside_a_lazy_component_get_its_prefix(tmp_path):
    reading = read(
        tmp_path,
        "react-router-dom",
        {
            "src/main.jsx": """import { BrowserRouter as Router } from 'react-router-dom'
                render(<Router basename="/console"><App /></Router>)""",
            "src/App.jsx": """const Admin = React.lazy(() => import('./admin'))
                const tabs = [{ to: 'a' }, { to: 'b' }]
                export default () => <Routes>
                  <Route path="admin/*" element={<Guard><Admin /></Guard>} />
                  {/* <Route path="gone" element={<p />} /> */}
                  {beta && <>{tabs.map(({ to }) => <Route path={to} element={<p />} />)}</>}
                </Routes>""",
            "src/admin/index.jsx": "import Inner from './Inner'; export default () => <Inner />",
            "src/admin/Inner.jsx": """import Users from './Users'
                export default memo(function Inner() { return <div><Routes>
                  <Route index element={<p />} /><Route path="/users" element={<Users />} />
                </Routes></div> })""",
            "src/admin/Users.jsx": PAGE,
            "src/App.test.jsx": '<Routes><Route path="/only-in-a-test" element={<p />} /></Routes>',
        },
    )
    assert listed(reading) == {"/console/admin", "/console/admin/users", "/console/a", "/console/b"}
    assert at(reading, "/console/admin/users").files[0] == "src/admin/Users.jsx"


def test_react_router_5(tmp_path):
    reading = read(
        tmp_path,
        "react-router-dom",
        {
            "src/App.js": """import Topics from './Topics'
                const PrivateRoute = ({ component: C, ...rest }) => <Route {...rest} render={C} />
                export default class App extends Component { render() { return <Switch>
                  <Route exact path={['/', '/home']}><p /></Route>
                  <PrivateRoute path="/topics" component={Topics} />
                  <Redirect from="/old" to="/home" />
                </Switch> } }""",
            "src/Topics.js": """export default function Topics() {
                const { path } = useRouteMatch()
                return <Switch><Route path={`${path}/:id(\\\\d+)`}><p /></Route></Switch> }""",
        },
    )
    assert listed(reading) == {"/", "/home", "/topics", "/topics/:id"}
    assert redirects(reading) == {"/old": "/home"}
    assert reading.gaps == []


def test_vue_router_with_modules_from_a_glob(tmp_path):
    reading = read(
        tmp_path,
        "vue-router",
        {
            "vite.config.ts": """export default defineConfig(() => ({ base: '/ui/',
                resolve: { alias: { views: path.resolve(__dirname, 'src/screens') } } }))""",
            "src/router/index.ts": """import { createRouter, createWebHistory } from 'vue-router'
                const modules = import.meta.glob('./modules/*.ts', { eager: true })
                const routes = [{ path: '/', redirect: '/team/list' }]
                Object.keys(modules).forEach((key) => { routes.push(modules[key].default) })
                const router = createRouter({
                  history: createWebHistory(import.meta.env.BASE_URL), routes })
                router.addRoute('team', { path: 'new', component: {} })""",
            "src/router/modules/team.ts": """import Layout from '@/Layout.vue'
                export default { path: '/team', name: 'team', component: Layout, children: [
                  { path: 'list', alias: '/people', component: () => import('views/List.vue') },
                  { path: 'https://example.test/docs', component: Layout } ] }""",
            "src/Layout.vue": "",
            "src/screens/List.vue": "",
        },
    )
    assert listed(reading) == {"/ui/team", "/ui/team/list", "/ui/people", "/ui/team/new"}
    assert redirects(reading) == {"/ui": "/ui/team/list"}
    assert at(reading, "/ui/people").files == ("src/screens/List.vue", "src/Layout.vue")
    assert at(reading, "/ui/team").excluded == "a layout without a page of its own"


def test_vue_router_3_uses_the_hash_and_tables_that_a_store_adds(tmp_path):
    reading = read(
        tmp_path,
        "vue-router",
        {
            "src/router.js": """import Router from 'vue-router'
                export const byRole = [{ path: '/admin', component: {} }]
                export default new Router({ routes: [{ path: '/', component: {} }] })""",
            "src/guard.js": "router.addRoutes(await store.dispatch('routes'))",
        },
    )
    assert listed(reading) == {"/#/", "/#/admin"}
    assert reading.gaps == ["src/guard.js, line 1: these routes are only known at run time."]


@pytest.mark.parametrize(
    ("variables", "path", "gaps"),
    [("VITE_MODE = 'hash'", "/#/a", 0), ("VITE_MODE=web\nVITE_BASE=/x/", "/x/a", 0), ("", "/a", 1)],
)
def test_public_variables_choose_the_history_but_hide_no_route(tmp_path, variables, path, gaps):
    source = """import { createRouter } from 'vue-router'
        const { VITE_MODE, VITE_BASE, VITE_FLAG } = import.meta.env
        createRouter({
          history: VITE_MODE === 'hash' ? createWebHashHistory() : createWebHistory(VITE_BASE),
          routes: [VITE_FLAG === 'on' && { path: '/a', component: {} }] })"""
    files = {"router.js": source, ".env.development": f"VITE_FLAG=off\n{variables}\n"}
    reading = read(tmp_path, "vue-router", files)
    assert (listed(reading), len(reading.gaps)) == ({path}, gaps)


def test_tables_and_pages_behind_helpers(tmp_path):
    source = """import { createRouter } from 'vue-router'
        const view = (name) => () => import(`./views/${name}.vue`)
        const merge = (a, b) => [...new Map(pairs(a, b)).values()]
        const mine = [{ path: '/a', component: view('A') }]
        createRouter({ routes: merge(mine, [{ path: '/b', component: view('B') }]) })"""
    files = {"src/app.js": source, "src/views/A.vue": "", "src/views/B.vue": ""}
    reading = read(tmp_path, "vue-router", files)
    assert {route.path: route.files for route in reading.routes} == {
        "/a": ("src/views/A.vue",),
        "/b": ("src/views/B.vue",),
    }
    assert len(reading.gaps) == 1


def test_angular_modules_and_lazy_children(tmp_path):
    reading = read(
        tmp_path,
        "@angular/router",
        {
            "src/main.ts": "",
            "angular.json": '{"styles": ["theme.scss"]}',
            "theme.scss": "",
            "src/index.html": '<base href="/portal/">',
            "src/app/app.module.ts": """import { HelpModule } from './help.module'
                import { signedIn } from './guard'
                class Paths { static readonly shop = 'shop' }
                @NgModule({ bootstrap: [App], imports: [HelpModule, RouterModule.forRoot([
                  { path: '', redirectTo: Paths.shop, pathMatch: 'full' },
                  { path: Paths.shop, canActivate: [signedIn],
                    loadChildren: () => import('./shop.module').then((m) => m.ShopModule) },
                  { path: 'me', loadChildren: () => import('./me.routes') },
                  { path: 'chat', component: Chat, outlet: 'side' },
                  { matcher: byName, component: Profile },
                ], { useHash: true })] })
                export class AppModule {}""",
            "src/app/help.module.ts": """
                @NgModule({ imports: [RouterModule.forChild([{ path: 'help', component: Help }])] })
                export class HelpModule {}""",
            "src/app/unused.module.ts": """
                @NgModule({ imports: [RouterModule.forChild([{ path: 'dead', component: Dead }])] })
                export class UnusedModule {}""",
            "src/app/shop.module.ts": """import { Item } from './item'
                const routing = RouterModule.forChild([{ path: ':id', component: Item }])
                @NgModule({ imports: [routing] }) class Items {}
                @NgModule({ exports: [Items] }) export class ShopModule {}""",
            "src/app/me.routes.ts": """export default <Routes>[
                { path: '', loadComponent: () => import('./item').then((m) => m.Item) }]""",
            "src/app/item.ts": "@Component({}) export class Item {}",
            "src/app/guard.ts": "export const signedIn = () => true",
        },
    )
    assert listed(reading) == {"/portal/#/shop/:id", "/portal/#/me", "/portal/#/help"}
    assert redirects(reading) == {"/portal/#/": "/portal/#/shop"}
    item = at(reading, "/portal/#/shop/:id")
    assert item.files == ("src/app/item.ts", "src/app/guard.ts")
    assert "src/app/shop.module.ts" in item.declared_in
    assert "theme.scss" in item.declared_in
    assert reading.gaps == [
        "src/app/app.module.ts, line 10: a matcher function decides the path.",
        "src/app/unused.module.ts, line 2: no router was found that includes these routes.",
    ]


def test_the_apps_of_an_angular_workspace_stay_apart(tmp_path):
    main = "provideRouter([{ path: 'home', component: Home }]%s)"
    files = {
        "angular.json": '{"projects": {"a": {"root": "projects/a"}, "b": {"root": "projects/b"}}}',
        "projects/a/src/main.ts": main % "",
        "projects/b/src/main.ts": main % ", withHashLocation()",
    }
    routes = read(tmp_path, "@angular/router", files).routes
    assert {(r.app, r.path) for r in routes} == {("projects/a", "/home"), ("projects/b", "/#/home")}


def test_routes_from_a_package_of_the_workspace(tmp_path):
    reading = read(
        tmp_path,
        "@angular/router",
        {
            "web/project.json": "{}",
            "web/src/main.ts": """import { routes } from '@acme/billing/routes'
                bootstrapApplication(App, { providers: [provideRouter([
                  { path: 'billing', children: routes }])] })""",
            "billing/package.json": manifest(name="@acme/billing", exports={"./*": "./dist/*.js"}),
            "billing/src/routes.ts": "export const routes = [{ path: 'plans', component: Plans }]",
        },
    )
    assert [(route.app, route.path) for route in reading.routes] == [("web", "/billing/plans")]


@pytest.mark.parametrize(
    "odd",
    [
        "{ path: window.where, component: {} }",
        "...fetched()",
        "...((f) => f(f))((f) => f(f))",
        "...wide(1)",
        "{ path: circle, component: {} }",
        "{ path: '/a'.replace(/(a+)+$/, ''), component: {} }",
    ],
)
def test_what_cannot_be_followed_is_said_and_costs_no_other_route(tmp_path, odd):
    source = f"""import {{ createRouter }} from 'vue-router'
        const circle = square, square = circle
        const wide = (n) => [...wide(n), ...wide(n)]
        createRouter({{ routes: [{{ path: '/ok', component: {{}} }}, {odd}] }})"""
    reading = read(tmp_path, "vue-router", {"src/router.js": source})
    assert listed(reading) == {"/ok"}
    assert reading.gaps
    assert all(gap.startswith("src/router.js, line ") for gap in reading.gaps)


@pytest.mark.parametrize("broken", ["", "{", "[]", '{"dependencies": 3}', "\0"])
def test_broken_manifests_and_configs_leave_the_pages(tmp_path, broken):
    files = dict.fromkeys(("package.json", "tsconfig.json", "next.config.js"), broken)
    assert listed(read(tmp_path, "", files | {"pages/a.tsx": PAGE})) == {"/a"}


def test_vue_routes_from_files(tmp_path):
    source = """import { createRouter, createWebHistory } from 'vue-router'
        import { routes } from 'vue-router/auto-routes'
        createRouter({ history: createWebHistory(), routes })"""
    pages = dict.fromkeys(("src/pages/index.vue", "src/pages/users.[id].vue"), "")
    reading = read(tmp_path, "vue-router", pages | {"src/main.ts": source})
    assert (listed(reading), reading.gaps) == ({"/", "/users/:id"}, [])


def test_use_routes_below_a_route(tmp_path):
    source = """import { useRoutes } from 'react-router'
        const Shop = () => useRoutes([{ path: 'cart', element: <p /> }])
        export default function App() {
          const shown = useRoutes([{ path: '/shop/*', element: <Shop /> }])
          return <main>{shown}</main> }"""
    assert listed(read(tmp_path, "react-router", {"App.tsx": source})) == {"/shop/cart"}
