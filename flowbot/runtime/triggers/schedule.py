"""The instants at which a trigger ticks, in epoch milliseconds."""

from collections.abc import Iterator
from datetime import datetime, tzinfo

from flowbot.nodes.triggers import Trigger

NEVER = 2**53


def tick_after(trigger: Trigger, zone: tzinfo, last: int, instant: int) -> int:
    """The first tick later than `instant`. Those of `every` keep in step with the `last` one."""
    if trigger.every:
        return latest_tick(trigger, zone, last, instant) + trigger.every
    return next((tick for tick in _cron(trigger, zone, instant) if tick > instant), NEVER)


def latest_tick(trigger: Trigger, zone: tzinfo, last: int, now: int) -> int:
    """The one that all ticks since `last` collapse into."""
    if trigger.every:
        return now - (now - last) % trigger.every
    earlier = _cron(trigger, zone, now + 1000, reverse=True)
    return max(last, next((tick for tick in earlier if tick <= now), last))


def _cron(trigger: Trigger, zone: tzinfo, start: int, *, reverse: bool = False) -> Iterator[int]:
    """In an hour that the clocks repeat, it may begin on the wrong side of `start`."""
    from cronsim import CronSim

    assert trigger.cron
    moments = CronSim(trigger.cron, datetime.fromtimestamp(start // 1000, zone), reverse=reverse)
    return (round(moment.timestamp() * 1000) for moment in moments)
