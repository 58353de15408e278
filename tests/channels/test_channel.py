"""What every channel does alike."""

import asyncio
import traceback
from dataclasses import replace

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from flowbot.channels import client
from flowbot.channels.channel import RefusalError, RetryError
from flowbot.core.messages import Incoming, Media, Message
from tests.support.menus import menu

PHOTO = Media("image", "https://example.com/cat.png")
LONG_TEXT = "\n\n".join(letter * 3000 for letter in "abc")
WORDS = st.lists(st.sampled_from(["a", "7", "😀" * 9, "word ", "\n", "שלום" * 4]), max_size=8)
TITLES = WORDS.map("".join).filter(str.strip)


async def test_a_message_names_its_chat_and_keeps_its_id_when_sent_again(fake, heard):
    request = fake.says("שלום 👋")
    first, again, other = await heard(request), await heard(request), await heard(fake.says("x"))
    assert first.chat_id == f"{fake.name}:{fake.customer}"
    assert first.message == Incoming("שלום 👋")
    assert first.fields["title"] == "Guest"
    assert first.message_id == again.message_id != other.message_id


@pytest.mark.parametrize("value", [None, "", "sha256=00", "ünïcode"])
async def test_refuses_a_request_that_is_not_authentic(fake, channel, value):
    request = fake.says("hi")
    headers = {} if value is None else dict.fromkeys(request.headers, value)
    received = await channel.receive(replace(request, headers=headers))
    assert (received.answer.status, received.arrivals) == (403, ())


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"a":' + b"[" * 100_000])
async def test_refuses_a_malformed_body(fake, channel, body):
    assert (await channel.receive(fake.authentic(body))).answer.status == 400


async def test_a_tap_comes_back_with_its_title_and_payload(fake, send, heard):
    message = menu("Tea", "Milk")
    await send(message)
    assert (await heard(fake.taps("Milk"))).message == Incoming.tap(message.choices[1])


async def test_markup_is_sent_as_it_is(send):
    text = "<b>*a_b</b> [x](y) `"
    assert [shown.text for shown in await send(Message(text))] == [text]


@pytest.mark.parametrize("text", ["", " \n", "\u200f"])
async def test_never_sends_an_empty_message(send, text):
    assert await send(Message(text)) == []
    (shown,) = await send(menu("Tea", text=text))
    assert len(shown.buttons) == 1


async def test_a_menu_that_asks_for_no_buttons_is_numbered(send):
    (shown,) = await send(menu("Tea", "Milk", interactive=""))
    assert (shown.text, shown.buttons) == ("Pick one\n\n1. Tea\n2. Milk", [])


async def test_a_long_question_has_its_buttons_on_the_last_piece(send):
    shown = await send(menu("Tea", text=LONG_TEXT + "\n\n" + "Well? " * 200))
    assert [len(piece.buttons) for piece in shown] == [0] * (len(shown) - 1) + [1]


async def test_the_largest_menu_is_sent_whole(send):
    shown = await send(menu(*(f"Room {n}" for n in range(1, 10_001))))
    lines = "\n".join(piece.text for piece in shown).splitlines()[2:]
    assert lines == [f"{n}. Room {n}" for n in range(1, 10_001)]


def test_no_menu_is_rejected_or_loses_a_choice(service):
    with asyncio.Runner() as runner:
        fake = runner.run(service().__aenter__())
        channel = fake.open()

        @given(
            titles=st.lists(TITLES, min_size=1, max_size=12),
            text=st.builds(lambda words, n: "".join(words) * n, WORDS, st.sampled_from([1, 90])),
            interactive=st.sampled_from(["buttons", "list"]),
            list_title=WORDS.map("".join),
        )
        def check(titles, **rest):
            fake.shown.clear()
            runner.run(channel.send(fake.delivery(menu(*titles, **rest))))
            texts = "\n".join(shown.text for shown in fake.shown)
            is_written = all(" ".join(title.split()) in texts for title in titles)
            assert len(fake.shown[-1].buttons) == len(titles) or is_written

        try:
            check()
        finally:
            runner.run(channel.close())
            runner.run(fake.stop())


