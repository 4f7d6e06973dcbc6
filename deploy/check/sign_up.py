"""Takes owners from an OpenID provider to a released row, through the network alone.

Usage: sign_up.py ZEPH_HOME WORK_DIR OWNERS
"""

import base64
import http.client
import json
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from processes import CheckFailed, Daemons, free_ports, listens

HERE = Path(__file__).resolve().parent
BATCH = 1000
CLIENT = {"client_id": "zeph-enroller", "redirect_uri": "http://127.0.0.1/"}
POLICY = "backfill: true\nprivacyPolicy: {watts: {option: aggr, clients: 20, window: 1m}}\n"

Home = dict[str, Any]


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise CheckFailed(f"{what}: expected {wanted}, found {found}")


class Api:
    """Calls a daemon, and keeps all that it sends and gets."""

    def __init__(self, port: int, token: str) -> None:
        self._port = port
        self._token = token
        self.seen: list[str] = []

    def call(self, method: str, path: str, body: object = None, timeout: float = 120) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=timeout)
        sent = json.dumps(body) if body else ""
        connection.request(method, path, sent, {"Authorization": f"Bearer {self._token}"})
        answer = connection.getresponse().read().decode()
        connection.close()
        self.seen += [sent, answer]
        return json.loads(answer)

    def enrol(self, what: str, items: list[Any]) -> list[Any]:
        answer = self.call("POST", f"/v1/enrolment/{what}", {"items": items})
        results = answer.get("results", [{"error": answer}])
        expect(f"errors of {what}", [each for each in results if "error" in each][:1], [])
        return results

    def list_all(self, path: str, key: str) -> list[Any]:
        found: list[Any] = []
        while page := self.call("GET", f"{path}?after={found[-1][key] if found else ''}"):
            found += page
        return found


