import asyncio
import gzip
import socket

import pytest
from aiohttp import web

from flowbot.core.errors import NodeError
from flowbot.core.outside import MAX_REPLY_BYTES, HttpRequest
from flowbot.outside.network import Network
from tests.support.outside import Resolver, Site

REFUSED = "loopback, private or link-local"


@pytest.fixture
def client(closing):
    def make(resolver=None, **settings):
        environ = {f"FLOWBOT_{name.upper()}": value for name, value in settings.items()}
        network = Network(environ, resolver or Resolver("127.0.0.1"))
        closing.push_async_callback(network.close)
        return lambda url, **options: network.http(HttpRequest(url=url, **options))

    return make


async def test_what_is_encoded_stays_so_and_the_rest_is_encoded(client, site):
    await client()(f"{site.url}/a%2Fb/ש x?sig=a%2Fb%3D&q=50% off#part")
    assert site.last.target == "/a%2Fb/%D7%A9%20x?sig=a%2Fb%3D&q=50%25%20off"


async def test_no_cookie_is_kept_and_no_redirect_followed(client, site):
    headers = {"Set-Cookie": "who=a", "Location": f"{site.url}/next"}
    site.reply = lambda _: web.Response(status=302, headers=headers)
    call = client()
    assert [(await call(f"http://shop.test:{site.port}")).status for _ in "ab"] == [302, 302]
    assert ["Cookie" in seen.headers for seen in site.seen] == [False, False]


async def test_200_calls_are_open_at_once(client, site):
    together = asyncio.Barrier(200)

    async def reply(_):
        await together.wait()
        return web.Response()

    site.reply, call = reply, client()
    assert {r.status for r in await asyncio.gather(*(call(site.url) for _ in range(200)))} == {200}


async def test_a_dropped_call_is_not_made_again(client, site):
    call = client()
    await call(site.url)
    site.reply = lambda request: request.transport.abort() or web.Response()
    with pytest.raises(NodeError, match="closed the connection"):
        await call(site.url)
    assert len(site.seen) == 2


async def test_the_size_limit_holds_after_decompression(client, site):
    def packed(size):
        body = gzip.compress(bytes(size), 1)
        return lambda _: web.Response(body=body, headers={"Content-Encoding": "gzip"})

    site.reply = packed(MAX_REPLY_BYTES)
    assert len((await client()(site.url)).body) == MAX_REPLY_BYTES
    site.reply = packed(MAX_REPLY_BYTES + 1)
    with pytest.raises(NodeError, match="limit of 10 MiB"):
        await client()(site.url)


@pytest.mark.parametrize(
    ("within", "past"), [((125, 1), (126, 1)), ((1, 2**16 - 4), (1, 2**16))], ids=["count", "size"]
)
async def test_the_limit_on_headers_is_named(client, site, within, past):
    def with_headers(count, size):  # the site adds three of its own
        return lambda _: web.Response(headers={f"X{n}": "a" * size for n in range(count)})

    site.reply = with_headers(*within)
    assert (await client()(site.url)).status == 200
    site.reply = with_headers(*past)
    with pytest.raises(NodeError, match="headers are over the limit of 128, of 64 KiB each"):
        await client()(site.url)


@pytest.mark.parametrize("drips", [False, True])
async def test_a_silent_or_dripping_server_times_out(client, site, drips):
    async def reply(request):
        response = web.StreamResponse()
        for _ in range(100):
            if drips:
                await response.prepare(request)
                await response.write(b".")
            await asyncio.sleep(0.02)
        return response

    site.reply = reply
    with pytest.raises(NodeError, match=r"the reply timed out after 0\.1 s"):
        await client()(site.url, reply_seconds=0.1)


async def test_an_error_names_the_host_and_no_more_of_the_url(client):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        host = f"shop.test:{unanswered.getsockname()[1]}"
        with pytest.raises(NodeError) as raised:
            await client()(f"http://me:password@{host}/hook/secret?key=secret")
    assert str(raised.value) == f"cannot call {host}: connection refused"
    with pytest.raises(NodeError, match=r"shop\.test: the name was not found"):
        await client(Resolver())("http://shop.test/")