@pytest.mark.parametrize(
    ("caption", "texts"), [("", [""]), ("Cat", ["Cat"]), ("😀" * 513, ["", "😀" * 513])]
)
async def test_a_caption_that_does_not_fit_follows_its_file(send, caption, texts):
    assert [shown.text for shown in await send(Message(caption, media=PHOTO))] == texts


async def test_a_retry_goes_on_from_the_part_that_failed(fake, channel):
    delivery = fake.delivery(Message(LONG_TEXT))
    fake.script.extend([None, fake.too_many_requests()])
    with pytest.raises(RetryError):
        await channel.send(delivery)
    await channel.send(delivery)
    assert [shown.text[0] for shown in fake.shown] == ["a", "b", "c"]


@pytest.mark.parametrize("status", [200, 302, 404, 502])
async def test_a_page_from_a_proxy_is_tried_again(fake, send, status):
    fake.script.append(web.Response(status=status, text="<h1>Gateway</h1>"))
    with pytest.raises(RetryError, match=f"answered {status}"):
        await send(Message("hi"))


async def test_a_customer_who_cannot_be_reached_is_a_refusal_with_its_cause(fake, send):
    fake.blocked.add(fake.customer)
    with pytest.raises(RefusalError, match=r"undeliverable|blocked by the user"):
        await send(menu("Tea"))


async def test_a_bad_token_keeps_the_message_and_is_not_shown(fake, open_channel):
    with pytest.raises(RetryError, match=f"FLOWBOT_{fake.name.upper()}_TOKEN") as caught:
        await open_channel(token="1:expired").send(fake.delivery(Message("hi")))
    assert "expired" not in str(caught.value)


async def test_the_librarys_errors_do_not_carry_the_token(fake, open_channel):
    channel = open_channel(api_url="http://127.0.0.1:no-port")
    with pytest.raises(RetryError, match="out of reach") as caught:
        await channel.send(fake.delivery(Message("hi")))
    assert fake.settings["token"][-8:] not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


async def test_sends_are_spaced_by_the_rate(fake, open_channel, monkeypatch):
    pauses = []

    async def note(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(client, "monotonic", lambda: 100.0)
    monkeypatch.setattr(client, "sleep", note)
    await open_channel(rate="4").send(fake.delivery(Message(LONG_TEXT)))
    assert pauses == [0, 0.25, 0.5]


async def test_downloads_an_upload(fake, heard):
    inbound = await heard(fake.uploads(b"%PDF", "bill.pdf"))
    assert inbound.message == Incoming.upload(Media("document", filename="bill.pdf"))
    file = await inbound.download()
    assert (file.content, file.content_type) == (b"%PDF", "application/pdf")
    assert file.filename == "bill.pdf"


async def test_gives_up_on_a_file_that_is_too_large_or_withheld(fake, heard, monkeypatch):
    monkeypatch.setattr(client, "MAX_UPLOAD_BYTES", 1000)
    inbound = await heard(fake.uploads(b"x" * 1001, "big.pdf"))
    with pytest.raises(RefusalError, match="over the limit"):
        await inbound.download()
    fake.files.clear()
    with pytest.raises(RefusalError):
        await inbound.download()


@pytest.mark.parametrize(("age", "outcome"), [(0, RetryError), (121, RefusalError)])
async def test_a_failing_download_holds_its_message_only_for_a_while(fake, heard, age, outcome):
    inbound = await heard(fake.uploads(None, "bill.pdf", age_seconds=age))
    with pytest.raises(outcome, match="answered 500 for a file"):
        await inbound.download()


async def test_a_file_waits_for_a_new_token(fake, open_channel):
    request = fake.uploads(b"%PDF", "bill.pdf", age_seconds=3600)
    (inbound,) = (await open_channel(token="1:expired").receive(request)).arrivals
    with pytest.raises(RetryError):
        await inbound.download()
