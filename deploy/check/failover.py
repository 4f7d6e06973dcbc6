"""Takes the active controller, its database and its Vault away in turn, while devices send.

Usage: failover.py ZEPH_HOME WORK_DIR OWNERS
"""

import json
import signal
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from http.client import HTTPException
from pathlib import Path
from typing import Any

from processes import CheckFailed, Daemons, free_ports
from sign_up import BATCH, HERE, Api, Site, expect
from stores import Postgres, Vault

LONGEST_TAKEOVER = 15
WINDOW = 2
SCHEMA = """
name: Meter
tick: 2s
maxEventsPerTick: 1
idle: absent
streamAttributes: [{name: watts, type: integer, min: 0, max: 5000}]
streamPolicyOptions: [{name: aggr, option: aggregate, clients: [3], window: [2s]}]
"""
POLICY = {
    "yaml": "privacyPolicy: {watts: {option: aggr, clients: 3, window: 2s}}",
    "backfill": True,
}
CONTROLLERS = ("controller-a", "controller-b")


def attempt(api: Api, method: str, path: str, body: object = None) -> Any:
    """A process that is gone or paused answers nothing."""
    try:
        return api.call(method, path, body, timeout=3)
    except (OSError, HTTPException, ValueError):
        return {"code": "no answer"}


class Pair(Site):
    """A broker, a server, and two controllers whose settings differ only in folder and port."""

    def __init__(self, home: Path, work: Path, daemons: Daemons, database: Path) -> None:
        super().__init__(home, work, daemons)
        names = ["kafka", "server", "postgres", "vault", *CONTROLLERS]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.kafka = f"127.0.0.1:{self.ports['kafka']}"
        self._start("kafka", f"broker --data-dir kafka --port {self.ports['kafka']}")
        self.postgres = Postgres(database, self.ports["postgres"], daemons)
        self.vault = Vault(work, self.ports["vault"], daemons)
        self.certify_service()
        self.analyst = Api(self.ports["server"], self.token("server", "read,launch,admin"))
        token = self.token("controller", "admin")
        self.apis = {name: Api(self.ports[name], token) for name in CONTROLLERS}
        service = {"key": "service.key", "certificate": "service.crt"}
        self._configure("server", "server", service=service, partitions=1)
        self._start("server", "server --config server.yaml")

    def configure_controller(self, name: str, **more: object) -> None:
        service = {"certificate": "service.crt"}
        keys = {"vault": self.vault.settings()}
        self._configure(name, "controller", service=service, keyStore=keys, **more)

    def start_controller(self, name: str) -> None:
        self._start(name, f"controller --config {name}.yaml")

    def state(self, name: str) -> str:
        health = attempt(self.apis[name], "GET", "/health/ready")
        return health.get("warning") or health.get("status") or health["code"]

    def wait_until(self, name: str, state: str) -> None:
        self.daemons.wait_for(f"{name} to be {state}", lambda: self.state(name) == state, pause=0.2)

    def wait_for_both(self) -> list[str]:
        """Returns the active one and the standby."""
        names: dict[str, str] = {}

        def settled() -> bool:
            names.clear()
            names.update({self.state(name): name for name in CONTROLLERS})
            return names.keys() == {"ready", "standby"}

        self.daemons.wait_for("an active controller and a standby", settled, pause=0.2)
        return [names["ready"], names["standby"]]

    def _configure(self, name: str, tokens: str, **settings: object) -> None:
        common = {
            "dataDir": f"{name}/data",
            "kafka": {"bootstrap.servers": self.kafka},
            "issuer": {"certificate": "issuer/issuer.crt"},
            "http": {"port": self.ports[name], "tokens": f"{tokens}/tokens.json"},
        }
        (self.work / f"{name}.yaml").write_text(json.dumps({**common, **settings}))


class Newcomers(threading.Thread):
    """Keeps adding owners, through whichever controller takes them."""

    def __init__(self, pair: Pair) -> None:
        super().__init__(daemon=True)
        self._apis = list(pair.apis.values())
        self.acknowledged: list[tuple[str, str]] = []
        self.done = threading.Event()

    def run(self) -> None:
        while not self.done.wait(0.3):
            name = f"newcomer-{len(self.acknowledged)}"
            for api in self._apis:
                answer = attempt(api, "POST", "/v1/enrolment/owners", {"items": [name]})
                if "nonce" in answer.get("results", [{}])[0]:
                    self.acknowledged.append((name, answer["results"][0]["nonce"]))
                    break


