import hmac
from functools import partial

from flowbot.channels.channel import Delivery, Received, WebhookAnswer, WebhookRequest
from flowbot.channels.parts import send_in_parts
from flowbot.channels.webhooks import MALFORMED, NOT_AUTHENTIC, UNREADABLE, is_same_secret
from flowbot.channels.whatsapp.api import GraphApi
from flowbot.channels.whatsapp.incoming import NAME, arrivals_in
from flowbot.channels.whatsapp.outgoing import parts_of


class WhatsApp:
    name = NAME

    def __init__(self, api: GraphApi, app_secret: str, verify_token: str) -> None:
        self._api = api
        self._app_secret = app_secret.encode()
        self._verify_token = verify_token

    async def receive(self, request: WebhookRequest) -> Received:
        if request.method == "GET":
            return self._subscribe(request)
        signature = "sha256=" + hmac.digest(self._app_secret, request.body, "sha256").hex()
        if not is_same_secret(request.headers.get("x-hub-signature-256", ""), signature):
            return NOT_AUTHENTIC
        try:
            return Received(list(arrivals_in(request.body, self._api)))
        except UNREADABLE:
            return MALFORMED

    async def send(self, delivery: Delivery) -> None:
        customer = delivery.chat.id.removeprefix(f"{NAME}:")
        await send_in_parts(delivery, parts_of, partial(self._api.send, customer))

    async def close(self) -> None:
        await self._api.close()

    def _subscribe(self, request: WebhookRequest) -> Received:
        query = request.query
        knows_token = is_same_secret(query.get("hub.verify_token", ""), self._verify_token)
        if not knows_token or query.get("hub.mode") != "subscribe":
            return NOT_AUTHENTIC
        return Received(answer=WebhookAnswer(body=query.get("hub.challenge", "").encode()))
