"""A customer who writes after an agent has resolved the chat, and then falls silent."""

import pytest

from tests.support.replies import texts

CHASING = """
    abandoned_bot_settings:
      first_retry: {timeout: 5, text: [There?]}
      abandoned: {timeout: 10, node: sorry}
"""
NODES = """
    nodes:
      start: {type: notify, messages: [Hello.], on_complete: handoff}
      again: {type: prompt, prompt_type: text, messages: [More?], on_complete: details}
      details: {type: prompt, prompt_type: text, messages: [Which order?], on_complete: handoff}
      sorry: {type: notify, messages: [We will call.], on_complete: handoff}
"""


@pytest.fixture
def returned(bot_of):
    def come_back(settings, keys=""):
        bot = bot_of(f"    smart_resolved: {{node: again, {keys}}}{settings}{NODES}")
        bot.send("a", "hi")
        bot.resolve("a", "u1")
        assert texts(bot.send("a", "thanks")) == ["More?"]
        return bot

    return come_back


@pytest.mark.parametrize(("settings", "minutes"), [(CHASING, 15), ("", 60)])
@pytest.mark.parametrize(
    ("keys", "status", "agent"),
    [
        ("on_abandoned: resolved", 3, None),
        ("on_abandoned: handoff", 1, None),
        ("on_abandoned: back_to_agent", 1, "u1"),
    ],
)
def test_silence_ends_it_without_a_word(returned, clock, settings, minutes, keys, status, agent):
    bot = returned(settings, keys)
    clock.move(minutes=minutes - 1)
    assert (texts(bot.tick()), bot.inspect("a")["at"]) == ([], "again")
    clock.move(minutes=1)
    assert texts(bot.tick()) == []
    chat = bot.inspect("a")["chat"]
    assert (chat["status"], chat.get("agent")) == (status, agent)


def test_after_a_reply_it_is_chased_like_any_session(returned, clock):
    bot = returned(CHASING, "on_abandoned: resolved")
    bot.send("a", "yes")
    clock.move(minutes=15)
    assert texts(bot.tick()) == ["There?", "We will call."]


def test_without_on_abandoned_it_is_chased_like_any_session(returned, clock):
    bot = returned(CHASING)
    clock.move(minutes=15)
    assert texts(bot.tick()) == ["There?", "We will call."]
