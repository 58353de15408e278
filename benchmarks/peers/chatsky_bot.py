"""The workload, by hand on chatsky, tuned to load only the last turn."""

from chatsky import (
    PRE_TRANSITION,
    RESPONSE,
    TRANSITIONS,
    BaseCondition,
    BaseProcessing,
    BaseResponse,
    Message,
    Pipeline,
    Tr,
    cnd,
)
from chatsky.context_storages import MemoryContextStorage, RedisContextStorage

from benchmarks.peers.records import DAY, MemoryRecords, RedisRecords
from benchmarks.workload import main


async def build(url):
    reads = {"labels": 1, "requests": 1, "responses": 1}
    if url.startswith("redis"):
        # Every turn fans out over many connections, more than redis-py allows by default.
        url = f"{url}?max_connections=4096"
        storage = RedisContextStorage(url, partial_read_config=reads)
        records = RedisRecords(storage.database)
    else:
        storage, records = MemoryContextStorage(partial_read_config=reads), MemoryRecords()

    class Load(BaseProcessing):
        async def call(self, ctx):
            ctx.misc["customer"] = await records.get(f"customers:{ctx.id}")

    class Save(BaseProcessing):
        async def call(self, ctx):
            ctx.misc["customer"] = {"name": ctx.last_request.text}
            await records.set(f"customers:{ctx.id}", ctx.misc["customer"], DAY)

    class Known(BaseCondition):
        async def call(self, ctx):
            return ctx.misc["customer"] is not None

    class ValidOrder(BaseCondition):
        async def call(self, ctx):
            return len(ctx.last_request.text) == 5

    class Menu(BaseResponse):
        async def call(self, ctx):
            text = f"Hi {ctx.misc['customer']['name']}, how can we help?"
            return Message(text=text, misc={"choices": ["Orders", "Agent"]})

    class Thanks(BaseResponse):
        async def call(self, ctx):
            name, order = ctx.misc["customer"]["name"], ctx.last_request.text
            return f"Thanks {name}, order {order} is on its way."

    entry = {
        PRE_TRANSITION: {"load": Load()},
        TRANSITIONS: [Tr(dst="menu", cnd=Known()), Tr(dst="name")],
    }
    flow = {
        "start": entry,
        "name": {
            RESPONSE: "What shall we call you?",
            PRE_TRANSITION: {"save": Save()},
            TRANSITIONS: [Tr(dst="menu")],
        },
        "menu": {
            RESPONSE: Menu(),
            TRANSITIONS: [Tr(dst="order", cnd=cnd.HasText("Orders")), Tr(dst="agent")],
        },
        "order": {
            RESPONSE: "Order number?",
            TRANSITIONS: [Tr(dst="done", cnd=ValidOrder()), Tr(dst="order")],
        },
        "agent": {RESPONSE: "An agent will join.", **entry},
        "done": {RESPONSE: Thanks(), **entry},
    }
    pipeline = Pipeline({"main": flow}, ("main", "start"), context_storage=storage)
    await storage.connect()

    async def turn(chat_id, text):
        # _run_pipeline is the callback that chatsky hands to its messenger interfaces.
        ctx = await pipeline._run_pipeline(Message(text=text), str(chat_id))
        reply = ctx.last_response
        return [(reply.text, tuple(reply.misc["choices"]) if reply.misc else ())]

    return turn


if __name__ == "__main__":
    main(build)
