"""A real etcd, API server and HPA controller. There is no node, and pending pods count."""

import json
import secrets
import ssl
from typing import Any
from urllib.request import Request, urlopen

from programs import Authority, Program, free_port, new_folder, run


class ControlPlane:
    def __init__(self) -> None:
        folder, authority, port = new_folder(), Authority(), free_port()
        certificate, key = authority.issue()
        self.url, self.token = f"https://127.0.0.1:{port}", secrets.token_hex()
        self.tls = ssl.create_default_context(cafile=authority.certificate)
        (folder / "tokens").write_text(f"{self.token},test,test,system:masters\n")

        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        Program(
            *("etcd", f"--data-dir={folder / 'etcd'}", f"--initial-cluster=default={peer}"),
            *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
            *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        )
        server = Program(
            *("kube-apiserver", f"--etcd-servers={etcd}", f"--secure-port={port}"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
            *(f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}"),
            *(f"--token-auth-file={folder / 'tokens'}", "--service-account-issuer=test"),
            f"--service-account-key-file={certificate}",
            f"--service-account-signing-key-file={key}",
            *("--endpoint-reconciler-type=none", "--disable-admission-plugins=ServiceAccount"),
            "--service-cluster-ip-range=10.0.0.0/24",
        )
        server.wait_for("the API server", lambda: self.request("/api/v1/namespaces/default"))

        cluster = {"server": self.url, "certificate-authority": str(authority.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.config = folder / "config"
        self.config.write_text(json.dumps(config))
        self.controllers = Program(
            *("kube-controller-manager", f"--kubeconfig={self.config}", "--secure-port=0"),
            "--controllers=deployment,replicaset,horizontalpodautoscaling",
            *("--horizontal-pod-autoscaler-sync-period=1s", "--leader-elect=false"),
        )

    def request(self, path: str, body: object = None, method: str | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = Request(self.url + path, data, headers, method=method)
        with urlopen(request, context=self.tls) as reply:
            return json.load(reply)

    def kubectl(self, *arguments: object, given: str | None = None) -> str:
        own = (f"--kubeconfig={self.config}", f"--cache-dir={self.config.parent / 'cache'}")
        return run("kubectl", *own, *arguments, given=given)

    def deploy(self, name: str, replicas: int) -> None:
        self.kubectl("create", "deployment", name, "--image=none", f"--replicas={replicas}")
        # An HPA measures its tolerance from the pods that exist.
        self.controllers.wait_for("the pods", lambda: self.replicas(name, "status") == replicas)

    def replicas(self, name: str, part: str = "spec") -> int:
        deployment = self.request(f"/apis/apps/v1/namespaces/default/deployments/{name}")
        return int(deployment[part].get("replicas", 0))
