"""A real PostgreSQL and a real Vault on loopback, set up as the manual says."""

import http.client
import json
import os
import re
import secrets
import shutil
import signal
import ssl
import subprocess
from pathlib import Path
from typing import Any

from processes import CheckFailed, Daemons

POLICY = Path(__file__).resolve().parent / "../config/vault-policy.hcl"


def program(name: str) -> str:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"]]))
    if not found:
        raise CheckFailed(f"{name} is not installed")
    return found


class Postgres:
    """Zeph's role owns one database, and has no other right."""

    def __init__(self, folder: Path, port: int, daemons: Daemons) -> None:
        self._port = port
        self._daemons = daemons
        self.url = f"jdbc:postgresql://127.0.0.1:{port}/zeph"
        self.password = secrets.token_hex(8)
        # PostgreSQL refuses to run as root.
        self._process: dict[str, Any] = {
            "cwd": folder,
            **({"user": "nobody"} if os.getuid() == 0 else {}),
        }
        if "user" in self._process:
            shutil.chown(folder, "nobody")
        self._run("initdb", "-N", "-D", "data", "-E", "UTF8", "--locale=C", "--auth-local=trust")
        (folder / "data/pg_hba.conf").write_text("host zeph zeph 127.0.0.1/32 scram-sha-256\n")
        role = f"CREATE ROLE zeph LOGIN PASSWORD '{self.password}'"
        sql = f"{role}\nCREATE DATABASE zeph OWNER zeph\n"
        self._run("postgres", "--single", "-D", "data", "postgres", sql=sql)
        self.start()

    def settings(self) -> dict[str, str]:
        return {"url": self.url, "user": "zeph", "password": self.password}

    def start(self) -> None:
        address = ["-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        command = [program("postgres"), "-D", "data", *address]
        self._daemons.start("postgres", args=command, **self._process)

    def crash(self) -> None:
        self._daemons.end("postgres", signal.SIGQUIT)

    def _run(self, name: str, *words: str, sql: str = "") -> None:
        command = [program(name), *words]
        done = subprocess.run(
            command, input=sql, capture_output=True, text=True, check=False, **self._process
        )
        if done.returncode:
            raise CheckFailed(f"{name} failed: {done.stderr}")


class Vault:
    """In its development mode, with TLS. Zeph's token has only the operators' policy."""

    def __init__(self, work: Path, port: int, daemons: Daemons) -> None:
        self._port = port
        self.url = f"https://127.0.0.1:{port}"
        self._root = secrets.token_hex(8)
        self.ca = work / "vault-ca.pem"
        options = [
            f"-dev-tls-cert-dir={work}",
            f"-dev-root-token-id={self._root}",
            f"-dev-listen-address=127.0.0.1:{port}",
        ]
        command = [program("vault"), "server", "-dev-tls", "-dev-no-store-token", *options]
        daemons.start("vault", args=command)
        daemons.wait_for("Vault", lambda: "Root Token" in daemons.log("vault"), pause=0.2)
        self._unseal_key = re.findall(r"Unseal Key: (\S+)", daemons.log("vault"))[0]
        self._post("sys/mounts/transit", type="transit")
        self._post("sys/policies/acl/zeph", policy=POLICY.read_text())
        self.token_file = work / "vault.token"

    def new_token(self, period: str) -> None:
        made = self._post("auth/token/create", policies=["zeph"], period=period)
        self.token_file.write_text(made["auth"]["client_token"] + "\n")

    def settings(self) -> dict[str, str]:
        return {
            "url": self.url,
            "caCertificate": str(self.ca),
            "tokenFile": str(self.token_file),
        }

    def seal(self) -> None:
        self._post("sys/seal")

    def unseal(self) -> None:
        self._post("sys/unseal", key=self._unseal_key)

    def _post(self, path: str, **body: object) -> Any:
        trust = ssl.create_default_context(cafile=self.ca)
        connection = http.client.HTTPSConnection("127.0.0.1", self._port, context=trust, timeout=60)
        connection.request("POST", f"/v1/{path}", json.dumps(body), {"X-Vault-Token": self._root})
        response = connection.getresponse()
        answer = response.read()
        connection.close()
        if response.status >= 300:
            raise CheckFailed(f"Vault refused {path}: {answer!r}")
        return json.loads(answer or "{}")
