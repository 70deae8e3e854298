"""A real Prometheus, and the made-up loads that it holds."""

import json
import math
import random
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from programs import Program, free_port, new_folder, run

# `checkout` peaks in the first seconds of each period.
PERIOD, PEAK_SECONDS, PEAK = 30, 6, 2000
HOSTILE = '<img src=x onerror=console.error(1)>"} 9\\\n'


def loads(second: int) -> dict[str, float]:
    noise = random.Random(second).uniform(0, 20)
    return {
        "checkout": noise + (PEAK if second % PERIOD < PEAK_SECONDS else 300),
        "search": 3 * noise + 1000 + 400 * math.sin(second / 8),
        "steady": 2200,
        "idle": 0,
        HOSTILE: noise,
    }


class Prometheus(Program):
    def __init__(self, data: Path, config: dict[str, Any]) -> None:
        address = f"127.0.0.1:{free_port()}"
        self.url, file = f"http://{address}", new_folder() / "config.yaml"
        file.write_text(json.dumps(config))
        super().__init__(
            *("prometheus", f"--config.file={file}", f"--storage.tsdb.path={data}"),
            f"--web.listen-address={address}",
        )
        self.wait_for("Prometheus", lambda: self.query("vector(1)"))

    def query(self, query: str) -> list[float]:
        with urlopen(f"{self.url}/api/v1/query?{urlencode({'query': query})}") as reply:
            return [float(it["value"][1]) for it in json.load(reply)["data"]["result"]]


def holding_the_loads() -> Prometheus:
    """The coming readings are stored too, so that a busy machine can't make a scrape late."""
    folder, now = new_folder(), int(time.time())
    lines = [
        f"demand{{service={json.dumps(service)}}} {load} {second}\n"
        for second in range(now - 1800, now + 1200)
        for service, load in loads(second).items()
    ]
    (folder / "loads").write_text("".join(lines) + "# EOF\n")
    run("promtool", "tsdb", "create-blocks-from", "openmetrics", folder / "loads", folder / "data")
    return Prometheus(folder / "data", {})


def scraping(address: str) -> Prometheus:
    job = {"job_name": "loadpred", "static_configs": [{"targets": [address]}]}
    return Prometheus(new_folder(), {"scrape_configs": [job | {"scrape_interval": "1s"}]})
