"""aiogram's own webhook server, at its fastest: the reply travels in the webhook's response.

Run as `python -m benchmarks.peers.aiogram_webhook STORE PORT`.
"""

import sys
from contextvars import ContextVar

import uvloop
from aiogram import Bot
from aiogram.client.session.base import BaseSession
from aiogram.webhook.aiohttp_server import SimpleRequestHandler
from aiohttp import web

from benchmarks.peers.aiogram_bot import build_dispatcher

_reply = ContextVar("reply")


class ReplyingSession(BaseSession):
    """Keeps the handler's one call, which would otherwise cost a request to Telegram."""

    async def make_request(self, bot, method, timeout=None):
        _reply.set(method)

    async def stream_content(self, *args, **kwargs):
        raise NotImplementedError

    async def close(self):
        pass


async def return_reply(handler, update, data):
    await handler(update, data)
    return _reply.get()


def main():
    store, port = sys.argv[1:]
    dispatcher = build_dispatcher(store)
    dispatcher.update.outer_middleware(return_reply)
    bot = Bot("42:TEST", session=ReplyingSession())
    app = web.Application()
    handler = SimpleRequestHandler(dispatcher, bot, handle_in_background=False, secret_token="load")
    handler.register(app, path="/webhook")
    loop = uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=int(port), access_log=None, print=None, loop=loop)


if __name__ == "__main__":
    main()
