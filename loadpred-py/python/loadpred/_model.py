"""Trained models."""

from os import PathLike
from pathlib import Path
from typing import Self, Unpack

from . import _native
from ._frames import Data, readings
from ._options import Duration, History, Options, Predictor, text, to_json, warn


class Model(_native.Model):
    """A trained strategy, which goes wherever a strategy's name does. It can be pickled."""

    @classmethod
    def load(cls, path: str | PathLike[str], *, unpickle: bool = False) -> Self:
        """Reads a file that `save` or `loadpred train` wrote.

        A model of your own objects needs `unpickle`, which runs any code that the file holds.
        """
        return cls(Path(path).read_bytes(), unpickle)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes, bool]]:
        return type(self), (self.bytes, True)


Strategy = str | Model | Predictor
"""A built-in strategy's name, a trained model, or an object of your own."""


def train(
    data: Data,
    strategy: str | Predictor = "auto",
    *,
    history: History | None = None,
    examples: int | None = None,
    step: Duration | None = None,
    timezone: str = "UTC",
    seed: int = 0,
    **options: Unpack[Options],
) -> Model:
    """Fits a strategy on the `history`, or on everything.

    `auto` adapts its network to all the series from `examples` examples, which `seed` draws, and
    the result serves any series, lead and risk. Others fit each series by name, for one lead.
    """
    earlier = None if history is None else text(history)
    saved, warnings = _native.train(
        readings(data, step, timezone), strategy, earlier, examples, seed, to_json(options)
    )
    warn(warnings)
    return Model(saved, True)
