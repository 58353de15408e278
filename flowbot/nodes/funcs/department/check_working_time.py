from collections.abc import Iterable

from flowbot.core.outcomes import Done, Failed
from flowbot.nodes.declaration import Func, Problem, Written
from flowbot.nodes.funcs.working_hours import ask_schedule, check_schedule
from flowbot.nodes.step import Step
from flowbot.nodes.types import Key


class CheckDepartmentTime(Func, name="department/checkWorkingTime"):
    """Takes `on_complete` during a department's hours, and `on_failure` outside them.

    The hours are in the flow's time zone. The answer is also kept at `state:node.workingHours`.

    ```yaml
    timezone: Europe/Lisbon
    working_time:
      repairs: {mon-sat: 7-15}
    nodes:
      start:
        type: func
        func_type: department
        func_id: checkWorkingTime
        params: {department: repairs}
        on_complete: handoff
        on_failure: resolved
    ```
    """

    department: Key
    """The department, whose hours are the schedule of that name under `working_time`."""

    @classmethod
    def check(cls, written: Written) -> Iterable[Problem]:
        return check_schedule(written, "department") if "department" in written.params else ()

    def run(self, step: Step) -> Done | Failed:
        return ask_schedule(step, self.department)
