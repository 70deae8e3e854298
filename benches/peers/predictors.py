"""A reading and its forecast, beside a large model and exponential smoothing."""

import tempfile
from functools import partial
from pathlib import Path

import torch
from chronos import Chronos2Pipeline
from statsforecast.models import AutoETS

from .timing import Row, Rows, agree, best_ns, loadpred, measure
from .traces import frame, loads, write

# Chronos-2 is faster for each series in a batch, so it gets one.
BATCH = 8
# Different methods give different forecasts. This only checks that each is of the same load.
ROUGHLY = 0.25
# Simple smoothing has forgotten what is older, so it need not filter the whole history.
ETS_WINDOW = 64


def auto() -> Rows:
    chronos = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    for steps, lead in [(509, 1), (2048, 12), (8063, 36)]:
        history = loads(steps)
        timings = measure("auto", [lead], history)
        ours, augurs = timings["ours"], timings["augurs ETS"]
        large = partial(
            chronos.predict_quantiles, [torch.tensor(history)] * BATCH, lead, [0.5, 0.95]
        )
        # `forward` reuses the fitted parameters, which is its fastest way to take a reading.
        fitted = AutoETS(model="ANN").fit(history)
        ets = partial(fitted.forward, history[-ETS_WINDOW:], lead, level=[90])
        peaks = [large()[0][0][..., 0].max().item(), ets()["mean"].max(), augurs["result"]]
        agree([ours["result"]] * len(peaks), peaks, ROUGHLY)

        peers = {
            "Chronos-2": best_ns(large) / BATCH,
            "statsforecast ETS": best_ns(ets),
            "augurs ETS": augurs["ns"],
        }
        with tempfile.TemporaryDirectory() as folder:
            path = write(frame(20, steps), Path(folder, "trace.csv"))
            # With no history to skim, every reading gets its bound.
            options = ["--strategy=auto", f"--lead={lead}", "--history=0"]
            command = best_ns(partial(loadpred, "backtest", path, *options))
        for interface, ns in [
            ("Predictor", ours["ns"]),
            ("Forecaster", timings["Forecaster"]["ns"]),
            ("command", command / (20 * steps)),
        ]:
            for peer, peer_ns in peers.items():
                yield Row(f"history {steps} lead {lead} {interface}", peer, ns, peer_ns)


def cloud_markov() -> Rows:
    for steps, lead in [(500, 1), (5000, 1), (5000, 12)]:
        timings = measure("cloud-markov", [lead], loads(steps))
        agree(timings["ours"]["result"], timings["dlstm"]["result"], ROUGHLY)
        for bound in ["", " calibrated"]:
            times = (timings[name + bound]["ns"] for name in ["ours", "dlstm"])
            yield Row(f"history {steps} lead {lead}{bound}", "dlstm", *times)
