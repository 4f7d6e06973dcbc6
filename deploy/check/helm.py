"""Installs each party from the Helm chart alone, and runs its pods as plain processes to a total.

Usage: helm.py CHART_DIR IMAGES_DIR WORK_DIR
IMAGES_DIR is as for compose.py, whose scripts play Kafka, the enrolment and the meters here too.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cluster import Cluster, Tls
from compose import is_right_total
from pods import Pod
from processes import CheckFailed, Daemons, free_ports, listens
from stores import Postgres, Vault

WATTS = (100, 200, 400)
ISSUER = "/var/lib/zeph/data/issuer"


class Trial:
    def __init__(self, chart: Path, images: Path, work: Path, daemons: Daemons) -> None:
        self._chart = chart
        self._images = images
        self._work = work
        self._daemons = daemons
        self.tls = Tls(work / "tls")
        self.cluster = Cluster(work / "cluster", self.tls)
        self.kafka_port, self._quorum_port = free_ports(2)
        self._kafka = f"127.0.0.1:{self.kafka_port}"
        self._seen: set[str] = set()

    def outside(self, *words: object, **variables: str) -> dict[str, Any]:
        """A command that runs outside the cluster. The scripts are those of the Compose files."""
        home = self._images / "zeph"
        path = f"{home}/bin:{home}/deploy/compose:{os.environ['PATH']}"
        own = {"PATH": path, "ZEPH_CA_FILE": str(self.tls.certificate), **variables}
        return {"args": [str(word) for word in words], "cwd": self._work, "env": os.environ | own}

    def zeph(self, *words: str) -> str:
        return subprocess.check_output(text=True, **self.outside("zeph", *words))

    def start_kafka(self) -> None:
        quorum = f"127.0.0.1:{self._quorum_port}"
        listeners = f"listeners=INSIDE://{self._kafka},CONTROLLER://{quorum}"
        voters = f"controller.quorum.voters=1@{quorum}"
        self._daemons.start("kafka", **self.outside("kafka", listeners, voters))

    def start_meters(self) -> None:
        for number, watts in enumerate(WATTS, 1):
            name = f"meter-{number}"
            command = self.outside(
                "meter", name, watts, ZEPH_PRODUCE_KAFKA_BOOTSTRAP_SERVERS=self._kafka
            )
            self._daemons.start(name, **command)

    def secret(self, name: str, files: dict[str, str]) -> None:
        self.cluster.put("secrets", name, stringData=files)

    def install(self, example: str, role: str, count: int = 1, **values: object) -> list[Pod]:
        """Installs or upgrades a release of an example, and returns the pods behind its Service."""
        print(f"installing {example}", flush=True)
        release = f"r-{example}"
        own = self._work / "values.json"
        own.write_text(json.dumps({"kafka": {"bootstrap.servers": self._kafka}, role: values}))
        files = ["-f", f"{self._chart}/examples/{example}.yaml", "-f", str(own)]
        self.cluster.helm("upgrade", "--install", release, self._chart, *files)
        service = self.cluster.get("services", f"{release}-{role}")["spec"]

        def selected() -> list[Any]:
            return [
                pod
                for pod in self.cluster.all("pods")
                if service["selector"].items() <= pod["metadata"]["labels"].items()
                and pod["metadata"]["uid"] not in self._seen
            ]

        self._daemons.wait_for(f"the pods of {release}", lambda: len(selected()) == count, 0.3)
        found = selected()
        self._seen.update(pod["metadata"]["uid"] for pod in found)
        pods = [Pod(self.cluster, pod, self._images, self._work, self.tls) for pod in found]
        if not all(pod.serves(service["ports"][0]["targetPort"]) for pod in pods):
            raise CheckFailed(f"the Service of {release} leads to no port")
        return pods

    def ready(self, pods: list[Pod]) -> Pod:
        """Waits until all pods are live and one is ready, and returns that one."""
        for probe in ("startup", "liveness"):
            self._daemons.wait_for(
                f"{pods[0].name} to live", lambda kind=probe: all(pod.passes(kind) for pod in pods)
            )
        self._daemons.wait_for(pods[0].name, lambda: any(pod.passes("readiness") for pod in pods))
        ready = [pod for pod in pods if pod.passes("readiness")]
        if len(ready) != 1:
            raise CheckFailed(f"{len(ready)} pods are ready beside {pods[0].name}")
        return ready[0]


def require_root_is_refused(cluster: Cluster) -> None:
    """Otherwise the admission of the chart's pods would show nothing."""
    try:
        cluster.put("pods", "root", spec={"containers": [{"name": "root", "image": "none"}]})
    except CheckFailed as refusal:
        if "runAsNonRoot" in str(refusal):
            return
        raise
    raise CheckFailed("the namespace admits a pod that runs as root")


