"""Times each job beside its peers, or beside the last release, on one thread, and prints CSV."""

import os
import sys
from importlib import import_module

# Each job's module. They are imported when needed, since some peers take long to load.
JOBS = {
    "lstm-predict": "networks",
    "lstm-batch": "networks",
    "lstm-train": "networks",
    "lstm-train-many": "many_networks",
    "bp-train": "networks",
    "wavelet-denoise": "methods",
    "kmeans": "methods",
    "correction": "methods",
    "auto": "predictors",
    "cloud-markov": "predictors",
    "backtest": "files",
    "csv-read": "files",
    "start": "released",
    "tick": "released",
    "backtest-auto": "released",
}
# A shared machine's speed drifts, so the sides take turns and each keeps its best.
ROUNDS = 3


def main(jobs: list[str]) -> None:
    if unknown := set(jobs) - set(JOBS):
        sys.exit(f"{', '.join(unknown)} is unknown; the jobs are {', '.join(JOBS)}")
    print("job,size,peer,ours_ns,peer_ns,speedup")
    for job in jobs or [job for job in JOBS if job != "lstm-train-many" or "DEVICE" in os.environ]:
        run = getattr(import_module(f"peers.{JOBS[job]}"), job.replace("-", "_"))
        for rows in zip(*[list(run()) for _ in range(ROUNDS)], strict=True):
            ours, peer = min(row.ours_ns for row in rows), min(row.peer_ns for row in rows)
            times = f"{ours:.0f},{peer:.0f},{peer / ours:.2f}"
            print(job, rows[0].size, rows[0].peer, times, sep=",", flush=True)


main(sys.argv[1:])
