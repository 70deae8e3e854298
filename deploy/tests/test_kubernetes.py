"""The service with a real Prometheus and a real control plane."""

import json
import time
import unittest
from typing import ClassVar

from control_plane import ControlPlane
from keda import Keda, Sync
from programs import PATIENCE, ROOT, new_folder, run, wait_for
from prometheus import PEAK, PEAK_SECONDS, PERIOD, Prometheus, holding_the_loads
from service import UNIT, Service, picking, settings

AT_PEAK = PEAK // UNIT


class Kubernetes(unittest.TestCase):
    cluster: ClassVar[ControlPlane]
    prometheus: ClassVar[Prometheus]
    keda: ClassVar[Keda]

    @classmethod
    def setUpClass(cls) -> None:
        cls.cluster, cls.prometheus = ControlPlane(), holding_the_loads()
        cls.keda = Keda(cls.cluster, Service(settings(cls.prometheus.url)), cls.prometheus)

    def scale(self, name: str, replicas: int, service: str, **metadata: str) -> list[Sync]:
        """Puts a Deployment under the shipped ScaledObject, at the pace of one-second steps."""
        file = ROOT / "deploy/scaledobject.yaml"
        as_json = self.cluster.kubectl("label", "--local", "-f", file, "a=b", "--output=json")
        spec = json.loads(as_json)["spec"]
        spec["scaleTargetRef"]["name"] = name
        behavior = spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"]
        behavior["scaleDown"]["stabilizationWindowSeconds"] = 0
        ours, reactive = (trigger["metadata"] for trigger in spec["triggers"])
        ours |= picking(service) | metadata
        reactive |= {"query": f'demand{{service="{service}"}}', "threshold": str(UNIT)}
        self.cluster.deploy(name, replicas)
        self.keda.apply(spec)
        self.addCleanup(self.keda.delete, name)
        return self.keda.syncs[name]

    def wait_for_a_rise_before_the_peak(self, name: str) -> None:
        """It starts from the small size, so only a forecast can have raised it in a quiet time."""
        was_small = False

        def has_risen() -> bool:
            nonlocal was_small
            began, replicas, ended = time.time(), self.cluster.replicas(name), time.time()
            is_quiet = began % PERIOD > PEAK_SECONDS + 2 and began // PERIOD == ended // PERIOD
            was_small = is_quiet and (was_small or replicas < AT_PEAK / 2)
            if was_small and replicas >= AT_PEAK:
                print(f"{replicas} replicas {PERIOD - ended % PERIOD:.1f} s before the peak")
            return was_small and replicas >= AT_PEAK

        wait_for("a rise before the peak", has_risen, PATIENCE + 2 * PERIOD)

    def test_a_deployment_is_ready_for_a_peak_and_keeps_its_size_in_an_outage(self) -> None:
        syncs = self.scale("checkout", 1, "checkout")
        wait_for("the first scaling", lambda: self.cluster.replicas("checkout") > 1)
        self.wait_for_a_rise_before_the_peak("checkout")

        self.prometheus.kill()
        try:
            start = len(syncs)
            wait_for("ten errors", lambda: sum(it.bound is None for it in syncs[start:]) >= 10)
            kept = {it.replicas for it in syncs[-8:]}
            self.assertTrue(len(kept) == 1 and min(kept) >= AT_PEAK, syncs[start:])
        finally:
            self.prometheus.start()
        wait_for("scaling down again", lambda: self.cluster.replicas("checkout") < AT_PEAK / 2)

        # What an HPA does shows at its next sync, or at the one after if its write was in conflict.
        for three in zip(syncs, syncs[1:], syncs[2:], strict=False):
            bound = min(it.bound or 0 for it in three[:2])
            self.assertGreaterEqual(UNIT * max(it.replicas for it in three[1:]), bound, syncs)

    def test_the_tolerance_of_an_hpa_does_not_eat_the_bound(self) -> None:
        self.scale("padded", 20, "steady")
        syncs = self.scale("unpadded", 20, "steady", tolerance="0")
        wait_for("22 replicas", lambda: self.cluster.replicas("padded") >= 22)
        wait_for("five answers", lambda: sum(it.bound == 22 * UNIT for it in syncs) >= 5)
        self.assertEqual([self.cluster.replicas(it) for it in ("padded", "unpadded")], [24, 20])

    def test_the_api_server_accepts_the_chart_under_its_strictest_pod_security(self) -> None:
        self.cluster.kubectl("create", "namespace", "strict")
        strictly = "pod-security.kubernetes.io/warn=restricted"
        self.cluster.kubectl("label", "namespace", "strict", strictly)
        file, chart = new_folder() / "settings.toml", ROOT / "deploy/chart"
        file.write_text(settings(self.prometheus.url))
        everything = (
            "tls.secret=a,tls.clientCertificates=true,prometheusSecret=b,events=c,"
            "allowedNamespaces={keda},persistence.enabled=false,extraArgs={--delay=1s}"
        )
        for values, count in [("replicas=2", 4), (everything, 5)]:
            given = (f"--set=image=loadpred:1,{values}", f"--set-file=settings={file}")
            created = self.cluster.kubectl(
                *("create", "--namespace=strict", "--dry-run=server", "--warnings-as-errors"),
                *("--filename=-", "--output=go-template={{.kind}} {{.data}};"),
                given=run("helm", "template", "loadpred", chart, *given),
            )
            self.assertEqual(created.count(";"), count, created)
            self.assertIn(file.read_text(), created)
