"""The service with a real Prometheus, and with the tools that its users have."""

import json
import math
import os
import random
import re
import shlex
import socket
import ssl
import subprocess
import time
import unittest
from contextlib import ExitStack
from typing import Any, ClassVar
from urllib.error import HTTPError
from urllib.request import urlopen

from programs import ROOT, Authority, Program, free_port, new_folder, run, wait_for
from prometheus import HOSTILE, Prometheus, holding_the_loads, scraping
from service import Service, picking, settings

OTHER_LOADS = """
[[load]]
name = "broken"
query = "sum(("
step = "1s"

[[load]]
name = "no-unit"
query = "sum(demand)"
step = "1s"
since = "1m"
lead = "10s"
"""


class WithPrometheus(unittest.TestCase):
    prometheus: ClassVar[Prometheus]
    service: ClassVar[Service]
    scraper: ClassVar[Prometheus]

    @classmethod
    def setUpClass(cls) -> None:
        cls.prometheus = holding_the_loads()
        cls.service = Service(settings(cls.prometheus.url, OTHER_LOADS))
        cls.scraper = scraping(cls.service.address)

    def another(self, *options: object, tls: ssl.SSLContext | None = None) -> Service:
        service = Service(settings(self.prometheus.url), *options, tls=tls)
        self.addCleanup(service.kill)
        return service

    def reply(self, method: str, metadata: dict[str, str]) -> Any:
        """On a busy machine, one-second steps go stale now and then."""

        def attempt() -> Any:
            reply = self.service.call(method, metadata)
            return None if "Unavailable" in reply else reply

        return self.service.wait_for(method, attempt)

    def test_each_method_of_the_scaler_gives_the_right_reply(self) -> None:
        spec = {"metricName": "loadpred", "targetSize": "1", "targetSizeFloat": 1}
        self.assertEqual(self.reply("GetMetricSpec", {"load": "broken"}), {"metricSpecs": [spec]})
        for metadata, wish in [(picking("steady"), 24), (picking("idle"), 0)]:
            value = {"metricName": "loadpred", "metricValue": str(wish), "metricValueFloat": wish}
            self.assertEqual(self.reply("GetMetrics", metadata), {"metricValues": [value]})
            self.assertEqual(self.reply("IsActive", metadata), {"result": wish > 0})

    def test_a_stream_tells_of_each_change(self) -> None:
        # With longer steps, a busy machine doesn't end the stream.
        text = settings(self.prometheus.url).replace('"1s"', '"1m"').replace('"10s"', '"5m"')
        service = Service(text)
        stream = Program(*service.grpcurl("StreamIsActive", {"scalerMetadata": picking("idle")}))
        stream.wait_for("the first answer", lambda: "false" in stream.log.read_text())
        service.config.write_text(text + "min = 100")
        stream.wait_for("the change", lambda: "true" in stream.log.read_text())
        self.assertEqual(re.findall("true|false", stream.log.read_text()), ["false", "true"])

    def test_a_call_that_has_no_decision_is_an_error_that_says_why(self) -> None:
        for metadata, error in [
            (picking("absent"), "NotFound"),
            ({"load": "requests"}, "must pick one series"),
            ({"load": "no-unit"}, "a `unit`"),
            (picking("steady") | {"tolerance": "ten"}, "InvalidArgument"),
            (picking("x" * 70_000), "OutOfRange"),
        ]:
            self.assertIn(error, self.reply("GetMetrics", metadata))
        for method in ["IsActive", "StreamIsActive", "GetMetrics"]:
            error = self.service.call(method, {"load": "broken"})
            self.assertRegex(error, "(?s)Unavailable.*parse error")

    def test_the_json_gives_a_decision_or_an_error_and_takes_no_change(self) -> None:
        decision = wait_for("a decision", lambda: self.service.decision(picking("steady")))
        self.assertEqual((decision["replicas"], decision["reading"]), (22, 2200))
        for query, status in [("load=broken", 503), ("load=other", 404), ("query=up", 400)]:
            self.assertEqual(self.service.get(f"/v1/decision?{query}")[0], status)
        with self.assertRaisesRegex(HTTPError, "405"):
            urlopen(f"{self.service.url}/v1/decision", data=b"{}")

    def test_promtool_accepts_the_metrics_and_a_label_survives_a_scrape(self) -> None:
        self.service.wait_for_metric('loadpred_replicas{load="requests",service="steady"} 22')
        self.service.wait_for_metric('loadpred_up{load="broken"} 0')
        run("promtool", "check", "metrics", given=self.service.get("/metrics")[1])
        query = f"loadpred_replicas{{service={json.dumps(HOSTILE)}}}"
        wait_for("the hostile label", lambda: self.scraper.query(query))

    def test_the_alerts_fire_as_their_tests_say_on_metrics_that_exist(self) -> None:
        run("promtool", "test", "rules", ROOT / "deploy/tests/alerts.yaml")
        names = set(re.findall(r"loadpred_\w+", (ROOT / "deploy/alerts.yaml").read_text()))
        wait_for("the alerts' metrics", lambda: all(map(self.scraper.query, names)))

    def test_each_query_of_the_dashboard_returns_data(self) -> None:
        def has_data(query: str) -> bool:
            query = re.sub(r"\$__\w+", "1m", query.replace("$load", ".*"))
            return any(map(math.isfinite, self.scraper.query(query)))

        panels = json.loads((ROOT / "deploy/dashboard.json").read_text())["panels"]
        queries = [target["expr"] for panel in panels for target in panel["targets"]]
        self.assertGreater(len(queries), 10)
        wait_for("data in each panel", lambda: all(map(has_data, queries)))

    def test_the_page_draws_each_series_and_keeps_a_name_as_text(self) -> None:
        def shown() -> tuple[str, str] | None:
            page, log = open_in_chromium(f"{self.service.url}/?load=requests")
            return (page, log) if page.count('class="band"') == 5 else None

        page, log = wait_for("five forecasts", shown)
        self.assertEqual(len(re.findall(r'class="bound" d="M[^"]*L', page)), 10)
        self.assertIn("&lt;img", page)
        self.assertNotRegex(page + log, r"<img src=x[^\"]*\">|<script|:CONSOLE")
        self.assertIn(":CONSOLE", open_in_chromium(f"data:text/html,{HOSTILE}")[1])

    def test_the_manual_shows_it_running_on_the_sample(self) -> None:
        manual = (ROOT / "docs/kubernetes.md").read_text()
        command = shlex.split(re.findall("cargo run --release -- (serve .*)", manual)[0])
        address = f"127.0.0.1:{free_port()}"
        demo = Program(os.environ["LOADPRED"], *command, "--listen", address)
        url = f"http://{address}/v1/decisions"
        decisions = demo.wait_for("decisions", lambda: json.load(urlopen(url)))
        self.assertEqual([it["replicas"] > 0 for it in decisions], [True] * 3)

    def test_a_change_applies_without_a_restart_and_a_bad_one_changes_nothing(self) -> None:
        service, url = self.another(), self.prometheus.url
        steady = 'loadpred_replicas{load="requests",service="steady"}'
        event = "name,start,end,floor\nsale,2020-01-01,2120-01-01,5000\n"
        service.config.with_name("events.csv").write_text(event)
        good = 'events = "events.csv"' + settings(url)
        for bad in [settings(url, "mni = 5"), settings(url).replace("(demand)", "(")]:
            service.config.write_text(good)
            service.wait_for_metric("loadpred_settings_valid 1")
            service.wait_for_metric(f"{steady} 50")
            service.config.write_text(bad)
            service.wait_for_metric("loadpred_settings_valid 0")
            service.wait_for_metric(f"{steady} 50")
        self.assertRegex(service.log.read_text(), "(?s)mni.*parse error")

    def assert_agrees(self, other: Service) -> None:
        """Compares its decisions with those of the service that has never stopped."""
        seen: list[dict[tuple[str, str], int]] = [{}, {}]

        def has_enough() -> bool:
            for service, replicas in zip([self.service, other], seen, strict=True):
                for it in json.loads(service.get("/v1/decisions")[1]):
                    replicas[it["series"], it["time"]] = it["replicas"]
            return len(seen[0].keys() & seen[1].keys()) >= 50

        other.wait_for("ten steps in common", has_enough)
        gaps = {key: abs(seen[0][key] - seen[1][key]) for key in seen[0].keys() & seen[1].keys()}
        print(f"they differ by at most {max(gaps.values())} in {len(gaps)} decisions")
        self.assertEqual({key: gap for key, gap in gaps.items() if gap > 1}, {})

    def test_a_second_replica_agrees_within_a_unit(self) -> None:
        self.assert_agrees(self.another())

    def test_after_kills_it_agrees_within_a_unit_with_a_run_that_never_stopped(self) -> None:
        service = self.another("--state", new_folder(), "--save-every", "1ms")
        service.wait_for("a save", lambda: "timestamp_seconds{" in service.get("/metrics")[1])
        for _ in range(12):
            time.sleep(random.choice([0.05, 1]) * random.random())
            service.kill()
            service.start()
        self.assert_agrees(service)
        self.assertIn("restored 5 series", service.log.read_text())
        self.assertNotRegex(service.log.read_text(), "damaged|unread")

    def test_it_saves_when_it_is_told_to_stop(self) -> None:
        state = new_folder()
        service = self.another("--state", state)
        saved = wait_for("the first save", lambda: list(state.glob("*.loadpred")))[0]
        saved.unlink()
        first = wait_for("a decision", lambda: service.decision(picking("search")))
        wait_for("a later one", lambda: service.decision(picking("search")) not in (None, first))
        service.process.terminate()
        self.assertEqual((service.process.wait(), saved.exists()), (0, True))

    def test_with_client_certificates_a_stranger_gets_only_the_probes(self) -> None:
        authority = Authority()
        (certificate, key), trust = authority.issue(), ("-cacert", authority.certificate)
        service = self.another(
            *("--tls-cert", certificate, "--tls-key", key),
            *("--tls-client-ca", authority.certificate),
            tls=ssl.create_default_context(cafile=authority.certificate),
        )

        def spec_for(signer: Authority) -> Any:
            own, own_key = signer.issue()
            client = ("-cert", own, "-key", own_key, "-connect-timeout", 3)
            return service.call("GetMetricSpec", {}, *trust, *client)

        wait_for("an answer", lambda: "metricSpecs" in spec_for(authority))
        self.assertNotIn("metricSpecs", spec_for(other := Authority()))
        self.assertIn("Unauthenticated", service.call("GetMetricSpec", {}, *trust))
        self.assertEqual([service.get(it)[0] for it in ("/healthz", "/metrics")], [200, 403])

        for renewed, old in zip(other.issue(), (certificate, key), strict=True):
            renewed.replace(old)
        service.tls = ssl.create_default_context(cafile=other.certificate)
        service.wait_for("the new certificate", lambda: service.get("/healthz"))

    def test_connections_and_requests_past_the_limits_are_refused(self) -> None:
        service = self.another()
        port = int(service.address.partition(":")[2])
        self.assertEqual(service.get("/?series=" + "x" * 17_000)[0], 431)
        with ExitStack() as held:
            for _ in range(512):
                connection = held.enter_context(socket.create_connection(("127.0.0.1", port)))
                connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")
                connection.recv(1)
            with self.assertRaises(OSError):
                service.get("/healthz")
        service.wait_for("a free place", lambda: service.get("/healthz"))


def open_in_chromium(url: str) -> tuple[str, str]:
    """What the browser holds once the page has loaded, and its log."""
    command = [
        *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *(f"--user-data-dir={new_folder()}", "--enable-logging=stderr", "--dump-dom", url),
        # Chromium refuses to run as root within its sandbox.
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, done.stderr
