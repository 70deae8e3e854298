"""A stand-in for KEDA. It makes a ScaledObject's HPA, and serves that HPA its external metrics."""

import json
import ssl
import threading
import unittest
from collections import defaultdict
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from control_plane import ControlPlane
from programs import Authority
from prometheus import Prometheus
from service import Service

GROUP, VERSION = "external.metrics.k8s.io", "v1beta1"
HPAS = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers"


@dataclass
class Sync:
    """The moment at which an HPA asked for loadpred's metric."""

    replicas: int
    # None if the HPA got an error.
    bound: float | None


class Keda:
    def __init__(self, cluster: ControlPlane, service: Service, prometheus: Prometheus) -> None:
        self.cluster, self.service, self.prometheus = cluster, service, prometheus
        self.triggers: dict[str, tuple[str, Any]] = {}
        self.syncs: dict[str, list[Sync]] = defaultdict(list)
        name = {"name": "keda", "namespace": "default"}
        alias = {"type": "ExternalName", "externalName": "localhost"}
        cluster.request("/api/v1/namespaces/default/services", {"metadata": name, "spec": alias})
        api = {
            **{"group": GROUP, "version": VERSION, "service": name | {"port": self.listen()}},
            **{"insecureSkipTLSVerify": True, "groupPriorityMinimum": 100, "versionPriority": 100},
        }
        cluster.request(
            "/apis/apiregistration.k8s.io/v1/apiservices",
            {"metadata": {"name": f"{VERSION}.{GROUP}"}, "spec": api},
        )

    def listen(self) -> int:
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, reply = answer(self.path.partition("?")[0])
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body := json.dumps(reply).encode())))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*Authority().issue())
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        unittest.addModuleCleanup(server.server_close)
        unittest.addModuleCleanup(server.shutdown)
        return server.server_port

    def apply(self, spec: Any) -> None:
        name, metrics = spec["scaleTargetRef"]["name"], []
        for number, trigger in enumerate(spec["triggers"]):
            if trigger["type"] == "external":
                reply = self.service.call("GetMetricSpec", trigger["metadata"])
                size = reply["metricSpecs"][0]["targetSizeFloat"]
            else:
                size = trigger["metadata"]["threshold"]
            self.triggers[metric := f"s{number}-{name}"] = name, trigger
            target = {"type": trigger["metricType"], "averageValue": str(size)}
            external = {"metric": {"name": metric}, "target": target}
            metrics.append({"type": "External", "external": external})
        hpa = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
            "minReplicas": spec["minReplicaCount"],
            "maxReplicas": spec["maxReplicaCount"],
            "behavior": spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"],
            "metrics": metrics,
        }
        self.cluster.request(HPAS, {"metadata": {"name": name}, "spec": hpa})

    def delete(self, name: str) -> None:
        self.cluster.request(f"{HPAS}/{name}", method="DELETE")

    def answer(self, path: str) -> tuple[int, object]:
        api, metric = f"{GROUP}/{VERSION}", path.rpartition("/")[2]
        if path == f"/apis/{api}":
            return 200, {"kind": "APIResourceList", "groupVersion": api, "resources": []}
        if metric not in self.triggers:
            return 404, {}
        name, trigger = self.triggers[metric]
        read = self.ask_loadpred if trigger["type"] == "external" else self.ask_prometheus
        if (value := read(name, trigger["metadata"])) is None:
            return 500, {}
        item = {"metricName": metric, "value": f"{int(1000 * value)}m"}
        return 200, {"kind": "ExternalMetricValueList", "apiVersion": api, "items": [item]}

    def ask_loadpred(self, name: str, metadata: dict[str, str]) -> float | None:
        replicas, wanted = self.cluster.replicas(name), {"series": metadata["series"]}
        before = self.service.decision(wanted)
        reply = self.service.call("GetMetrics", metadata)
        if isinstance(reply, str):
            self.syncs[name].append(Sync(replicas, None))
            return None
        # A step may begin during the call.
        bounds = [it["bound"] for it in (before, self.service.decision(wanted)) if it]
        self.syncs[name].append(Sync(replicas, min(bounds, default=0)))
        return float(reply["metricValues"][0]["metricValueFloat"])

    def ask_prometheus(self, _: str, metadata: dict[str, str]) -> float | None:
        try:
            return self.prometheus.query(metadata["query"])[0]
        except OSError:
            return None
