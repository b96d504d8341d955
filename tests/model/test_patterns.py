import random
import uuid

import pytest

from agent_test.model.patterns import RoutePatterns, fits, fold_ids, query_of, route_path
from agent_test.model.routes import Route

WORDS = ["orders", "audit-log", "v2", "oauth2", "s3", "i18n", "user_settings", "2fa", "feedback"]


def some_id(chance: random.Random) -> str:
    return chance.choice(
        [
            str(chance.randrange(10**6)),
            str(uuid.UUID(int=chance.getrandbits(128))),
            f"{chance.getrandbits(96):023x}1",
            f"INV-{chance.randrange(10**4)}",
            f"{chance.randrange(999)}-blue-mug",
            f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        ]
    )


def test_records_of_one_route_fold_to_one_pattern_that_fits_them():
    chance = random.Random(4)
    for _ in range(500):
        parts = [chance.choice([":id", *WORDS]) for _ in range(chance.randint(1, 5))]
        start = chance.choice(["/", "/#/", "/app/#!/"])
        pattern = start + "/".join(parts)
        path = start + "/".join(some_id(chance) if each == ":id" else each for each in parts)
        assert RoutePatterns().pattern(f"http://localhost:1{path}?page=2") == pattern
        assert fold_ids(fold_ids(path)) == fold_ids(path) == pattern
        assert fits(pattern, path)


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("/goods/red-cup", "/goods/:slug"),
        ("/goods/red-cup/reviews", "/goods/:id/reviews"),
        ("/goods/new", "/goods/new"),
        ("/goods/featured", "/goods/featured"),
        ("/tools/red-cup", "/tools/red-cup"),
    ],
)
def test_slugs_fold_only_where_a_route_says_so(path, pattern):
    routes = [Route(path="/goods/:slug", examples=["/goods/mug"]), Route(path="/goods/featured")]
    assert RoutePatterns(routes).pattern(path) == pattern


def test_a_hash_route_is_a_path_and_an_anchor_is_not():
    assert route_path("http://localhost/app?a=1#/boats?b=2") == "/app#/boats"
    assert query_of("http://localhost/app?a=1#/boats?b=2") == {("a", "1"), ("b", "2")}
    assert route_path("http://localhost/app#top") == route_path("http://localhost/app#/") == "/app"


def test_a_token_is_a_parameter_and_the_pages_beside_it_are_not():
    token = "kq7Zt-9wXb2Hn_4Rc8v"
    folder = RoutePatterns([Route(path="/share/:id", secret_examples=[f"/share/{token}"])])
    assert [folder.pattern(f"/share/{each}") for each in (token, "help")] == [
        "/share/:id",
        "/share/help",
    ]
