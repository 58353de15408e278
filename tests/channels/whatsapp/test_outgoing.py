import pytest

from flowbot.core.messages import Incoming, Media, Message
from tests.support.menus import menu

FORM = {"id": "77", "text": "Where to?", "cta": "Open", "token": "t"}


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (menu("a", "b", "x" * 20), "button"),
        (menu("a", "b", interactive="list"), "list"),
        (menu(*"abcd"), "list"),
        (menu("x" * 21), "list"),
        (menu("😀" * 11), "list"),
        (menu("Tea", "Tea "), "list"),
        (menu(*"abcdefghi", "x" * 72), "list"),
        (menu(*"abcdefghijk"), "text"),
        (menu("x" * 73), "text"),
    ],
)
async def test_a_menu_takes_the_first_shape_that_fits(send, message, kind):
    assert [shown.kind for shown in await send(message)] == [kind]


async def test_a_cut_title_comes_back_whole(fake, send, heard):
    message = menu("Appointment with the dentist on Monday", "Appointment with the dentist today")
    (shown,) = await send(message)
    labels = [row["title"] for row in shown.buttons]
    assert labels == ["1. Appointment with the…", "2. Appointment with the…"]
    assert (await heard(fake.taps(labels[1]))).message == Incoming.tap(message.choices[1])


@pytest.mark.parametrize(("title", "opener"), [("", "Choose"), ("x" * 21, "x" * 19 + "…")])
async def test_a_list_always_has_an_opener(send, title, opener):
    (shown,) = await send(menu("Tea", interactive="list", list_title=title))
    assert shown.request["interactive"]["action"]["button"] == opener


@pytest.mark.parametrize(
    ("kind", "name", "seen"),
    [
        ("video", "a.mp4", [("video", "Look")]),
        ("audio", "a.mp3", [("audio", ""), ("text", "Look")]),
        ("image", "picture?id=1", [("image", "Look")]),
        ("image", "a.gif?v=2", [("text", "Look\n\nhttps://example.com/a.gif?v=2")]),
    ],
)
async def test_sends_a_file_as_whatsapp_can_show_it(send, kind, name, seen):
    media = Media(kind, f"https://example.com/{name}", filename="ignored")
    assert [(s.kind, s.text) for s in await send(Message("Look", media=media))] == seen


async def test_a_document_has_its_name(send):
    (shown,) = await send(Message(media=Media("document", "https://a.test/1", filename="a.pdf")))
    assert shown.request["document"] == {"link": "https://a.test/1", "filename": "a.pdf"}


async def test_a_template_goes_in_place_of_the_messages_that_it_covers(fake, send):
    fake.silent_for_a_day.add(fake.customer)
    template = {"name": "reminder", "language": "en_US", "params": ["Mon\n\t10:00", ""]}
    (shown,) = await send(Message("Tomorrow!", template=template))
    values = [{"type": "text", "text": "Mon 10:00"}, {"type": "text", "text": "-"}]
    assert shown.request["template"] == {
        "name": "reminder",
        "language": {"code": "en_US"},
        "components": [{"type": "body", "parameters": values}],
    }
    assert await send(Message("A map", template={})) == []
    (shown,) = await send(Message("Tomorrow!", template=template | {"params": None}))
    assert "components" not in shown.request["template"]


async def test_sends_a_form(send):
    header = {"type": "document", "url": "https://a.test/1", "filename": "a.pdf"}
    more = {"header": header, "footer": "x" * 61, "payload": {"screen": "ONE", "data": {}}}
    (shown,) = await send(Message("Where to?", form=FORM | more))
    content = shown.request["interactive"]
    assert content["header"]["document"] == {"link": "https://a.test/1", "filename": "a.pdf"}
    assert content["action"]["parameters"] == {
        "flow_message_version": "3",
        "flow_id": "77",
        "flow_token": "t",
        "flow_cta": "Open",
        "flow_action": "navigate",
        "flow_action_payload": {"screen": "ONE"},
        "mode": "published",
    }


async def test_a_form_that_asks_its_endpoint_has_no_payload(send):
    more = {"action": "data_exchange", "payload": {"screen": "ONE"}}
    more["header"] = {"type": "text", "text": "x" * 61}
    shown = await send(Message("word " * 300, form=FORM | more))
    assert [piece.kind for piece in shown] == ["text", "flow"]
