"""Checks the Helm chart's refusals and the dashboard's PromQL, without running anything of Zeph.

Usage: static.py DEPLOY_DIR WORK_DIR
"""

import json
import subprocess
import sys
from pathlib import Path

from processes import CheckFailed

# An example, what is set on top of it, and what the refusal must say.
REFUSALS = [
    ("server", "server.enabled=false", "enable a party"),
    ("server", "server.replica=2", "/server/replica"),
    ("server", "server.keySecret=", "server.keySecret"),
    ("server", "server.tlsSecret=", "server.allowPlaintext"),
    ("server", "server.replicas=2", "server.sessionsSecret"),
    ("server", "server.settings.http.port=1", "probes"),
    ("issuer", "issuer.tokensSecret=", "issuer.tokensSecret"),
    ("trustee", "trustee.settings.dataDir=/tmp", "inside the volume"),
    ("trustee", r"kafka.bootstrap\.servers=", "bootstrap.servers"),
    ("controller", "controller.standbys=1", "settings.ledger.url"),
    ("controller", "controller.settings.keyStore.vault.url=https://vault", "sessionsSecret"),
    ("controller-standby", "controller.sessionsSecret=", "controller.sessionsSecret"),
    ("controller-standby", "controller.settings.ledger.password=open", "ConfigMap"),
    ("controller-standby", "controller.settings.keyStore.vault.url=", "keyStore.vault.url"),
]


def check_refusals(chart: Path) -> None:
    for example, change, message in REFUSALS:
        values = chart / "examples" / f"{example}.yaml"
        command = ["helm", "template", "check", str(chart), "-f", str(values), "--set", change]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode == 0 or message not in run.stderr:
            raise CheckFailed(f"{change} is not refused with '{message}': {run.stderr}")


def check_dashboard(dashboard: Path, work: Path) -> None:
    queries = [
        target["expr"].replace("$__rate_interval", "5m")
        for panel in json.loads(dashboard.read_text())["panels"]
        for target in panel.get("targets", [])
    ]
    rules = [{"record": f"query_{number}", "expr": each} for number, each in enumerate(queries)]
    file = work / "dashboard-rules.json"
    file.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    subprocess.run(["promtool", "check", "rules", file], check=True)


if __name__ == "__main__":
    deploy, work = map(Path, sys.argv[1:])
    check_refusals(deploy / "helm")
    check_dashboard(deploy / "monitoring/dashboard.json", work)
