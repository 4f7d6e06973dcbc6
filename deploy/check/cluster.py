"""A Kubernetes control plane on loopback: it admits and creates pods, and nothing runs them."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from processes import CheckFailed, Daemons, free_ports

NAMESPACE = "zeph"


class Tls:
    """One self-signed certificate for the loopback address."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.certificate = folder / "tls.crt"
        self.key = folder / "tls.key"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"]
            + ["-subj", "/CN=check", "-addext", "subjectAltName=IP:127.0.0.1"]
            + ["-keyout", self.key, "-out", self.certificate],
            check=True,
            capture_output=True,
        )
        context = ssl.create_default_context(cafile=self.certificate)
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )

    def call(
        self, url: str, method: str = "GET", body: object = None, token: str | None = None
    ) -> tuple[int, str]:
        """Returns the status and the text, or status 0 if nothing answers."""
        headers = {"Content-Type": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        data = None if body is None else json.dumps(body).encode()
        try:
            request = urllib.request.Request(url, data, headers, method=method)
            with self._opener.open(request, timeout=30) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()
        except OSError as failure:
            return 0, str(failure)


class Cluster:
    def __init__(self, work: Path, tls: Tls) -> None:
        self._work = work
        self._tls = tls
        self._token = secrets.token_hex()
        self._ports = free_ports(3)
        self._url = f"https://127.0.0.1:{self._ports[2]}"
        work.mkdir()
        (work / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        server = {"server": self._url, "certificate-authority": str(tls.certificate)}
        context = {"cluster": "check", "user": "check", "namespace": NAMESPACE}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "check",
            "clusters": [{"name": "check", "cluster": server}],
            "users": [{"name": "check", "user": {"token": self._token}}],
            "contexts": [{"name": "check", "context": context}],
        }
        (work / "config").write_text(json.dumps(config))
        # Nothing of the user's may point these tools at a real cluster.
        self._env = {"PATH": os.environ["PATH"], "HOME": str(work), "KUBECONFIG": f"{work}/config"}

    def start(self, daemons: Daemons) -> None:
        clients, peers = (f"http://127.0.0.1:{port}" for port in self._ports[:2])
        self._start(
            daemons,
            "etcd",
            data_dir=self._work / "etcd",
            listen_client_urls=clients,
            advertise_client_urls=clients,
            listen_peer_urls=peers,
            initial_advertise_peer_urls=peers,
            initial_cluster=f"default={peers}",
        )
        self._start(
            daemons,
            "kube-apiserver",
            etcd_servers=clients,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            endpoint_reconciler_type="none",
            secure_port=self._ports[2],
            tls_cert_file=self._tls.certificate,
            tls_private_key_file=self._tls.key,
            token_auth_file=self._work / "tokens.csv",
            authorization_mode="RBAC",
            service_account_issuer=self._url,
            service_account_key_file=self._tls.certificate,
            service_account_signing_key_file=self._tls.key,
            service_cluster_ip_range="10.96.0.0/24",
        )
        daemons.wait_for("the API server", lambda: self._call("GET", "/readyz")[0] == 200)
        self._start(
            daemons,
            "kube-controller-manager",
            kubeconfig=self._work / "config",
            controllers="statefulset,deployment,replicaset,serviceaccount",
            leader_elect="false",
            secure_port=0,
        )
        restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"metadata": {"name": NAMESPACE, "labels": restricted}}
        self._require("POST", "/api/v1/namespaces", namespace)
        daemons.wait_for("the namespace", lambda: self.all("serviceaccounts"))

    def get(self, kind: str, name: str) -> Any:
        return self._require("GET", f"/api/v1/namespaces/{NAMESPACE}/{kind}/{name}")

    def all(self, kind: str) -> list[Any]:
        return self._require("GET", f"/api/v1/namespaces/{NAMESPACE}/{kind}")["items"]

    def put(self, kind: str, name: str, **content: object) -> None:
        path = f"/api/v1/namespaces/{NAMESPACE}/{kind}"
        self._call("DELETE", f"{path}/{name}")
        self._require("POST", path, {"metadata": {"name": name}, **content})

    def helm(self, *arguments: str | Path) -> None:
        subprocess.run(["helm", *arguments], env=self._env, check=True, stdout=subprocess.DEVNULL)

    def _start(self, daemons: Daemons, program: str, **options: object) -> None:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        daemons.start(program, args=[program, *flags], env=self._env, foreign=True)

    def _call(self, method: str, path: str, body: object = None) -> tuple[int, str]:
        return self._tls.call(self._url + path, method, body, self._token)

    def _require(self, method: str, path: str, body: object = None) -> Any:
        status, text = self._call(method, path, body)
        if status not in (200, 201):
            raise CheckFailed(f"{method} {path}: {status} {text}")
        return json.loads(text)
