"""Self-signed certificates, proxies, HTTP authentication, extra headers and IPv6."""

import base64
import ssl
import sys

import pytest
import trustme
from websockets.asyncio.client import connect

from agent_test.browser.network.connection import Connection
from agent_test.config.config import Config
from agent_test.engine.network import build_network
from agent_test.engine.start.reachable import with_working_scheme
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials
from agent_test.model.network import Network, parse_proxy
from tests.proxy import NAME, Proxy
from tests.site_kit import PATIENT, Reply, Socket, as_json, page, run_on, script

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

SECRET = "Tr0ub4dor-marker"
# Each way out of the page: a read that fails, a write, a socket, and a worker's socket.
HOME = page(
    """<p id=news>No news</p>
    <button onclick="fetch('/stock').then((reply) => reply.text())">Stock</button>
    <button onclick="fetch('/items', {method: 'POST', body: '{}'})">Add</button>
    <button onclick="live.send('buy')">Buy</button>""",
    """const live = new WebSocket(location.origin.replace('http', 'ws') + '/live');
    live.onmessage = (event) => { news.textContent = event.data };
    new Worker('/worker.js')""",
)
APP = {
    "/": HOME,
    "/stock": as_json({}, 500),
    "/items": as_json({}),
    "/live": Socket("High tide at six"),
    "/sly": Socket(),
    "/worker.js": script(
        "const sly = new WebSocket(location.origin.replace('http', 'ws') + '/sly');"
        "sly.onopen = () => sly.send('buy')"
    ),
}


@pytest.fixture(scope="module")
def tls():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost", "127.0.0.1", NAME).configure_cert(context)
    return context


def serve_at(serve, address):
    try:
        return serve(APP, address=address)
    except OSError:
        pytest.skip(f"this machine has no {address}")


def assert_swept(run, site):
    assert run.found == [("http-5xx", "/")], (run.summary.reason, run.findings)
    assert (site.writes, site.got("/sly")) == ([], [])
    assert site.got("/live")


def assert_unwritten(secret, folder):
    assert not [p for p in folder.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()]


def behind_a_prompt(routes, account):
    expected = f"Basic {base64.b64encode(account.encode()).decode()}"
    prompt = Reply("Who?", 401, headers={"WWW-Authenticate": 'Basic realm="staging"'})

    def gate(answer):
        return lambda call: answer if call.headers.get("authorization") == expected else prompt

    return {key: gate(answer) for key, answer in routes.items()}


async def test_a_self_signed_certificate_is_accepted_only_on_request(serve, sweep, tls):
    site = serve(APP, tls=tls)

    refused = await sweep(site)
    assert (refused.exit_code, site.calls) == (3, [])
    assert "--insecure" in refused.summary.reason

    assert_swept(await sweep(site, insecure=True), site)


@pytest.mark.parametrize("secure", [False, True])
async def test_the_firewall_holds_behind_a_proxy(serve, tmp_path, monkeypatch, tls, secure):
    site = serve(APP, tls=tls if secure else None)
    with Proxy([site.port], f"ada:{SECRET}") as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ada:{SECRET}@{proxy.address}")
        url = site.url.replace("127.0.0.1", NAME)
        run = await run_on(url, tmp_path / "out", insecure=secure)

    assert_swept(run, site)
    assert "CONNECT" in proxy.asked
    assert_unwritten(SECRET, run.out)


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
async def test_a_proxy_is_not_used_for_this_machine_and_opens_no_way_round(
    serve, sweep, monkeypatch, address
):
    site = serve_at(serve, address)
    monkeypatch.setenv("NO_PROXY", "127.0.0.0/8,::1,::1/128,*")
    with Proxy([]) as proxy:
        run = await sweep(site, proxy=f"http://{proxy.address}")

    assert_swept(run, site)
    assert not [each for each in proxy.asked if str(site.port) in each]


async def test_a_wrong_proxy_password_is_named_and_tried_once(serve, tmp_path, monkeypatch):
    site = serve(APP)
    with Proxy([site.port], "ada:right") as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://ada:{SECRET}@{proxy.address}")
        run = await run_on(f"http://{NAME}:{site.port}/", tmp_path / "out")

    assert (run.exit_code, proxy.refusals) == (3, 1)
    assert "refused the password" in run.summary.reason


