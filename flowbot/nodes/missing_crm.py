"""What stands in for a `crm` func that no plug-in supplies, so that tests can mock it."""

from collections.abc import Iterable

from flowbot.core.outcomes import Failed
from flowbot.nodes.declaration import Func, Problem, Written
from flowbot.nodes.step import Step

_NO_PLUGIN = (
    "no plug-in supplies this `crm` func; load one with `--plugin MODULE`, "
    "or give the node a `mock` in tests"
)


class MissingCrm(Func, name="crm/*", extra="allow"):
    @classmethod
    def check(cls, written: Written) -> Iterable[Problem]:
        yield Problem((), _NO_PLUGIN, "no-plugin", is_warning=True)

    def run(self, step: Step) -> Failed:
        return Failed(_NO_PLUGIN)
