"""The rules of records, written once over any back end."""

from flowbot.store.records.store import Records

__all__ = ["Records"]
