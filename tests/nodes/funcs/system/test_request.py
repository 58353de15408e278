import pytest

from flowbot import Incoming
from tests.support.outside import ask, func

TYPED = 'a&b=/?#"\r\nX: ש'
ENCODED = "a%26b%3D%2F%3F%23%22%0D%0AX%3A%20%D7%A9"


async def test_customer_text_stays_text(run_node, site):
    text = "%state:input.text%"
    node = func(
        "request", url=f"{site.url}/{text}?a={text}", query={"b": text}, headers={"Note": text}
    )
    assert (await run_node(node, {"text": TYPED})).result == {"statusCode": 200}
    assert site.last.target == f"/{ENCODED}?a={ENCODED}&b={ENCODED}"
    assert site.last.headers["Note"] == 'a&b=/?#" X: ש'


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        (r'{"a\"": "TEXT", "b": TEXT, "c": N}', r'{"a\"": "<&\"", "b": "<&\"", "c": 5}'),
        ("<a>TEXT</a>", "<a>&lt;&amp;&quot;</a>"),
        ("a=TEXT&b=N", "a=%3C%26%22&b=5"),
        ("Said: TEXT", 'Said: <&"'),
        ("TEXT", '<&"'),
    ],
)
async def test_customer_text_stays_text_in_a_body_written_as_text(run_node, site, written, sent):
    data = written.replace("TEXT", "%state:input.text%").replace("N", "%state:input.n%")
    await run_node(
        func("request", url=site.url, method="post", data=data), {"text": '<&"', "n": "5"}
    )
    assert site.last.body.decode() == sent


@pytest.mark.parametrize(
    ("params", "target", "content_type", "body"),
    [
        ({"data": {"a": [1, True], "b": {"c": None}}}, "/", "urlencoded", "a[]=1&a[]=true&b[c]="),
        ({"data": {"a": 1}, "json": True}, "/", "application/json", '{"a":1}'),
        ({"data": [1], "headers": {"content-type": "a/b+json"}}, "/", "a/b+json", "[1]"),
        ({"data": "<a/>", "headers": {"Content-Type": "text/xml"}}, "/", "text/xml", "<a/>"),
        ({"data": {"a": 1}, "method": "GET"}, "/?a=1", "", ""),
        ({"query": [{"a": 1}, ["a", 2]]}, "/?a=1&a=2", "", ""),
    ],
)
async def test_bodies_and_queries(run_node, site, params, target, content_type, body):
    await run_node(func("request", **{"url": site.url, "method": "post", **params}))
    assert site.last.target == target
    assert site.last.headers.get("Content-Type", "").endswith(content_type)
    assert site.last.body.decode() == body.replace("[]", "%5B%5D").replace("[c]", "%5Bc%5D")


@pytest.mark.parametrize(
    ("body", "content_type", "parse", "response"),
    [
        (b'\xef\xbb\xbf{"a": 1}', "application/problem+json; charset=utf-8", True, {"a": 1}),
        (b'{"a": 1}', "text/html", True, '{"a": 1}'),
        (b'{"a": 1}', "text/html", "json", {"a": 1}),
        (b'{"a": 1}', "application/json", False, '{"a": 1}'),
        (b"<a><b>1</b></a>", "text/xml", True, {"a": {"b": 1}}),
        (b"\xf9", "text/plain; charset=windows-1255", True, "ש"),
        (b"a\xff", "text/plain; charset=unheard-of", True, "a\ufffd"),
        (b"a-b", "text/plain; charset=Punycode", True, "a-b"),
        (rb"\x41", "text/plain; charset=unicode-escape", True, r"\x41"),
        (b"", "application/json", True, ""),
    ],
)
async def test_reading_a_reply(run_node, site, body, content_type, parse, response):
    site.answers(body, content_type=content_type)
    ran = await run_node(func("request", url=site.url, keepResponse=True, parse=parse))
    assert (ran.error, ran.result) == (None, {"statusCode": 200, "response": response})


@pytest.mark.parametrize(
    ("body", "status", "error", "response"),
    [
        (b'{"why": "gone"}', 404, "status 404", {"why": "gone"}),
        (b"<html>", 502, "status 502", "<html>"),
        (b"", 301, "redirects are not followed", ""),
        (b"<html>", 200, "not JSON", "<html>"),
        (b"[" * 200 + b"]" * 200, 200, "nested over 100", "[" * 200 + "]" * 200),
    ],
)
async def test_a_failure_keeps_the_reply(run_node, site, body, status, error, response):
    site.answers(body, status)
    ran = await run_node(func("request", url=site.url, keepResponse=True))
    assert error in ran.error
    assert ran.result == {"statusCode": status, "response": response}


async def test_each_visit_has_an_idempotency_key_of_its_own(bot_with, site):
    own = func("request", url=site.url, headers={"idempotency-key": "mine"})
    bot = await bot_with({"start": func("request", url=site.url, then="own"), "own": own})
    await bot.start("a")
    await bot.start("a")
    keys = [key for seen in site.seen for key in seen.headers.getall("Idempotency-Key")]
    assert keys[1::2] == ["mine", "mine"]
    assert len(set(keys)) == 3


async def test_hosts_from_data_are_guarded_and_those_from_the_environment_are_not(
    run_node, site, monkeypatch
):
    monkeypatch.setenv("SHOP", site.url)
    for params in ({"url": "%state:input.u%"}, {"url": site.url, "useProxy": "%state:input.u%"}):
        ran = await run_node(func("request", **params), {"u": site.url})
        assert "FLOWBOT_ALLOW_PRIVATE_HOSTS" in ran.error
    assert not site.seen
    for proxy in (True, False, "%env:SHOP%"):
        assert (await run_node(func("request", url="%env:SHOP%/a", useProxy=proxy))).error is None


async def test_it_sends_only_its_own_chats_files(bot_with, site):
    file = {"id": "%state:input.id%", "filename": "%state:input.name%"}
    headers = {"Content-Type": "application/json"}
    params = {"url": site.url, "method": "post", "headers": headers, "files": {"scan": file}}
    nodes = {"start": func("request", data={"a": {"b": "ש"}}, maxSendFileSize=3, **params)}
    bot = await bot_with(nodes)
    small, large = [await bot.upload("a", content, "own.pdf") for content in (b"pdf", b"long")]
    for name, sent in [("", "own.pdf"), ('ש"\r\n.pdf', "ש .pdf")]:
        await bot.start("a", input={"id": small.file_id, "name": name})
        assert site.last.form == {"a[b]": "ש", "scan": (sent, b"pdf")}
    assert "no such upload" in str((await bot.start("b", input={"id": small.file_id})).errors)
    assert "maxSendFileSize" in str((await bot.start("a", input={"id": large.file_id})).errors)
    assert len(site.seen) == 2


async def test_a_prompt_hands_on_the_upload(bot_with, site):
    files = {"scan": {"id": "%state:node.start.fileId%"}}
    send = func("request", url=site.url, method="put", json=True, data={"a": 1}, files=files)
    bot = await bot_with({"start": ask("send"), "send": send})
    await bot.send("a", "hi")
    media = await bot.upload("a", b"png", "a.png", "image/png")
    await bot.send("a", Incoming.upload(media))
    assert media.media_type == "image"
    assert site.last.form == {"a": "1", "scan": ("a.png", b"png")}
