import pytest

from tests.support.replies import texts


def notify(keys):
    return f"start: {{type: notify, {keys}, on_complete: resolved}}"


def test_lines_are_joined_and_numbers_count_as_typed(bot_of):
    bot = bot_of(notify("messages: [1.10, '', true, '%state:input.list%', '%state:input.none%']"))
    assert texts(bot.start("a", input={"list": [1.0, "é"]})) == ['1.10\n\ntrue\n[1,"é"]\n']


@pytest.mark.parametrize(
    ("key", "url", "media_type"),
    [("media", "a.png", "image"), ("media", "a.mp4?x=1", "video"), ("doc", "a.png", "document")],
)
def test_a_file_follows_the_text(bot_of, key, url, media_type):
    bot = bot_of(notify(f"messages: [Look], {key}: 'https://x.example/{url}', caption: Here"))
    text, file = bot.send("a", "hi").messages
    assert (text.text, file.media.media_type, file.media.caption) == ("Look", media_type, "Here")


def test_the_template_is_offered_only_once_the_customer_has_been_silent_for_a_day(bot_of, clock):
    bot = bot_of(
        notify("messages: [Hi], template: {name: hi, language: en, params: ['%chat:_id%']}")
    )
    bot.send("a", "hi")
    clock.move(hours=24)
    assert bot.start("a").messages[0].template is None
    clock.move(seconds=1)
    assert bot.start("a").messages[0].template == {"name": "hi", "language": "en", "params": ["a"]}
