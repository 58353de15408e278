"""What the rules need of a back end."""

from typing import Protocol

from flowbot.store.chats import ChatBackend
from flowbot.store.records.backend import RecordBackend


class Backend(Protocol):
    """One namespace of one store."""

    @property
    def records(self) -> RecordBackend: ...

    def chats(self, bot: str) -> ChatBackend:
        """The chats of the flow with this identifier."""

    async def drop(self) -> None:
        """Removes everything in the namespace."""

    async def close(self) -> None: ...
