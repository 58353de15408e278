from collections.abc import Iterable

from flowbot.core.outcomes import Done, Failed
from flowbot.nodes.declaration import Func, Problem, Written
from flowbot.nodes.funcs.working_hours import ask_schedule, check_schedule
from flowbot.nodes.step import Step
from flowbot.nodes.types import Key


class CheckWorkingTime(Func, name="system/checkWorkingTime", aliases=("system/checkWorkingHours",)):
    """Takes `on_complete` during working hours, and `on_failure` outside them.

    The hours are in the flow's time zone. The answer is also kept at `state:node.workingHours`.

    ```yaml
    timezone: Europe/Lisbon
    working_time:
      office: {mon-fri: 09:00-18:00, sat: 9-13}
    nodes:
      start:
        type: func
        func_type: system
        func_id: checkWorkingTime
        on_complete: handoff
        on_failure: resolved
    ```
    """

    type: Key | None = None
    """A schedule under the flow's `working_time`. Default: `office`, or else the first."""

    @classmethod
    def check(cls, written: Written) -> Iterable[Problem]:
        return check_schedule(written, "type")

    def run(self, step: Step) -> Done | Failed:
        return ask_schedule(step, self.type or "")
