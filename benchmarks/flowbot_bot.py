"""The workload on flowbot: the example flow, default settings, and an id on every message."""

import itertools

from benchmarks.workload import main
from flowbot import AsyncBot


async def build(url):
    bot = await AsyncBot("flows/returning_customer.yaml", store=url).__aenter__()
    message_ids = map(str, itertools.count())

    async def turn(chat_id, text):
        reply = await bot.send(str(chat_id), text, message_id=next(message_ids))
        return [(m.text, tuple([choice.title for choice in m.choices])) for m in reply.messages]

    return turn


if __name__ == "__main__":
    main(build)