class Provider:
    """Plays a person's browser, and then the enroller's client, in the code flow."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def id_token(self, subject: str, nonce: str) -> str:
        query = urlencode({**CLIENT, "response_type": "code", "scope": "openid", "nonce": nonce})
        redirect, _ = self._post(f"/oauth2/authorize?{query}", {"sub": subject})
        code = parse_qs(urlsplit(redirect).query)["code"][0]
        grant = {"grant_type": "authorization_code", "code": code, "client_secret": "any"}
        return json.loads(self._post("/oauth2/token", {**CLIENT, **grant})[1])["id_token"]

    def close(self) -> None:
        self._connection.close()

    def _post(self, path: str, form: dict[str, str]) -> tuple[str, bytes]:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        self._connection.request("POST", path, urlencode(form).encode(), kind)
        response = self._connection.getresponse()
        return response.getheader("Location", ""), response.read()


class Site:
    """The daemons, as their operators set them up before any owner comes."""

    def __init__(self, home: Path, work: Path, daemons: Daemons) -> None:
        self.home = home
        self.work = work
        self.daemons = daemons
        names = ["kafka", "provider", "issuer", "server", "controller"]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.kafka = f"127.0.0.1:{self.ports['kafka']}"

    def run(self, *words: str | Path, lines: Iterable[str] = ()) -> str:
        text = "".join(f"{line}\n" for line in lines)
        done = subprocess.run(
            words, cwd=self.work, input=text, capture_output=True, text=True, check=False
        )
        expect(f"{words[1:4]}: {done.stderr[-1000:]}", done.returncode, 0)
        return done.stdout

    def zeph(self, words: str, into: str | None = None) -> str:
        output = self.run(self.home / "bin/zeph", *words.split())
        if into:
            (self.work / into).write_text(output)
        return output.strip()

    def devices(self, *words: str, lines: Iterable[str]) -> list[str]:
        java = ["java", "-XX:+UseSerialGC", "-cp", f"{self.home}/lib/*", f"{HERE}/Devices.java"]
        return self.run(*java, *words, lines=lines).splitlines()

    def token(self, daemon: str, roles: str) -> str:
        return self.zeph(f"token create --file {daemon}/tokens.json --name {roles} --role {roles}")

    def certify_service(self) -> None:
        self.zeph("issuer create --dir issuer --name Issuer")
        self.zeph("key create service.key")
        self.zeph("key request --role service --name stats service.key", "service.csr")
        self.zeph(
            "issuer issue --dir issuer --role service --name stats service.csr", "service.crt"
        )

    def start(self) -> None:
        self._start("kafka", f"broker --data-dir kafka --port {self.ports['kafka']}")
        provider = [sys.executable, HERE / "provider.py", "--port", str(self.ports["provider"])]
        self.daemons.start("provider", args=provider)
        self.certify_service()
        self.zeph("issuer create --dir maker --name Maker")
        (self.work / "issuer.token").write_text(self.token("issuer", "enrol"))
        self.analyst = Api(self.ports["server"], self.token("server", "read,launch,admin"))
        self.admin = Api(self.ports["controller"], self.token("controller", "admin"))
        self.enroller = Api(self.ports["controller"], self.token("controller", "enrol"))
        (self.work / "policies").mkdir()
        (self.work / "policies/totals.yaml").write_text(POLICY)
        for name, settings in self._settings().items():
            http = {"port": self.ports[name], "tokens": f"{name}/tokens.json"}
            (self.work / f"{name}.yaml").write_text(json.dumps({**settings, "http": http}))
        self.zeph("topics create --config server.yaml --wait 120")
        self._start("issuer", "issuer serve --config issuer.yaml")
        self._start("server", "server --config server.yaml")
        self._start("controller", "controller --config controller.yaml")
        schema = (HERE / "../../examples/live-meter/schema.yaml").read_text()
        self.daemons.wait_for("the ports", lambda: all(map(listens, self.ports.values())))
        for name in ("issuer", "server", "controller"):
            self.zeph(f"health --url http://127.0.0.1:{self.ports[name]} --wait 120")
        for api in (self.analyst, self.admin):
            expect(
                "the schema", api.call("POST", "/v1/schemas", {"yaml": schema}).get("code"), None
            )

    def _start(self, name: str, words: str) -> None:
        self.daemons.start(name, args=[self.home / "bin/zeph", *words.split()], cwd=self.work)

    def _settings(self) -> dict[str, dict[str, Any]]:
        oidc = {"issuer": f"http://127.0.0.1:{self.ports['provider']}", "ownerClaim": "sub"}
        kafka = {"bootstrap.servers": self.kafka}
        pinned = {"certificate": "issuer/issuer.crt"}
        return {
            "issuer": {"dataDir": "issuer", "oidc": {**oidc, "audiences": [CLIENT["client_id"]]}},
            "server": {
                "dataDir": "server/state",
                "kafka": kafka,
                "issuer": pinned,
                "service": {"key": "service.key", "certificate": "service.crt"},
            },
            "controller": {
                "dataDir": "controller/ledger",
                "keyStore": {"file": "controller/ledger.key"},
                "kafka": kafka,
                "issuer": {
                    **pinned,
                    "url": f"http://127.0.0.1:{self.ports['issuer']}",
                    "tokenFile": "issuer.token",
                    "pollInterval": "2s",
                },
                "service": {"certificate": "service.crt"},
                "oidc": {**oidc, "clientId": "zeph-privacy-page"},
                "enrolment": {"makers": "maker/issuer.crt", "policies": "policies"},
            },
        }


class Fleet:
    """The homes, each a dictionary that gains fields on its way."""

    def __init__(self, site: Site, count: int) -> None:
        self.site = site
        self.seconds: dict[str, float] = defaultdict(float)
        readings = random.Random(1)
        self.homes: list[Home] = [
            {"name": f"home-{n}", "stream": f"meter-{n}", "watts": readings.randrange(5000)}
            for n in range(count)
        ]

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.seconds[step] += time.monotonic() - start

    def make_devices(self) -> None:
        with open(self.site.work / "devices.jsonl", "w") as requests:
            made = self.site.devices("make", lines=(home["stream"] for home in self.homes))
            for home, line in zip(self.homes, made, strict=True):
                home["key"], *pem = line.split("\t")
                print(
                    json.dumps({"name": home["stream"], "request": "\n".join(pem)}), file=requests
                )
        signed = self.site.zeph("issuer batch --dir maker --role device devices.jsonl")
        for home, line in zip(self.homes, signed.splitlines(), strict=True):
            home["certificate"] = json.loads(line)["certificate"]

    def sign_up(self, homes: list[Home]) -> list[Any]:
        enroller = self.site.enroller
        with self.timed("keys"):
            owners = enroller.enrol("owners", [home["name"] for home in homes])
        with self.timed("provider"):
            provider = Provider(self.site.ports["provider"])
            for home, owner in zip(homes, owners, strict=True):
                if "id_token" not in home:
                    home["id_token"] = provider.id_token(home["name"], owner["nonce"])
            provider.close()
        with self.timed("certificates"):
            proofs = [{"name": home["name"], "id_token": home["id_token"]} for home in homes]
            certified = enroller.enrol("certificates", proofs)
        with self.timed("streams"):
            streams = enroller.enrol("streams", [self._stream(home) for home in homes])
        for home, stream in zip(homes, streams, strict=True):
            home["sealed"] = stream["sealed_credentials"]
        return certified

    def release_a_row(self) -> None:
        start = int(time.time()) // 60 * 60 - 600
        window = [
            datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            for at in (start, start + 60)
        ]
        lines = ("{key}\t{name}\t{sealed}\t{watts}".format(**home) for home in self.homes)
        masters = self.site.devices(
            "send", "issuer/issuer.crt", self.site.kafka, "devices", *window, lines=lines
        )
        for home, master in zip(self.homes, masters, strict=True):
            home["master"] = bytes.fromhex(master)
        sql = (
            f"CREATE STREAM Total WITH (START_TIME = '{window[0]}', END_TIME = '{window[1]}') AS"
            " SELECT SUM(watts) AS total FROM LiveMeter WINDOW TUMBLING (SIZE 1 MINUTE);"
        )
        launch = self.site.analyst.call("POST", "/v1/statements", {"sql": sql})
        expect(f"the launch {launch}", "code" in launch, False)
        self.site.daemons.wait_for("a row", self._rows)
        row = self._rows()[0]
        print(json.dumps(row))
        expect("contributors", row.get("contributors"), len(self.homes))
        expect("the total", row.get("total"), sum(home["watts"] for home in self.homes))

    def check_secrecy(self) -> None:
        enroller = self.site.enroller
        home = self.homes[0]
        secret = f"/v1/owners/{home['name']}/streams/{home['stream']}/credentials"
        for path in (secret, "/v1/owners", "/v1/streams"):
            expect(f"the enroller on {path}", enroller.call("GET", path).get("code"), "forbidden")
        provider = Provider(self.site.ports["provider"])
        for token in (home["id_token"], provider.id_token(home["name"], nonce="")):
            as_owner = Api(self.site.ports["controller"], token).call("GET", secret)
            expect("the enroller as the owner", as_owner.get("code"), "invalid_token")
        provider.close()
        masters = {home["master"] for home in self.homes}
        expect("distinct secrets", len(masters), len(self.homes))
        expect("secrets that the enroller saw", secrets_in(enroller.seen, masters), 0)
        # The same search must find one where it is.
        plain = json.dumps(self.site.admin.call("GET", secret))
        expect("secrets that the administrator saw", secrets_in([plain], masters), 1)

    def check_refusals(self) -> None:
        call = self.site.enroller.call
        swapped = {"name": self.homes[0]["name"], "id_token": self.homes[1]["id_token"]}
        results = call("POST", "/v1/enrolment/certificates", {"items": [swapped]})["results"]
        expect("another's token", results[0].get("error", {}).get("code"), "invalid_token")
        too_many = call("POST", "/v1/enrolment/owners", {"items": ["x"] * (BATCH + 1)})
        expect("a long batch", too_many.get("code"), "batch_too_large")

    def check_revocation(self) -> None:
        name = self.homes[0]["name"]
        self.site.zeph(f"issuer revoke --dir issuer --role owner --name {name}")
        self.site.daemons.wait_for(
            "the revocation",
            lambda: not self.site.admin.call("GET", f"/v1/owners/{name}")["certified"],
        )

    def _rows(self) -> Any:
        return self.site.analyst.call("GET", "/v1/queries/Total/results")

    @staticmethod
    def _stream(home: Home) -> dict[str, str]:
        return {
            "owner": home["name"],
            "id": home["stream"],
            "schema": "LiveMeter",
            "policy": "totals",
            "device_certificate": home["certificate"],
        }


def secrets_in(texts: Iterable[str], secrets: set[bytes]) -> int:
    """Counts the 32-byte secrets in any credentials among the texts, also in credentials within those."""
    found: set[bytes] = set()
    pending = [text.encode() for text in texts]
    while pending:
        for encoded in re.findall(rb"credentials:([\w-]+)", pending.pop()):
            content = base64.urlsafe_b64decode(encoded + b"==")
            found |= secrets.intersection(content[i : i + 32] for i in range(len(content)))
            pending.append(content)
    return len(found)


def main(home: Path, work: Path, count: int) -> None:
    work.mkdir(parents=True)
    with Daemons(work / "logs") as daemons:
        site = Site(home, work, daemons)
        fleet = Fleet(site, count)
        with fleet.timed("start"):
            site.start()
        with fleet.timed("devices"):
            fleet.make_devices()
        certified = []
        for first in range(0, count, BATCH):
            certified += fleet.sign_up(fleet.homes[first : first + BATCH])
        seconds = fleet.seconds.copy()

        repeated = fleet.homes[:100]
        expect("a repeat", fleet.sign_up(repeated), certified[: len(repeated)])
        fleet.check_refusals()
        expect("owners", len(site.admin.list_all("/v1/owners", "name")), count)
        streams = site.admin.list_all("/v1/streams", "id")
        expect("devices", sum(len(stream["devices"]) for stream in streams), count)
        with fleet.timed("row"):
            fleet.release_a_row()
        fleet.check_secrecy()
        fleet.check_revocation()

    seconds["row"] = fleet.seconds["row"]
    print("seconds:", ", ".join(f"{step} {spent:.1f}" for step, spent in seconds.items()))
    own = seconds["keys"] + seconds["certificates"] + seconds["streams"]
    print(
        f"{count} owners: {count / (own + seconds['provider']):.0f} owners a second,"
        f" and {count / own:.0f} without the provider's time"
    )


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    except CheckFailed as failure:
        sys.exit(f"sign-up: {failure}")
