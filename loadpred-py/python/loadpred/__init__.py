"""Tells a scheduler how much load is coming, and how much to allocate for it.

Data is a NumPy array (with `step`), or a pandas or Polars frame: wide, with a column for each
series, or long, with the columns `unique_id`, `ds` and `y`. Bad input raises `ValueError`.
"""

from ._backtest import Backtest, backtest
from ._forecast import Decision, Forecaster, Prediction, denoise, forecast, sites
from ._model import Model, train
from ._native import Calibration, Footprint, Peak
from ._options import Options, Predictor
from ._sums import Workload

__all__ = [
    "Backtest",
    "Calibration",
    "Decision",
    "Footprint",
    "Forecaster",
    "Model",
    "Options",
    "Peak",
    "Prediction",
    "Predictor",
    "Workload",
    "backtest",
    "denoise",
    "forecast",
    "sites",
    "train",
]
