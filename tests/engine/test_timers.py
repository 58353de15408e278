import pytest

from tests.support.replies import texts

FLOW = """
    abandoned_bot_settings:
      first_retry: {timeout: 5, text: [There?]}
      abandoned: {timeout: 10, node: last_try}
    nodes:
      start: {type: notify, messages: [One], delay_complete_seconds: 3, on_complete: ask}
      ask: {type: prompt, prompt_type: text, messages: [Name?], on_complete: resolved}
      last_try: {type: prompt, prompt_type: text, messages: [Last?], on_complete: resolved}
      plan:
        type: func
        func_type: chat
        func_id: schedule
        params: {node: note, in: 1m, input: {n: 7}, chat: "%state:input.for%"}
        on_complete: resolved
      plan_question:
        {type: func, func_type: chat, func_id: schedule, params: {node: ask, in: 1m},
         on_complete: handoff}
      note: {type: notify, messages: [Note], delay_complete_seconds: 2, on_complete: more}
      more: {type: notify, messages: ["No. %state:input.n%"], on_complete: resolved}
"""


@pytest.fixture
def bot(bot_of):
    return bot_of(FLOW)


@pytest.fixture
def after(bot, clock):
    def tick(**duration):
        clock.move(**duration)
        return texts(bot.tick())

    return tick


def test_a_message_during_a_delay_answers_nothing(bot, after):
    assert bot.send("a", "hi").resumes_at is not None
    assert texts(bot.send("a", "Dana")) == []
    assert [after(seconds=2), after(seconds=1), after(seconds=1)] == [[], ["Name?"], []]
    assert [m["text"] for m in bot.history("a")] == ["hi", "One", "Dana", "Name?"]


def test_a_message_ends_an_overdue_delay_but_does_not_answer_what_follows(bot, clock):
    bot.send("a", "hi")
    clock.move(seconds=30)
    assert texts(bot.send("a", "Dana")) == ["Name?"]
    assert bot.inspect("a")["at"] == "ask"


def test_a_delay_outlives_its_process_and_fires_once(bot_of, sqlite_url, clock):
    with bot_of(FLOW, store=sqlite_url) as bot:
        bot.send("a", "hi")
    clock.move(seconds=3)
    assert [texts(bot_of(FLOW, store=sqlite_url).tick()) for _ in range(2)] == [["Name?"], []]


def test_silence_is_nudged_and_abandoned_once_a_session(bot, after):
    bot.start("a", "ask")
    heard = [after(minutes=minutes) for minutes in (4, 1, 9, 1, 60)]
    assert heard == [[], ["There?"], [], ["Last?"], []]


@pytest.mark.parametrize("act", [lambda b: b.send("a", "Dana"), lambda b: b.take("a", "u1")])
def test_an_answer_or_an_agent_cancels_both(bot, after, act):
    bot.start("a", "ask")
    act(bot)
    assert after(hours=1) == []


def test_a_reminder_runs_aside_through_a_delay_and_leaves_the_session(bot, after):
    bot.start("a", "ask")
    bot.start("b", "plan", {"for": "a"})
    before = bot.inspect("a")
    assert [after(minutes=1), after(seconds=2)] == [["Note"], ["No. 7"]]
    assert bot.inspect("a") == before


def test_a_reminder_that_asks_waits_until_the_chat_is_free(bot, after):
    bot.start("a", "plan_question")
    assert after(hours=1) == []
    bot.resolve("a", "u1")
    assert after(seconds=0) == ["Name?"]


def test_an_unsubscribed_customer_is_not_reminded(bot, after):
    bot.start("a", "plan", {"for": "a"}, chat={"blockTemplates": True})
    assert after(hours=1) == []


def test_a_reminder_that_fails_beside_a_session_is_logged(bot_of, clock, caplog):
    bot = bot_of("""
        start:
          {type: func, func_type: chat, func_id: schedule, params: {node: look_up, in: 1m},
           on_complete: handoff}
        look_up:
          {type: func, func_type: dataStorage, func_id: delete, params: {collection: c, key: k},
           on_complete: resolved}
    """)
    bot.send("a", "hi")
    clock.move(minutes=1)
    bot.tick()
    assert "node `look_up` failed" in caplog.text


def test_a_reminder_that_loops_costs_no_other_reminder_its_message(bot_of, clock):
    plan = "{type: func, func_type: chat, func_id: schedule, params: {in: 1m, node:"
    bot = bot_of(f"""
        start: {plan} note}}, on_complete: second}}
        second: {plan} spin}}, on_complete: handoff}}
        note: {{type: notify, messages: [Note], on_complete: resolved}}
        spin: {{type: notify, messages: [Again], on_complete: spin}}
    """)
    bot.send("a", "hi")
    clock.move(minutes=1)
    replies = bot.tick()
    assert texts(replies) == ["Note"]
    assert [(len(reply.errors), reply.notices) for reply in replies] == [(1, [])]