class Drill:
    def __init__(self, pair: Pair, owners: int) -> None:
        self.pair = pair
        self.owners = owners
        self.start = 0
        self.java = [
            "java",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{pair.home}/lib/*",
        ]

    def enrol_in_a_file_and_move(self) -> None:
        pair, first = self.pair, CONTROLLERS[0]
        api = pair.apis[first]
        # It would expire during the check if it were not renewed.
        pair.vault.new_token(period="60s")
        pair.configure_controller(first)
        pair.start_controller(first)
        pair.wait_until(first, "ready")
        pair.zeph(f"health --url http://127.0.0.1:{pair.ports['server']} --wait 120")
        for each in (api, pair.analyst):
            expect(
                "the schema", each.call("POST", "/v1/schemas", {"yaml": SCHEMA}).get("code"), None
            )
        names = [f"home-{n}" for n in range(self.owners)]
        with open(pair.work / "owners.jsonl", "w") as requests:
            for name, keys in zip(names, self._enrol(api, "owners", names), strict=True):
                print(json.dumps({"name": name, "request": keys["request"]}), file=requests)
        signed = pair.zeph("issuer batch --dir issuer --role owner owners.jsonl").splitlines()
        certificates = [json.loads(line)["certificate"] for line in signed]
        proofs = [{"name": n, "certificate": c} for n, c in zip(names, certificates, strict=True)]
        self._enrol(api, "certificates", proofs)
        with open(pair.work / "credentials", "w") as credentials:
            for name in names:
                stream = {"id": name, "schema": "Meter", "policy": POLICY}
                answer = api.call("POST", f"/v1/owners/{name}/streams", stream)
                expect(f"enrolling {name}", answer.get("message"), None)
                print(answer["credentials"], file=credentials)

        pair.daemons.end(first, signal.SIGTERM)
        for name in CONTROLLERS:
            pair.configure_controller(name, ledger=pair.postgres.settings())
        pair.zeph(f"controller move-ledger --config {first}.yaml")
        for name in CONTROLLERS:
            pair.start_controller(name)

    def launch(self) -> None:
        pair = self.pair
        self.start = int(time.time()) // WINDOW * WINDOW
        send = ["send", pair.kafka, "credentials", str(self.start), str(WINDOW)]
        pair.daemons.start("devices", args=[*self.java, HERE / "Load.java", *send], cwd=pair.work)
        since = datetime.fromtimestamp(self.start, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        sql = (
            f"CREATE STREAM Total WITH (START_TIME = '{since}') AS SELECT SUM(watts) AS total"
            f" FROM Meter WINDOW TUMBLING (SIZE {WINDOW} SECONDS, GRACE PERIOD 60 SECONDS);"
        )
        answer = pair.analyst.call("POST", "/v1/statements", {"sql": sql})
        expect(f"the launch {answer}", "code" in answer, False)

    def catch_up(self) -> int:
        """Waits for the rows of all windows that have begun, and returns how many they are."""
        due = int(time.time() - self.start) // WINDOW + 1
        self.pair.daemons.wait_for(
            "rows", lambda: self._rows().keys() >= set(range(due)), pause=0.5
        )
        return due

    def kill(self) -> None:
        active, standby = self.pair.wait_for_both()
        self._take_over("kill", standby, lambda: self.pair.daemons.end(active, signal.SIGKILL))
        self.pair.start_controller(active)

    def pause(self) -> None:
        pair = self.pair
        active, standby = pair.wait_for_both()
        try:
            self._take_over("pause", standby, lambda: pair.daemons.send(active, signal.SIGSTOP))
            self.catch_up()
        finally:
            pair.daemons.send(active, signal.SIGCONT)
        # It wakes with every owner in memory, and the requests of windows that the other has answered.
        for method, path in (("GET", "/v1/owners/home-0"), ("DELETE", "/v1/owners/home-0")):
            code = pair.apis[active].call(method, path).get("code")
            expect(
                f"{method} on the fenced one ({code})",
                code in ("standby", "ledger_unavailable"),
                True,
            )
        expect("who is active", pair.wait_for_both(), [standby, active])

    def crash_database(self) -> None:
        pair = self.pair
        pair.postgres.crash()
        self._expect_outage("ledger_unavailable", "cannot reach the ledger")
        pair.postgres.start()
        pair.wait_for_both()

    def seal_vault(self) -> None:
        self.pair.vault.seal()
        self._expect_outage("key_store_unavailable", "is sealed")
        unreleased = int(time.time() - self.start) // WINDOW
        time.sleep(3 * WINDOW)
        expect("rows while Vault is sealed", [n for n in self._rows() if n >= unreleased], [])
        self.pair.vault.unseal()
        self.pair.wait_for_both()

    def check_rows_and_tokens(self) -> None:
        count = self.catch_up()
        rows = self._rows()
        for n in range(count):
            total = sum((home * 31 + n * n) % 5000 for home in range(self.owners))
            found = [(row["status"], row.get("contributors"), row.get("total")) for row in rows[n]]
            expect(f"the rows of window {n}", found, [("released", self.owners, total)])
        tokens = defaultdict(list)
        for line in self.pair.run(
            *self.java, HERE / "Load.java", "tokens", self.pair.kafka
        ).splitlines():
            start, token = line.split()
            tokens[(int(start) - self.start) // WINDOW].append(token)
        for n in {*range(count), *tokens}:
            expect(f"different tokens for window {n}", len(set(tokens[n])), 1)
        again = sum(len(sent) - 1 for sent in tokens.values())
        print(
            f"{count} windows of {self.owners} owners: one row and one token each, {again} sent again"
        )

    def check_newcomers(self, acknowledged: list[tuple[str, str]]) -> None:
        api = self.pair.apis[self.pair.wait_for_both()[0]]
        again = self._enrol(api, "owners", [name for name, _ in acknowledged])
        expect(
            "the newcomers' keys", [each["nonce"] for each in again], [n for _, n in acknowledged]
        )
        expect("any newcomers", len(acknowledged) > 10, True)
        print(
            f"{len(acknowledged)} owners who were added meanwhile have the keys that were confirmed"
        )

    def check_logs(self) -> None:
        token = (self.pair.work / "vault.token").read_text().strip()
        for name in CONTROLLERS:
            log = self.pair.daemons.log(name)
            expect(
                f"secrets in {name}'s log",
                self.pair.postgres.password in log or token in log,
                False,
            )

    def _take_over(self, what: str, standby: str, fault: Callable[[], object]) -> None:
        began = time.monotonic()
        fault()
        self.pair.wait_until(standby, "ready")
        seconds = time.monotonic() - began
        print(f"after the {what}, {standby} was ready in {seconds:.1f} s", flush=True)
        expect(f"a takeover within {LONGEST_TAKEOVER} s", seconds <= LONGEST_TAKEOVER, True)

    def _expect_outage(self, code: str, words: str) -> None:
        for name, api in self.pair.apis.items():
            self.pair.wait_until(name, code)
            answer = api.call("DELETE", "/v1/owners/home-0")
            expect(f"an erasure on {name}", answer.get("code"), code)
            expect(f"the cause in {answer}", words in answer["message"], True)
            expect("liveness", api.call("GET", "/health/live"), {"status": "live"})

    def _rows(self) -> dict[int, list[Any]]:
        rows = defaultdict(list)
        answer = self.pair.analyst.call("GET", "/v1/queries/Total/results?limit=1000")
        for row in answer if isinstance(answer, list) else []:
            start = datetime.fromisoformat(row["window_start"])
            rows[(int(start.timestamp()) - self.start) // WINDOW].append(row)
        return rows

    @staticmethod
    def _enrol(api: Api, what: str, items: list[Any]) -> list[Any]:
        batches = (items[first : first + BATCH] for first in range(0, len(items), BATCH))
        return [result for batch in batches for result in api.enrol(what, batch)]


def main(home: Path, work: Path, owners: int) -> None:
    work.mkdir(parents=True)
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as database, Daemons(work / "logs") as daemons:
        pair = Pair(home, work, daemons, Path(database))
        drill = Drill(pair, owners)
        drill.enrol_in_a_file_and_move()
        drill.launch()
        newcomers = Newcomers(pair)
        newcomers.start()
        for fault in (drill.kill, drill.pause, drill.crash_database, drill.seal_vault):
            drill.catch_up()
            print(f"{time.monotonic() - began:.0f} s: {fault.__name__}", flush=True)
            fault()
        newcomers.done.set()
        newcomers.join()
        drill.check_rows_and_tokens()
        drill.check_newcomers(newcomers.acknowledged)
        drill.check_logs()
        # PostgreSQL was started again, and stops only after its clients.
        for name in CONTROLLERS:
            expect(f"the exit of {name}", daemons.end(name, signal.SIGTERM), 143)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    except CheckFailed as failure:
        sys.exit(f"failover: {failure}")
