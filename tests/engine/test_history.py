from flowbot import Incoming
from tests.support.replies import texts

FLOW = """
    start: {type: notify, messages: [ok], on_complete: resolved}
    recall:
      type: notify
      messages:
        - '%messages:latest(3,1,"in")|column("text")|join(",")% of %messages:latest(1000)|length%'
      on_complete: resolved
    far_back:
      type: notify
      messages: ['%messages:latest(1,-1,"in","postback")|column("postback.payload")|join("")%']
      on_complete: resolved
"""


def test_the_latest_thousand_messages_are_kept(bot_of):
    bot = bot_of(FLOW)
    for number in range(1100):
        bot.send("a", str(number))
    assert texts(bot.start("a", "recall")) == ["1097,1098,1099 of 1000"]
    assert len({message["_id"] for message in bot.history("a")}) == 1000


def test_a_filter_looks_as_far_back_as_it_must(bot_of):
    bot = bot_of(FLOW)
    bot.send("a", Incoming("Yes", "postback", "confirm"))
    for _ in range(40):
        bot.send("a", "hi")
    assert texts(bot.start("a", "far_back")) == ["confirm"]
