"""The built `loadpred serve`, as its clients see it."""

import json
import os
import ssl
import subprocess
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

from programs import ROOT, Program, free_port, new_folder

UNIT = 100


def settings(url: str, more: str = "") -> str:
    return f"""
[prometheus]
url = "{url}"

[[load]]
name = "requests"
query = "sum by (service) (demand)"
step = "1s"
since = "25m"
lead = "10s"
unit = {UNIT}
price = 0.08
{more}
"""


def picking(service: str) -> dict[str, str]:
    return {"load": "requests", "series": f'{{service="{service}"}}'}


class Service(Program):
    def __init__(self, text: str, *options: object, tls: ssl.SSLContext | None = None) -> None:
        self.config, self.address = new_folder() / "settings.toml", f"127.0.0.1:{free_port()}"
        self.url, self.tls = f"{'https' if tls else 'http'}://{self.address}", tls
        self.config.write_text(text)
        command = ("serve", "--config", self.config, "--listen", self.address, *options)
        super().__init__(os.environ["LOADPRED"], *command)
        self.wait_for("the service", lambda: self.get("/readyz")[0] == 200)

    def get(self, path: str) -> tuple[int, str]:
        try:
            with urlopen(self.url + path, context=self.tls) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def decision(self, wanted: dict[str, str]) -> Any:
        """None unless there is a fresh one."""
        status, text = self.get("/v1/decision?" + urlencode(wanted))
        return json.loads(text) if status == 200 else None

    def wait_for_metric(self, line: str) -> None:
        self.wait_for(line, lambda: line in self.get("/metrics")[1].splitlines())

    def grpcurl(self, method: str, request: object, *options: object) -> list[str]:
        return [
            *("grpcurl", *map(str, options or ["-plaintext"]), "-emit-defaults"),
            *("-import-path", str(ROOT / "loadpred-serve"), "-proto", "externalscaler.proto"),
            *("-d", json.dumps(request), self.address, f"externalscaler.ExternalScaler/{method}"),
        ]

    def call(self, method: str, metadata: dict[str, str], *options: object) -> Any:
        """The reply, or else the text of the error."""
        request: object = {"name": "shop", "namespace": "default", "scalerMetadata": metadata}
        if method == "GetMetrics":
            request = {"scaledObjectRef": request, "metricName": "loadpred"}
        command = self.grpcurl(method, request, *options)
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stderr if done.returncode else json.loads(done.stdout)
