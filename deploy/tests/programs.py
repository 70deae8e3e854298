"""Real programs on loopback, each in a folder that is removed with it."""

import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

ROOT = Path(__file__).parents[2]
# Only a failure waits this long.
PATIENCE = 120.0

ports_given: set[int] = set()


def free_port() -> int:
    while True:
        with socket.create_server(("127.0.0.1", 0)) as server:
            port: int = server.getsockname()[1]
        if port not in ports_given:
            ports_given.add(port)
            return port


def new_folder() -> Path:
    return Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))


def run(*command: object, given: str | None = None) -> str:
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def wait_for(what: str, attempt: Callable[[], T | None], patience: float = PATIENCE) -> T:
    """The first true result. A server that doesn't answer yet is no failure."""
    deadline, problem = time.monotonic() + patience, None
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except OSError as error:
            problem = error
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}") from problem


class Program:
    """It is killed when the module's tests end."""

    def __init__(self, *command: object) -> None:
        self.command = list(map(str, command))
        self.log = new_folder() / "log"
        self.start()
        unittest.addModuleCleanup(self.kill)

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd=ROOT)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def wait_for(self, what: str, attempt: Callable[[], T | None]) -> T:
        def while_running() -> T | None:
            assert self.process.poll() is None, "it has ended"
            return attempt()

        try:
            return wait_for(what, while_running)
        except AssertionError as error:
            error.add_note(f"{self.command[0]} wrote:\n{self.log.read_text()[-3000:]}")
            raise


class Authority:
    """Signs certificates for this machine, which serve for either end of a connection."""

    def __init__(self) -> None:
        self.certificate, self.key = self.new("authority")

    def issue(self) -> tuple[Path, Path]:
        return self.new(
            "localhost",
            *("-CA", self.certificate, "-CAkey", self.key),
            *("-addext", "basicConstraints=CA:FALSE"),
            *("-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"),
        )

    @staticmethod
    def new(name: str, *options: object) -> tuple[Path, Path]:
        certificate, key = new_folder() / "certificate.pem", new_folder() / "key.pem"
        run(
            *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-nodes", "-subj", f"/CN={name}", "-out", certificate, "-keyout", key, *options),
        )
        return certificate, key
