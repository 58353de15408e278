"""Web and mail servers on loopback, and bots that call them."""

import asyncio
import json
import socket
import ssl
import subprocess
from contextlib import AsyncExitStack
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiosmtpd.smtp import SMTP, AuthResult

from flowbot import AsyncBot
from tests.support.programs import require_program


class Site:
    """Notes each request, and answers with what `reply` gives for it."""

    def __init__(self):
        self.seen = []
        self.reply = lambda request: web.json_response({})

    def answers(self, body, status=200, content_type="application/json"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": content_type}
        self.reply = lambda _: web.Response(body=body, status=status, headers=headers)

    @property
    def last(self):
        return self.seen[-1]

    async def start(self, tls=None):
        self._runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"
        return self

    async def aclose(self):
        await self._runner.cleanup()

    async def _handle(self, request):
        seen = SimpleNamespace(
            method=request.method, target=request.raw_path, headers=request.headers, body=b""
        )
        if request.content_type == "multipart/form-data":
            seen.form = {
                name: part if isinstance(part, str) else (part.filename, part.file.read())
                for name, part in (await request.post()).items()
            }
        elif request.method != "CONNECT":
            seen.body = await request.read()
        self.seen.append(seen)
        reply = self.reply(request)
        return await reply if asyncio.iscoroutine(reply) else reply


class MailServer:
    """Takes the login `bot` / `p@ss/word`, and refuses recipients named `nobody`."""

    def __init__(self):
        self.envelopes = []
        self.logins = []

    @property
    def last(self):
        return message_from_bytes(self.envelopes[-1].content, policy=policy.default)

    async def start(self, *, starttls=None, tls=None):
        options = {"tls_context": starttls, "auth_require_tls": False, "hostname": "localhost"}
        handler = SimpleNamespace(handle_RCPT=self._recipient, handle_DATA=self._data)
        self._server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(handler, authenticator=self._login, **options), "127.0.0.1", 0, ssl=tls
        )
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def aclose(self):
        self._server.close()

    def _login(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password)
        return AuthResult(success=tuple(login) == (b"bot", b"p@ss/word"), handled=False)

    async def _recipient(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def _data(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 OK"


class Resolver(AbstractResolver):
    """Gives these loopback addresses in turn, and then the last one for good."""

    def __init__(self, *addresses):
        assert all(address.startswith("127.") for address in addresses)
        self._addresses = list(addresses)
        self.asked = 0

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if not self._addresses:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        address = self._addresses[min(self.asked, len(self._addresses) - 1)]
        self.asked += 1
        entry = {"hostname": host, "host": address, "port": port}
        return [entry | {"family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass


def func(func_id, func_type="system", *, then="resolved", otherwise=None, **params):
    node = {"type": "func", "func_type": func_type, "func_id": func_id, "params": params}
    return node | {"on_complete": then} | ({"on_failure": otherwise} if otherwise else {})


def ask(then):
    return {"type": "prompt", "prompt_type": "text", "messages": ["Yes?"], "on_complete": then}


@pytest.fixture
async def closing(monkeypatch):
    for name in ("PROXY", "ALLOW_PRIVATE_HOSTS", "SMTP_URL", "SMTP_FROM", "PUBLIC_URL"):
        monkeypatch.delenv(f"FLOWBOT_{name}", raising=False)
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def site(closing):
    started = await Site().start()
    closing.push_async_callback(started.aclose)
    return started


@pytest.fixture
async def mail(closing, monkeypatch):
    started = await MailServer().start()
    closing.push_async_callback(started.aclose)
    monkeypatch.setenv("FLOWBOT_SMTP_URL", f"smtp://{started.address}")
    monkeypatch.setenv("FLOWBOT_SMTP_FROM", "The Shop <bot@shop.example>")
    return started


@pytest.fixture
def bot_with(closing, tmp_path):
    async def open_bot(nodes, store="memory://", **options):
        path = tmp_path / "flow.yaml"
        path.write_text(json.dumps({"nodes": nodes}, ensure_ascii=False), "utf-8")
        return await closing.enter_async_context(AsyncBot(path, store=store, **options))

    return open_bot


@pytest.fixture
def run_node(bot_with):
    """Runs one node, and gives its `result`, the `error` that it failed with, and the `chat`."""

    async def run(node, input=None, chat=None, **options):
        bot = await bot_with({"start": node}, **options)
        reply = await bot.start("a", input=input, chat=chat)
        seen = await bot.inspect("a")
        error = reply.errors[0].reason if reply.errors else None
        result = seen["state"]["node"].get("start")
        return SimpleNamespace(result=result, error=error, chat=seen["chat"])

    return run


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed one for 127.0.0.1: its `file`, and a server's `context`."""
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    require_program("openssl")
    subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return SimpleNamespace(file=str(folder / "cert.pem"), context=context)
