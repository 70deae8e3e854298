"""Tells a scheduler how much load is coming, and how much to allocate for it.

Data is a NumPy array (with `step`), or a pandas or Polars frame: wide, with a column for each
series, or long, with the columns `unique_id`, `ds` and `y`. Bad input raises `ValueError`.
"""

from ._backtest import Backtest, backtest
from ._forecast import Decision, Forecaster, Prediction, denoise, forecast, sites
from ._model import Model, train
from ._options import Options, Predictor

__all__ = [
    "Backtest",
    "Decision",
    "Forecaster",
    "Model",
    "Options",
    "Prediction",
    "Predictor",
    "backtest",
    "denoise",
    "forecast",
    "sites",
    "train",
]
