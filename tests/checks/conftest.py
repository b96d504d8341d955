import pytest

from tests.checks.bench import Bench
from tests.site_kit import Reply, as_json, page

DOT = "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'><circle r='9'/></svg>"


@pytest.fixture
async def bench(serve, visit) -> Bench:
    routes = {"/": page(""), "/dot.svg": Reply(DOT, type="image/svg+xml"), "/api/*": as_json({})}
    site = serve({**routes, "/gone/*": page("The app's shell, as for any address.")})
    return Bench(site, await visit(site))
