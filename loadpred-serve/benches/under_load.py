"""Measures `loadpred serve` on Linux, against a made-up Prometheus at one-minute steps.

cargo build --release --bin loadpred --example multiply
python3 loadpred-serve/benches/under_load.py target/release/{loadpred,examples/multiply}
"""

import functools
import math
import multiprocessing
import os
import random
import select
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

SERIES, SHAPES, PODS = 10_000, 40, 40
CALLS_A_SECOND, SECONDS, SCRAPE_EVERY = 1000, 120, 30
DAY = 1440

# The number of each series that has readings in these minutes, and the minutes that it has.
Lives = Callable[[range], Iterator[tuple[int, range]]]

asked_until = multiprocessing.Value("q", 0)


@functools.lru_cache(SHAPES)
def values(shape: int, minutes: range) -> str:
    def load(minute: int) -> float:
        return 1000 + 500 * math.sin(math.tau * minute / DAY + shape) + random.gauss(0, 40)

    return ",".join(f'[{60 * minute},"{load(minute):.3f}"]' for minute in minutes)


def prometheus(lives: Lives) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            query = dict(parse_qsl(urlsplit(self.path).query))
            first, last = (datetime.fromisoformat(query[it]).timestamp() for it in ("start", "end"))
            asked_until.value = int(last) // 60
            series = ",".join(
                f'{{"metric":{{"namespace":"shop","service":"{number}"}},'
                f'"values":[{values(number % SHAPES, minutes)}]}}'
                for number, minutes in lives(range(int(first) // 60, int(last) // 60 + 1))
                if minutes
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f'{{"status":"success","data":{{"result":[{series}]}}}}'.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    return HTTPServer(("127.0.0.1", 0), Handler)


@contextmanager
def serving(lives: Lives, since: str, *options: str) -> Iterator[tuple[Path, int]]:
    """The service's folder under /proc, and its port."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with prometheus(lives) as source, tempfile.NamedTemporaryFile("w") as config:
        other = multiprocessing.get_context("fork").Process(target=source.serve_forever)
        other.start()
        config.write(
            f'[prometheus]\nurl = "http://127.0.0.1:{source.server_port}"\n[[load]]\n'
            f'query = "load"\nstep = "1m"\nsince = "{since}"\nstart_up = "3m"\nunit = 100\n'
        )
        config.flush()
        command = ["serve", "--config", config.name, "--listen", f"127.0.0.1:{port}", *options]
        with subprocess.Popen([sys.argv[1], *command]) as service:
            try:
                yield Path(f"/proc/{service.pid}"), port
            finally:
                service.terminate()
                other.terminate()


def get(port: int, path: str) -> str:
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}{path}") as reply:
        return str(reply.read().decode())
    return ""


def wait_for_a_save(port: int) -> None:
    while not get(port, "/readyz") or "timestamp_seconds{" not in get(port, "/metrics"):
        time.sleep(2)


def mebibytes(process: Path, field: str) -> float:
    return int((process / "status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def cpu_seconds(task: Path) -> float:
    fields = (task / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


def sized(data: bytes) -> bytes:
    """A short string, as both HPACK and Protocol Buffers write it."""
    return bytes([len(data)]) + data


def get_metrics(stream: int, number: int) -> bytes:
    """A call in HTTP/2. A gRPC library for Python would take longer than the service does."""
    headers = {
        **{b":method": b"POST", b":scheme": b"http", b":authority": b"bench"},
        b":path": b"/externalscaler.ExternalScaler/GetMetrics",
        b"content-type": b"application/grpc",
    }
    head = b"".join(b"\0" + sized(name) + sized(value) for name, value in headers.items())
    entry = b"\x0a" + sized(b"series") + b"\x12" + sized(b'{service="%d"}' % number)
    message = b"\x0a" + sized(b"\x1a" + sized(entry)) + b"\x12" + sized(b"loadpred")
    return frame(1, 4, stream, head) + frame(0, 1, stream, b"\0\0\0\0" + sized(message))


def call(port: int, draft: Path) -> dict[str, list[float]]:
    """Calls at a fixed rate, whether or not the earlier calls have been answered."""
    server = socket.create_connection(("127.0.0.1", port))
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    settings, window = frame(4, 0, 0, b""), frame(8, 0, 0, (1 << 30).to_bytes(4))
    server.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + settings + window + frame(4, 1, 0, b""))
    began, count, received, replies = time.perf_counter(), 0, b"", 0
    waiting: dict[int, tuple[float, bool]] = {}
    times: dict[str, list[float]] = defaultdict(list)
    while (has_more := count < SECONDS * CALLS_A_SECOND) or waiting:
        pause = began + count / CALLS_A_SECOND - time.perf_counter() if has_more else 1
        if select.select([server], [], [], max(pause, 0))[0]:
            received += server.recv(1 << 16) or sys.exit("the service hung up")
            while len(received) >= (end := 9 + int.from_bytes(received[:3])):
                kind, flags, stream = struct.unpack(">BBI", received[3:9])
                received, replies = received[end:], replies + (kind == 0)
                if kind == 1 and flags & 1:
                    sent, was_saving = waiting.pop(stream)
                    times["all"].append(time.perf_counter() - sent)
                    times["while it saves"] += times["all"][-1:] if was_saving else []
        elif has_more:
            request, is_saving = get_metrics(2 * count + 1, count * 7 % SERIES), draft.exists()
            waiting[2 * count + 1], count = (time.perf_counter(), is_saving), count + 1
            server.sendall(request)
    assert replies == count, f"{count - replies} calls got an error"
    return times


def many_series(state: Path) -> None:
    def steady(count: int, until: float) -> Lives:
        return lambda it: ((n, range(it.start, int(min(it.stop, until)))) for n in range(count))

    with serving(steady(SHAPES, time.time() / 60 - 60), "8d", f"--state={state}") as (_, port):
        wait_for_a_save(port)
    file = next(state.glob("*.loadpred"))
    subprocess.run([sys.argv[2], file, str(SERIES)], check=True)

    options = (f"--state={state}", "--save-every=30s")
    with serving(steady(SERIES, math.inf), "8d", *options) as (process, port):
        wait_for_a_save(port)
        for at in range(0, SECONDS, SCRAPE_EVERY):
            threading.Timer(at, get, [port, "/metrics"]).start()
        tasks = {"in all": process, "on the scaler's thread": process / "task" / process.name}
        before = {name: cpu_seconds(task) for name, task in tasks.items()}
        times = call(port, state / f".{file.name}.draft")
        for name, task in tasks.items():
            print(f"{(cpu_seconds(task) - before[name]) / SECONDS:.1%} of a core {name}")
        print(f"{mebibytes(process, 'VmHWM'):.0f} MiB at most")
        print(f"{file.stat().st_size / 1e6:.0f} MB saved")
    for name, all_times in times.items():
        ranked = sorted(all_times)
        median, tail = (1000 * ranked[int(share * len(ranked))] for share in (0.5, 0.99))
        print(f"{len(ranked)} calls, {name}: median {median:.2f} ms, 99th percentile {tail:.2f} ms")


def churn() -> None:
    def pods(asked: range) -> Iterator[tuple[int, range]]:
        apart = DAY // PODS
        for number in range((asked.start - DAY) // apart, asked.stop // apart + 1):
            born = number * apart
            yield number, range(max(born, asked.start), min(born + DAY, asked.stop))

    peaks: dict[int, float] = defaultdict(float)
    with serving(pods, "30d") as (process, port):
        start = time.time() / 60 - 30 * DAY
        while not get(port, "/readyz"):
            if 0 <= (days := int(asked_until.value - start) // DAY) < 30:
                peaks[days // 5] = max(peaks[days // 5], mebibytes(process, "VmRSS"))
            time.sleep(0.1)
    print("MiB in each five days of churn:", *(f"{peaks[part]:.0f}" for part in range(6)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        many_series(Path(folder))
    churn()