@pytest.mark.slow
async def test_http_authentication_uses_the_credentials(serve, sweep):
    site = serve(behind_a_prompt(APP, f"ada:{SECRET}"))

    shut_out = await sweep(site)
    assert "HTTP prompt" in shut_out.summary.reason
    wrong = await sweep(site, credentials=Credentials("ada", "wrong"))
    assert (wrong.exit_code, "refused" in wrong.summary.reason) == (3, True)
    assert sum("authorization" in call.headers for call in site.calls) == 1

    run = await sweep(site, credentials=Credentials("ada", SECRET))
    assert_swept(run, site)
    assert site.got("CLOSE /live")
    assert_unwritten(SECRET, run.out)


async def test_headers_and_passwords_go_to_the_app_alone(serve, sweep, monkeypatch):
    other = serve(behind_a_prompt({"/logo.png": Reply()}, "x:y"))
    routes = APP | {"/": HOME + f"<img alt='' src='{other.url}/logo.png'>"}
    site = serve(behind_a_prompt(routes, f"gate:{SECRET}"))
    monkeypatch.setenv("AGENT_TEST_HTTP_USERNAME", "gate")
    monkeypatch.setenv("AGENT_TEST_HTTP_PASSWORD", SECRET)
    monkeypatch.setenv("BYPASS", "bypass-marker-9")

    run = await sweep(site, config=Config(limits=PATIENT, headers={"x-bypass": "${BYPASS}"}))

    assert_swept(run, site)
    assert {call.headers.get("x-bypass") for call in site.calls} == {"bypass-marker-9"}
    assert other.calls
    assert not [call for call in other.calls if {"x-bypass", "authorization"} & {*call.headers}]
    assert_unwritten("bypass-marker-9", run.out)


def test_an_origin_that_a_page_makes_the_apps_gets_no_secret():
    config = Config(headers={"x-key": "marker"}, origins=("http://api.test:8000",))
    connection = Connection(
        build_network("http://localhost/", config, None, insecure=False, proxy=None)
    )
    sent = {
        host: bool(connection.headers_for(f"http://{host}:8000/", own=True))
        for host in ("localhost", "api.test", "maps.example")
    }
    assert sent == {"localhost": True, "api.test": True, "maps.example": False}


async def test_localhost_on_ipv6_alone_and_typed_without_a_scheme(serve, tmp_path):
    site = serve_at(serve, "::1")

    assert_swept(await run_on(f"localhost:{site.port}", tmp_path / "out"), site)


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a variable name the store")
async def test_a_relayed_socket_trusts_what_the_system_does(serve, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    url = serve(APP, tls=context).url

    async def greeting():
        options = Connection(Network()).socket_options(url)
        async with connect(url.replace("http", "ws") + "/live", **options) as socket:
            return await socket.recv()

    with pytest.raises(ssl.SSLCertVerificationError):
        await greeting()
    with authority.cert_pem.tempfile() as trusted:
        monkeypatch.setenv("SSL_CERT_FILE", trusted)
        assert await greeting() == "High tide at six"


def test_a_guessed_scheme_gives_way_to_the_one_that_answers(serve, tls):
    plain, secure = serve(APP), serve(APP, tls=tls)

    assert with_working_scheme(secure.url.replace("https", "http")) == secure.url
    assert with_working_scheme(plain.url.replace("http", "https")) == plain.url
    assert with_working_scheme(plain.url) == plain.url


@pytest.mark.parametrize(
    ("host", "served"),
    [
        *(("app.corp.example", False), ("corp.example", False), ("notcorp.example", True)),
        *(("10.1.2.3", False), ("11.1.2.3", True), ("localhost", False), ("[::1]", False)),
    ],
)
def test_no_proxy_exempts_domains_and_ranges(host, served):
    proxy = parse_proxy("proxy:3128", " .corp.example:443, 10.0.0.0/8", "HTTP_PROXY")
    assert proxy.serves(f"https://{host}/") is served


def test_a_header_with_an_unset_variable_names_it():
    config = Config(headers={"x-key": "${NOT_SET_ANYWHERE}"})
    with pytest.raises(BadInput, match="NOT_SET_ANYWHERE"):
        build_network("http://localhost/", config, None, insecure=False, proxy=None)
