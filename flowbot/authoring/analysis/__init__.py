"""What can be known of a flow without running it, also where it has faults."""

from functools import cached_property

from flowbot.authoring.analysis.guards import Guards
from flowbot.authoring.analysis.reads import Read, reads_of
from flowbot.authoring.analysis.routes import Routes
from flowbot.authoring.analysis.stores import StoredKeys
from flowbot.flow.model import Flow


class Analysis:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.report = flow.report
        self.routes = Routes(flow)

    @cached_property
    def reads(self) -> list[Read]:
        return list(reads_of(self.flow))

    @cached_property
    def stored(self) -> StoredKeys:
        return StoredKeys(self.flow, self.routes.faulty)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.routes, self.reads, self.stored)

    def warn_of(self, read: Read, code: str, message: str) -> None:
        place = self.report.within(read.path, read.template.source, read.reference.offset)
        self.report.add_at(place, code, message, "warning")
