import pytest

from agent_test.model.errors import BadInput
from agent_test.policy.hosts import check_host

PLAINLY_SAFE = """localhost 127.0.0.2 [::1]:3000 0.0.0.0:8000 app.localhost shop.test mac.local
host.docker.internal web:3000 192.168.1.5:5173 staging.example.com app-qa2.example.co.uk
api.dev.example.com app-staging.herokuapp.com staging.shop.me.uk"""
MAYBE_PRODUCTION = """example.com example.dev dev.example test.co.uk latest.example.com intranet
developers.example.com localhost.com prod.dev.example.com 10.0.0.5 example.com:8080 test.me.uk
www.dev.ltd.uk qa.gen.nz shop.herokuapp.com shop.pages.dev"""


def is_accepted(host, **options):
    try:
        check_host(f"http://{host}/", **{"allow_host": False, **options})
    except BadInput as error:
        assert "--allow-host" in str(error)
        return False
    return True


@pytest.mark.parametrize("host", PLAINLY_SAFE.split())
def test_local_and_staging_hosts_are_accepted(host):
    assert is_accepted(host)


@pytest.mark.parametrize("host", MAYBE_PRODUCTION.split())
def test_other_hosts_need_the_flag(host):
    assert not is_accepted(host)
    assert is_accepted(host, allow_host=True)


def test_the_config_can_list_hosts():
    allowed = ["*.example.com", "Shop.example.org"]
    assert is_accepted("example.com", allowed=allowed)
    assert is_accepted("a.b.example.com", allowed=allowed)
    assert is_accepted("shop.example.org", allowed=allowed)
    assert not is_accepted("badexample.com", allowed=allowed)
    assert not is_accepted("www.shop.example.org", allowed=allowed)
