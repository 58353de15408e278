import asyncio

import pytest

from tests.support.serving import serving

MESSAGES = "/v1/chats/c/messages"


async def test_the_example_flow_completes_and_remembers():
    async with serving("flows/returning_customer.yaml") as api:
        done = await api.say("hi", "דנה", "Orders", "12345")
        assert done == ["Thanks דנה, order 12345 is on its way."]
        assert await api.say("hi") == ["Hi דנה, how can we help?"]


async def test_a_repeated_id_runs_once_even_in_a_race(api):
    body = {"text": "hi", "id": 7}
    answers = await asyncio.gather(*(api.ok("POST", MESSAGES, body) for _ in range(5)))
    assert sorted(answer["repeated"] for answer in answers) == [False] + [True] * 4
    assert all(answer["messages"] == answers[0]["messages"] for answer in answers)
    assert len((await api.ok("GET", MESSAGES))["messages"]) == 2


async def test_a_choice_is_tapped_by_its_payload(api):
    [menu] = (await api.ok("POST", MESSAGES, {"text": "hi"}))["messages"]
    answer = await api.ok("POST", MESSAGES, {"payload": menu["choices"][-1]["payload"]})
    assert answer == {
        "messages": [{"text": "Bye", "choices": []}],
        "repeated": False,
        "events": [{"type": "resolved", "chatId": "c"}],
    }


async def test_an_id_may_hold_any_character(api):
    await api.ok("POST", "/v1/chats/a%2Fb%20%D7%90%25/messages", {"text": "", "chat": {"title": 1}})
    view = await api.ok("GET", "/v1/chats/a%2Fb%20%D7%90%25")
    assert (view["chat"]["_id"], view["chat"]["title"], view["at"]) == ("a/b א%", "1", "start")


async def test_only_an_entry_can_be_started_at(api):
    answer = await api.ok("POST", "/v1/chats/c/start", {"node": "offer", "input": {"what": "tea"}})
    assert answer["messages"][0]["text"] == "Have tea"
    assert (await api.ok("POST", "/v1/chats/c/start"))["messages"][0]["text"] == "How can we help?"
    for node, cause in (("bye", "startable: true"), ("ofer", "offer")):
        status, answer = await api.call("POST", "/v1/chats/c/start", {"node": node})
        assert status == 400
        assert cause in answer["error"]


async def test_an_agent_takes_a_waiting_chat_replies_and_resolves(api):
    await api.say("hi", "Agent")
    assert [chat["chatId"] for chat in (await api.ok("GET", "/v1/waiting"))["chats"]] == ["c"]
    await api.ok("POST", "/v1/chats/c/take", {"uid": "u1", "name": "Noa"})
    assert await api.ok("GET", "/v1/waiting") == {"chats": []}
    assert await api.say("Where is it?") == []
    assert (await api.ok("POST", "/v1/chats/c/reply", {"uid": "u1", "text": "Here"}))["queued"]
    latest = (await api.ok("GET", f"{MESSAGES}?limit=2"))["messages"]
    assert [(m["text"], m.get("agent")) for m in latest] == [("Where is it?", None), ("Here", "u1")]
    await api.ok("POST", "/v1/chats/c/resolve", {"uid": "u1"})
    assert (await api.ok("GET", "/v1/chats/c"))["chat"]["status"] == 3


async def test_an_external_bot_gives_the_chat_back(api):
    await api.say("hi", "Outside")
    answer = await api.ok("POST", "/v1/chats/c/resume", {"crmData": {"score": 3}})
    assert answer["messages"][0]["text"] == "Bye"
    assert (await api.ok("GET", "/v1/chats/c"))["chat"]["crmData"] == {"score": 3}


async def test_a_chat_that_was_not_outside_cannot_be_given_back(api):
    await api.say("hi", "Outside")
    path = "/v1/chats/c/resume"
    assert [(await api.call("POST", path, {"id": id}))[0] for id in "aab"] == [200, 200, 409]


@pytest.mark.parametrize(
    ("action", "body"), [("take", {"uid": "u1"}), ("resolve", {"uid": "u1"}), ("resume", {})]
)
async def test_a_mistyped_id_makes_no_chat(api, action, body):
    assert (await api.call("POST", f"/v1/chats/typo/{action}", body))[0] == 404
    assert (await api.call("GET", "/v1/chats/typo"))[0] == 404


async def test_an_erased_chat_is_not_found(api):
    await api.say("hi")
    await api.ok("DELETE", "/v1/chats/c")
    assert [(await api.call("GET", path))[0] for path in ("/v1/chats/c", MESSAGES)] == [404, 404]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "exactly one of"),
        (b'{"text": "a"', "truncated"),
        (b"[]", "Expected `object`"),
        (b'{"text": 5}', "$.text"),
        (b'{"txt": "a"}', "unknown field `txt`"),
        (b'{"text": "a", "media": {}}', "exactly one of"),
        (b'{"text": "\xff"}', "UTF-8"),
        (b'{"text": "\\ud800"}', "the body is wrong"),
        (b'{"text": "a", "id": "\\n"}', "control characters"),
        (b'{"text": "a", "chat": {"titel": "x"}}', "title"),
        pytest.param(b'{"text": "%b"}' % (b"a" * 100_001), "100000", id="long"),
        pytest.param(b'{"chat": {"a": %b' % (b"[" * 100_000), "nested", id="deep"),
    ],
)
async def test_a_bad_message_is_refused_and_leaves_nothing(api, body, cause):
    status, answer = await api.call("POST", MESSAGES, data=body)
    assert status == 400
    assert cause in answer["error"]
    assert (await api.call("GET", "/v1/chats/c"))[0] == 404


async def test_a_byte_order_mark_is_ordinary(api):
    assert (await api.ok("POST", MESSAGES, data=b'\xef\xbb\xbf{"text": "hi"}'))["messages"]


async def test_a_chat_is_shown_without_its_sensitive_answers(serve, flow_path):
    flow_path.write_text("""\
identifier: bank
nodes:
  start:
    {type: func, func_type: chat, func_id: sensitiveSession, params: {action: start},
     on_complete: ask}
  ask: {type: prompt, prompt_type: text, messages: [Passport], on_complete: keep}
  keep:
    {type: func, func_type: system, func_id: storeValue, on_complete: more,
     params: {key: id, value: "No. %state:node.ask.text%"}}
  more: {type: prompt, prompt_type: text, messages: [More], on_complete: resolved}
""")
    api = await serve()
    await api.say("hi", "X4821")
    view = await api.ok("GET", "/v1/chats/c")
    assert view["state"]["store"] == {"id": "No. [hidden]"}
    assert "X4821" not in str(view)
