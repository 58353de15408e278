"""What the funcs share that look a value up among their cases."""

from flowbot.core.outcomes import Done, Failed
from flowbot.nodes.step import Step


def go_to_case(step: Step, target: str | None) -> Done | Failed:
    """With no target: `on_failure`, else `on_complete`."""
    if target is not None:
        return Done(target=target)
    if "on_complete" in step.routes and "on_failure" not in step.routes:
        return Done()
    return Failed("the value matches none of the cases", expected=True)
