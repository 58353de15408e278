import json

import pytest

from flowbot import FlowError, Incoming
from tests.support.outside import ask, func

BARE = {"name": False, "phone": False, "messages": False, "lastMessage": False}


async def test_the_body_holds_the_chats_details(bot_with, site):
    post = func("sendWebhook", url=site.url, status=53, log="%MESSAGES%", data={"a": [1]})
    bot = await bot_with({"start": ask("start"), "post": post})
    for n in range(30):
        await bot.send("a", f"line {n}", chat={"title": "Guest", "phone": "442079460000"})
        await bot.send("a", Incoming.upload(await bot.upload("a", b"", caption="A scan")))
    await bot.start("a", "post")
    body = json.loads(site.last.body)
    transcript = body.pop("MESSAGES")
    said = [line.partition("] ")[2] for line in transcript.splitlines()]
    assert said[-3:] == ["Guest: line 29", "Bot: Yes?", "Bot: Yes?"]
    assert len(said) == 12
    details = {"name": "Guest", "phone": "020 7946 0000", "LAST_MESSAGE": "A scan"}
    assert body == details | {"status": 53, "log": transcript, "a": [1]}


async def test_methods_headers_and_switches(run_node, site):
    await run_node(func("sendWebhook", url=site.url, getRequest=True, a=1, headers=[{"A": "b"}]))
    assert (site.last.method, site.last.body, site.last.headers["A"]) == ("GET", b"", "b")
    params = BARE | {"phone": "1", "rows": [1], "jsonStringifyKeys": ["rows"], "putRequest": True}
    await run_node(func("sendWebhook", url=site.url, **params))
    assert (site.last.method, site.last.body) == ("PUT", b'{"phone":"1","rows":"[1]"}')
    await run_node(func("sendWebhook", url=site.url, a=1, **BARE, **{"form-data": True}))
    assert (site.last.method, site.last.form) == ("POST", {"a": "1"})


REPLY = {"ok": 1, "no": 0, "lead": {"id": 7}, "rows": [{"n": 1, "label": "North"}]}
ROWS = {"parseResponseData": {"key": "rows", "id": "n", "title": "label"}}
CHOICES = [{"id": 1, "title": "North"}]


@pytest.mark.parametrize(
    ("params", "result", "crm_data"),
    [
        ({"responseSuccessKey": "ok"}, {"statusCode": 200}, {}),
        ({"responseDataKey": "lead"}, {"id": 7}, {"id": 7}),
        ({"responseDataKey": "lead.id"}, 7, {}),
        ({"responseDataKey": "*"}, REPLY, REPLY),
        (ROWS, CHOICES, {"rows": CHOICES}),
    ],
)
async def test_what_is_taken_from_the_reply(run_node, site, params, result, crm_data):
    site.answers(REPLY, content_type="text/plain")
    ran = await run_node(func("sendWebhook", url=site.url, **params), chat={"crmData": {"old": 1}})
    assert (ran.error, ran.result, ran.chat["crmData"]) == (None, result, {"old": 1} | crm_data)


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"responseSuccessKey": "no"}, "does not report success at `no`"),
        ({"responseDataKey": "lead.name"}, "nothing at `lead.name`"),
        ({"parseResponseData": {"key": "ok", "id": "n", "title": "n"}}, "no list at `ok`"),
    ],
)
async def test_a_reply_without_what_is_asked_for_fails(run_node, site, params, error):
    site.answers(REPLY)
    ran = await run_node(func("sendWebhook", url=site.url, keepResponse=True, **params))
    assert error in ran.error
    assert ran.result == {"statusCode": 200, "response": REPLY}


async def test_injected_files(bot_with, site):
    post = func("sendWebhook", url=site.url, injectFiles=[{"node": "start"}], **BARE)
    bot = await bot_with({"start": ask("post"), "post": post})
    await bot.start("a")
    await bot.send("a", Incoming.upload(await bot.upload("a", b"pdf", "a.pdf")))
    assert site.last.form == {"file": ("a.pdf", b"pdf")}
    await bot.start("a")
    assert "node `start` is no file" in str((await bot.send("a", "later")).errors)


async def test_inject_oauth_is_refused_at_load(bot_with):
    with pytest.raises(FlowError, match="%env:"):
        await bot_with({"start": func("sendWebhook", url="http://a.test", injectOAuth={})})
