from flowbot.core.outcomes import Done
from flowbot.core.records import RECORD_FIELDS
from flowbot.nodes.funcs.data_storage.params import Expiring
from flowbot.nodes.step import Step
from flowbot.nodes.types import Key, Number


class Increment(Expiring, name="dataStorage/increment", result=RECORD_FIELDS):
    """Adds to a number in a record, atomically and from 0. The result is the record.

    The expiry is used only when the record is created.

    ```yaml
    start:
      type: func
      func_type: dataStorage
      func_id: increment
      params:
        collection: quotas
        key: "%chat:_id%"
        field: questions
        expiresIn: 1
        expiresInUnit: days
      on_complete: handoff
    ```
    """

    field: Key
    """A top-level field of `data`. If it holds anything but a number, the node fails."""
    by: Number = 1
    """How much to add. It may be negative."""

    async def run(self, step: Step) -> Done:
        terms = self.guarded(step, expires_at=self.expiry(step))
        record = await step.records.increment(
            self.collection, self.checked_key(step), self.field, self.by, step.now, terms
        )
        return Done(record.as_value())