def make_secrets(trial: Trial, work: Path) -> str:
    """One token and one TLS certificate serve all parties, which saves the check some JVMs."""
    roles = "--role=read,launch,admin,enrol"
    token = trial.zeph("token", "create", "--file=tokens.json", "--name=operator", roles)
    (work / "operator").mkdir()
    for name in ("server", "controller-1", "controller-2", "controller-3"):
        (work / "operator" / f"{name}.token").write_text(token)
    tls = {file.name: file.read_text() for file in (trial.tls.certificate, trial.tls.key)}
    for role in ("issuer", "server", "controller", "trustee"):
        trial.secret(f"{role}-tokens", {"tokens.json": (work / "tokens.json").read_text()})
        trial.secret(f"{role}-tls", tls)
    for secret, file in (("server-key", "service.key"), ("controller-sessions", "sessions.key")):
        trial.zeph("key", "create", file)
        trial.secret(secret, {file: (work / file).read_text()})
    return token


def certify_parties(trial: Trial, daemons: Daemons) -> Pod:
    """The keys are made by pods that are then replaced, so they must be on lasting volumes."""
    (first,) = trial.install("issuer", "issuer", initialName="Trial")
    first.initialise()
    first.initialise()
    (issuer,) = trial.install("issuer", "issuer")
    issuer.start(daemons)

    def issue(role: str, name: str, request: str) -> str:
        options = ["--dir", ISSUER, "--role", role, "--name", name]
        return issuer.execute("zeph", "issuer", "issue", *options, "/dev/stdin", stdin=request)

    public = {
        name: issuer.execute("cat", f"{ISSUER}/{name}") for name in ("issuer.crt", "issuer.crl")
    }
    request = trial.zeph("key", "request", "--role=service", "--name=stats", "service.key")
    public["service.crt"] = issue("service", "stats", request)
    trial.cluster.put("configmaps", "zeph-trust", data=public)
    (first,) = trial.install("trustee", "trustee", initialName="notary")
    public["trustees.crt"] = issue("trustee", "notary", first.initialise())
    trial.cluster.put("configmaps", "zeph-trust", data=public)
    return issuer


def install_standby(
    trial: Trial, daemons: Daemons, work: Path, database: Path, issuer: Pod, token: str
) -> list[Pod]:
    postgres_port, vault_port = free_ports(2)
    postgres = Postgres(database, postgres_port, daemons)
    vault = Vault(work, vault_port, daemons)
    vault.new_token(period="1h")
    access = {
        "postgres.password": postgres.password,
        "vault.token": vault.token_file.read_text(),
        "vault.crt": vault.ca.read_text(),
        "issuer.token": token,
        "ca.crt": trial.tls.certificate.read_text(),
    }
    trial.secret("controller-access", access)
    settings = {
        "ledger": {"url": postgres.url},
        "keyStore": {"vault": {"url": vault.url, "caCertificate": "/etc/zeph/access/vault.crt"}},
        "issuer": {"url": issuer.url},
    }
    return trial.install("controller-standby", "controller", 2, settings=settings)


def main(chart: Path, images: Path, work: Path) -> None:
    with tempfile.TemporaryDirectory() as database, Daemons(work / "logs") as daemons:
        trial = Trial(chart, images, work, daemons)
        trial.cluster.start(daemons)
        require_root_is_refused(trial.cluster)
        trial.start_kafka()
        token = make_secrets(trial, work)
        issuer = certify_parties(trial, daemons)
        trial.ready([issuer])

        (server,) = trial.install("server", "server")
        daemons.wait_for("Kafka", lambda: listens(trial.kafka_port))
        server.start(daemons)
        (trustee,) = trial.install("trustee", "trustee")
        (alone,) = trial.install("controller", "controller")
        pair = install_standby(trial, daemons, work, Path(database), issuer, token)
        trial.ready([server])
        for pod in (trustee, alone, *pair):
            pod.start(daemons)
        trial.ready([trustee])
        trial.ready([alone])
        active = trial.ready(pair)

        (work / "issuer").symlink_to(issuer.path(ISSUER))
        urls = [server.url, alone.url, active.url, active.url]
        subprocess.run(check=True, **trial.outside("enrol", *urls, POLICY="policy-trustees.yaml"))
        trial.start_meters()

        # The total needs both of this party's homes, which the standby must now answer for.
        daemons.stop(active.name)
        pair.remove(active)
        successor = trial.ready(pair)
        daemons.wait_for(
            "the issuer's list",
            lambda: 'kind="revocation_list"' in trial.tls.call(f"{successor.url}/metrics")[1],
        )
        results = ["sql", "--results=TotalLoad", "--format=jsonl", f"--url={server.url}"]
        results.append("--token-file=operator/server.token")
        daemons.wait_for("a released total", lambda: is_right_total(trial.zeph(*results), WATTS), 5)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
