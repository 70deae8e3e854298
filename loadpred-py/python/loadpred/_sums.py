"""Whether a workload fits on a machine."""

from datetime import datetime
from typing import Unpack

from . import _native
from ._forecast import seconds
from ._frames import Data, readings
from ._model import Strategy
from ._options import Duration, Options, apart, text, to_json


class Workload:
    """Follows one resource of one workload, and gives footprints of it. It can be pickled.

    `request` is the load that it may use. It counts as at least that until it has been followed
    for a whole lead, and whenever it has no fresh forecast.
    """

    def __init__(
        self,
        step: Duration,
        request: float,
        strategy: Strategy = "auto",
        *,
        timezone: str = "UTC",
        **options: Unpack[Options],
    ) -> None:
        self.request, self._step, self._timezone = request, step, timezone
        self._native = _native.Workload(text(step), timezone, strategy, to_json(apart(options)))

    def backfill(self, history: Data) -> int:
        """Takes one series of earlier readings, and returns how many counted."""
        return self._native.backfill(readings(history, self._step, self._timezone))

    def observe(self, time: datetime | float, load: float) -> None:
        """Takes a reading."""
        self._native.observe(seconds(time), load)

    def footprint(self, now: datetime | float) -> _native.Footprint:
        """Its load within the lead from `now`. Only footprints of the same `now` add."""
        return self._native.footprint(seconds(now), self.request)

    def __getstate__(self) -> tuple[float, Duration, str, bytes]:
        return self.request, self._step, self._timezone, self._native.to_bytes()

    def __setstate__(self, state: tuple[float, Duration, str, bytes]) -> None:
        self.request, self._step, self._timezone, saved = state
        self._native = _native.Workload.from_bytes(saved)
