from datetime import UTC, datetime, timedelta


class Clock:
    """Stands still until it is moved. It starts on a Monday at ten."""

    def __init__(self):
        self.now = datetime(2026, 1, 5, 10, tzinfo=UTC)

    def __call__(self):
        return self.now

    def move(self, **duration):
        self.now += timedelta(**duration)
