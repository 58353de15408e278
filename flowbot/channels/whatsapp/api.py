"""Meta's Graph API, and what each of its errors calls for."""

from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct

from flowbot.channels.channel import Download, RefusalError, RetryError
from flowbot.channels.client import Client, TokenError
from flowbot.channels.parts import ContentError, UnclearError
from flowbot.channels.webhooks import UNREADABLE

CUSTOMER_PAUSE_SECONDS = 6
"""After a burst, one customer can be sent one message in this time."""

_TOO_MANY_FOR_CUSTOMER = 131056
_WINDOW_CLOSED = 131047
_NO_ACCESS = 33
"""A subcode: what was asked for is gone, or the token may not use it."""
_TOKEN_CODES = frozenset({0, 3, 10, 190, 131005, *range(200, 300)})
_PASSING_CODES = frozenset({2, 4, 80007, 130429, 131016, 131057, 133004})
_UNCLEAR_CODES = frozenset({1, 131000})
_CONTENT_CODES = frozenset({100, 131008, 131009, 131053})


class _Details(Struct):
    details: str = ""


class GraphError(Struct):
    code: int
    error_subcode: int = 0
    message: str = ""
    title: str = ""
    error_data: _Details | str | None = None

    def __str__(self) -> str:
        details = self.error_data.details if isinstance(self.error_data, _Details) else ""
        words = ": ".join(filter(None, [f"error {self.code}", self.message or self.title, details]))
        if self.code == _WINDOW_CLOSED:
            return f"{words} (after 24 hours, only a `notify` with a `template` gets through)"
        return words


class _Answer(Struct):
    error: GraphError | None = None
    url: str = ""
    mime_type: str = "application/octet-stream"


class GraphApi:
    def __init__(self, url: str, token: str, phone_number_id: str, rate: int) -> None:
        self.phone_number_id = phone_number_id
        self._url = url.rstrip("/")
        self._client = Client("WhatsApp", token, rate, {"Authorization": f"Bearer {token}"})

    async def send(self, customer: str, content: dict[str, Any]) -> None:
        """The customer is a phone's digits, or the user id of one who shows no phone."""
        address = {"to" if customer.removeprefix("+").isdecimal() else "recipient": customer}
        request = {"messaging_product": "whatsapp", "recipient_type": "individual", **address}
        await self._client.pace()
        await self._call(f"{self.phone_number_id}/messages", request | content)

    async def download(self, media_id: str, filename: str) -> Download:
        found = await self._call(quote(media_id, safe=""))
        return Download(await self._client.download(found.url), found.mime_type, filename)

    async def close(self) -> None:
        await self._client.close()

    async def _call(self, path: str, data: object = None) -> _Answer:
        status, body = await self._client.request(f"{self._url}/{path}", data)
        try:
            answer = msgspec.json.decode(body, type=_Answer)
        except UNREADABLE:
            answer = None
        if answer and answer.error:
            raise self._failure(status, answer.error, is_send=data is not None)
        if answer is None or status != 200:
            raise RetryError(self._client.cause(f"answered {status}, and not as its API does"))
        return answer

    def _failure(self, status: int, error: GraphError, *, is_send: bool) -> Exception:
        # The code decides: a rate limit can come as a 400, and a missing permission as a 500.
        cause = self._client.cause(str(error))
        if (
            error.code in _TOKEN_CODES
            or status == 401
            or (is_send and error.error_subcode == _NO_ACCESS)
        ):
            return TokenError(f"{cause} (check FLOWBOT_WHATSAPP_TOKEN)")
        if error.code == _TOO_MANY_FOR_CUSTOMER:
            return RetryError(cause, CUSTOMER_PAUSE_SECONDS)
        if error.code in _PASSING_CODES or status == 429:
            return RetryError(cause)
        if error.code in _UNCLEAR_CODES or status >= 500:
            return UnclearError(cause)
        return ContentError(cause) if error.code in _CONTENT_CODES else RefusalError(cause)
