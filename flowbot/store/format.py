"""The version of what is stored."""

from flowbot.core.errors import StoreError

FORMAT = 1


def check_format(found: int, where: str) -> None:
    if found > FORMAT:
        raise StoreError(
            f"{where} holds store format {found}, and this flowbot reads format {FORMAT}; "
            "upgrade flowbot"
        )
