"""The workload, by hand on aiogram: async state filters (its fastest way), and no lock."""

import itertools

from aiogram import Bot, Dispatcher
from aiogram.client.session.base import BaseSession
from aiogram.filters import StateFilter
from aiogram.fsm.state import State, StatesGroup
from aiogram.fsm.storage.memory import MemoryStorage
from aiogram.types import KeyboardButton, ReplyKeyboardMarkup, Update

from benchmarks.peers.records import DAY, MemoryRecords, RedisRecords
from benchmarks.workload import main


class CaptureSession(BaseSession):
    """Keeps outgoing calls in process, without serialising them."""

    def __init__(self):
        super().__init__()
        self.outbox = {}

    async def make_request(self, bot, method, timeout=None):
        markup = method.reply_markup
        choices = tuple(button.text for button in markup.keyboard[0]) if markup else ()
        self.outbox[method.chat_id].append((method.text, choices))

    async def stream_content(self, *args, **kwargs):
        raise NotImplementedError

    async def close(self):
        pass


class Flow(StatesGroup):
    name = State()
    menu = State()
    order = State()


def build_dispatcher(url):
    if url.startswith("redis"):
        from aiogram.fsm.storage.redis import RedisStorage

        storage = RedisStorage.from_url(url, state_ttl=DAY, data_ttl=DAY)
        records = RedisRecords(storage.redis)
    else:
        storage, records = MemoryStorage(), MemoryRecords()
    dp = Dispatcher(storage=storage)
    keyboard = ReplyKeyboardMarkup(
        keyboard=[[KeyboardButton(text="Orders"), KeyboardButton(text="Agent")]]
    )

    async def show_menu(message, state, name):
        await state.set_data({"name": name})
        await state.set_state(Flow.menu)
        await message.answer(f"Hi {name}, how can we help?", reply_markup=keyboard)

    @dp.message(StateFilter(None))
    async def on_start(message, state):
        if record := await records.get(f"customers:{message.chat.id}"):
            return await show_menu(message, state, record["name"])
        await state.set_state(Flow.name)
        await message.answer("What shall we call you?")
        return None

    @dp.message(StateFilter(Flow.name))
    async def on_name(message, state):
        await records.set(f"customers:{message.chat.id}", {"name": message.text}, DAY)
        await show_menu(message, state, message.text)

    @dp.message(StateFilter(Flow.menu))
    async def on_menu(message, state):
        if message.text == "Orders":
            await state.set_state(Flow.order)
            await message.answer("Order number?")
        else:
            await state.clear()
            await message.answer("An agent will join.")

    @dp.message(StateFilter(Flow.order))
    async def on_order(message, state):
        if len(message.text) != 5:
            return await message.answer("Order number?")
        data = await state.get_data()
        await state.clear()
        await message.answer(f"Thanks {data['name']}, order {message.text} is on its way.")
        return None

    return dp


async def build(url):
    dp, session = build_dispatcher(url), CaptureSession()
    bot = Bot("42:TEST", session=session)
    update_ids = itertools.count()  # must be unique: aiogram hashes updates by id

    async def turn(chat_id, text):
        message = {
            "message_id": 1,
            "date": 1700000000,
            "chat": {"id": chat_id, "type": "private"},
            "from": {"id": chat_id, "is_bot": False, "first_name": "u"},
            "text": text,
        }
        raw = {"update_id": next(update_ids), "message": message}
        update = Update.model_validate(raw, context={"bot": bot})
        session.outbox[chat_id] = []
        await dp.feed_update(bot, update)
        return session.outbox.pop(chat_id)

    return turn


if __name__ == "__main__":
    main(build)
