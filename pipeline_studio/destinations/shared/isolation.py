"""For services where one bad document fails its whole batch."""

import random
from collections.abc import Callable, Sequence

from pipeline_studio.common.errors import JobError, StopSync
from pipeline_studio.destinations.base import Delivery, Refusals

TRIALS = 20
FEW = 100  # a batch this small is split fully, even if every document is bad


class BatchRefused(JobError):
    """Lists the bad documents, if the service named any."""

    def __init__(self, message: str, refusals: Refusals) -> None:
        super().__init__(message)
        self.refusals = refusals


class Isolator:
    """Writes all that can be written. `send` raises JobError for a whole batch, or returns those refused in it."""

    def __init__(self, service: str, send: Callable[[Sequence[Delivery]], Refusals]) -> None:
        self._service, self._send = service, send
        self.has_written = False
        self._failed_trials = 0

    def write(self, deliveries: Sequence[Delivery]) -> Refusals:
        if not deliveries:
            return {}
        try:
            refusals = self._send(deliveries)
        except JobError as error:
            refusals = dict(error.refusals) if isinstance(error, BatchRefused) else {}
            if len(deliveries) == 1:
                return refusals or {deliveries[0].key: str(error)}
            rest = [each for each in deliveries if each.key not in refusals]
            refusals |= self._try_some_alone(rest)
            middle = len(rest) // 2
            return refusals | self.write(rest[:middle]) | self.write(rest[middle:])
        self.has_written |= len(refusals) < len(deliveries)
        return refusals

    def _try_some_alone(self, untried: list[Delivery]) -> Refusals:
        """Takes documents out of the list until one is written: halving a batch that is all bad would take
        two requests a job. They are picked at random, as bad ones often stand together."""
        refusals: Refusals = {}
        while len(untried) > FEW and not self.has_written:
            refusals |= self.write([untried.pop(random.randrange(len(untried)))])
            self._failed_trials += not self.has_written
            if self._failed_trials >= TRIALS:
                raise StopSync(
                    f"{self._service} refused each of {TRIALS} documents sent alone, so the sync stopped. "
                    f"Fix the pipeline or the destination, then sync again. It said: {refusals.popitem()[1]}"
                )
        return refusals