@pytest.mark.parametrize(
    "url", ["", "shop.test/a", "file:///a", "http://", "http://a:b/", "http://["]
)
async def test_what_is_no_http_url_is_refused(client, url):
    with pytest.raises(NodeError, match="`url` must be a URL"):
        await client(Resolver())(url)


async def test_a_line_break_starts_no_header(client, site):
    with pytest.raises(NodeError, match="malformed"):
        await client()(site.url, headers={"A": "b\r\nC: d"})
    assert not site.seen


async def test_a_certificate_is_checked_unless_the_flow_says_not_to(client, closing, certificate):
    site = await Site().start(certificate.context)
    closing.push_async_callback(site.aclose)
    call = client()
    assert (await call(site.url, verify_tls=False)).status == 200
    with pytest.raises(NodeError, match="certificate is not trusted"):
        await call(site.url)


@pytest.mark.parametrize(
    "host", ["shop.test", "127.0.0.1", "[::ffff:127.0.0.1]", "127.1", "2130706433", "0x7f000001"]
)
@pytest.mark.parametrize("proxied", [False, True])
async def test_a_host_from_data_may_not_be_private(client, site, host, proxied):
    with pytest.raises(NodeError, match=f"{REFUSED}|malformed"):
        await client(proxy=site.url)(
            f"http://{host}:{site.port}", host_from_data=True, proxy=proxied
        )
    assert not site.seen


async def test_a_guarded_call_gets_no_connection_that_was_opened_unguarded(client, site):
    call, url = client(), f"http://shop.test:{site.port}"
    await call(url)
    with pytest.raises(NodeError, match=REFUSED):
        await call(url, host_from_data=True)


@pytest.mark.parametrize("allowed", ["true", "shop.test", "127.0.0.0/8"])
async def test_the_setting_allows_a_private_host(client, site, allowed):
    await client(allow_private_hosts=allowed)(f"http://shop.test:{site.port}", host_from_data=True)
    assert site.seen


async def test_a_name_that_changes_its_answer_does_not_get_past(client, site):
    resolver = Resolver("127.0.0.2", "127.0.0.1")
    call = client(resolver, allow_private_hosts="127.0.0.2")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.2", site.port))
        with pytest.raises(NodeError, match="connection refused"):
            await call(f"http://shop.test:{site.port}", host_from_data=True)
    with pytest.raises(NodeError, match=REFUSED):
        await call(f"http://other.test:{site.port}", host_from_data=True)
    assert (resolver.asked, site.seen) == (2, [])


async def test_a_proxy_gets_the_address_that_was_judged(client, site):
    call = client(Resolver("127.0.0.2"), allow_private_hosts="127.0.0.2", proxy=site.url)
    site.reply = lambda r: web.Response(
        status=403 if r.method == "CONNECT" else 200, text=str(r.url)
    )
    reply = await call("http://shop.test/a?b=%2F", host_from_data=True, proxy=True)
    assert reply.body.startswith(b"http://127.0.0.2/a")
    assert site.last.headers["Host"] == "shop.test"
    with pytest.raises(NodeError, match="the proxy answered with status 403"):
        await call("https://shop.test/", host_from_data=True, proxy=True)
    assert (site.last.method, site.last.target) == ("CONNECT", "127.0.0.2:443")


async def test_a_proxy_from_data_may_not_be_private(client, site):
    with pytest.raises(NodeError, match=REFUSED):
        await client()("http://shop.test/", proxy=site.url, proxy_from_data=True)
    assert not site.seen


async def test_the_configured_proxy_is_used_only_on_request(client, site):
    call = client(proxy=site.url.replace("//", "//me:word@"))
    await call("http://shop.test/", proxy=True)
    await call(site.url)
    await client()(site.url, proxy=True)
    assert ["Proxy-Authorization" in seen.headers for seen in site.seen] == [True, False, False]


async def test_a_reply_may_have_a_long_header(client, site):
    site.reply = lambda _: web.Response(text="ok", headers={"Set-Cookie": "a=" + "x" * 60_000})
    assert (await client()(site.url)).body == b"ok"
