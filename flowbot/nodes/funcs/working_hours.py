"""What the funcs share that ask a schedule whether it is open."""

from collections.abc import Iterator

from flowbot.core.errors import NodeError
from flowbot.core.outcomes import Done, Failed
from flowbot.language.dates.instants import from_millis
from flowbot.language.errors import did_you_mean
from flowbot.language.values import to_text
from flowbot.nodes.declaration import Problem, Written
from flowbot.nodes.settings import Settings
from flowbot.nodes.step import Step

USUAL_SCHEDULE = "office"


def check_schedule(written: Written, param: str) -> Iterator[Problem]:
    name = to_text(written.params.get(param))
    is_known_now = "%" not in name and not isinstance(written.params.get(param), dict | list)
    if is_known_now and _meant(written.settings, name) not in written.settings.working_time:
        message = _undefined(written.settings, name)
        yield Problem((param,) if name else (), message, "unknown-schedule")


def ask_schedule(step: Step, name: str) -> Done | Failed:
    schedule = step.settings.schedules.get(_meant(step.settings, name))
    if schedule is None:
        raise NodeError(_undefined(step.settings, name))
    is_open = schedule.is_open(from_millis(step.now, step.zone))
    step.session.node["workingHours"] = is_open
    return Done() if is_open else Failed("it is outside working hours", expected=True)


def _meant(settings: Settings, name: str) -> str:
    if name or USUAL_SCHEDULE in settings.working_time:
        return name or USUAL_SCHEDULE
    return next(iter(settings.working_time), USUAL_SCHEDULE)


def _undefined(settings: Settings, name: str) -> str:
    name = name[:100] or USUAL_SCHEDULE
    near = did_you_mean(name, settings.working_time)
    add = f"; add it to the flow, as in `working_time: {{{name}: {{mon-fri: 9-17}}}}`"
    return f"no schedule `{name}`{near if 'mean' in near else add}"
