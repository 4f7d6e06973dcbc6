"""Runs the services of a Compose file as plain processes, and checks the totals they release.

Each service gets a folder with its own volumes alone, and each address a free port on loopback.
Usage: compose.py CONFIG_JSON IMAGES_DIR WORK_DIR
IMAGES_DIR has a folder for each image, named as the image without its tag.
"""

import json
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

from processes import CheckFailed, Daemons, free_ports

IMAGE_HOME = "/opt/zeph"
IMAGE_WORKDIR = "/var/lib/zeph"
ADDRESS = re.compile(r"([\w.-]+)([:/])(\d{4,5})\b")


class Project:
    def __init__(self, services, images, work):
        self.services = services
        self._images = images
        self._work = work
        self._spare_ports = free_ports(20)
        self._ports = {}

    def order(self):
        needs = {
            name: service.get("depends_on", {})
            for name, service in self.services.items()
            if "profiles" not in service
        }
        return list(TopologicalSorter(needs).static_order())

    def command(self, name, words=None):
        words = words or self.services[name]["command"]
        return {
            "args": [self._localise(name, word) for word in words],
            "cwd": self._folder(name),
            "env": self._environment(name),
        }

    def is_healthy(self, name):
        test = self.services[name]["healthcheck"]["test"][1:]
        probe = subprocess.run(capture_output=True, check=False, **self.command(name, test))
        return probe.returncode == 0

    def _home(self, name):
        return self._images / self.services[name]["image"].partition(":")[0]

    def _environment(self, name):
        own = {
            key: self._localise(name, value)
            for key, value in self.services[name].get("environment", {}).items()
        }
        for host in [key for key in own if key.endswith("_HTTP_HOST")]:
            own[host] = "127.0.0.1"
            own[host.replace("_HOST", "_PORT")] = own["ZEPH_URL"].rpartition(":")[2]
        return {**os.environ, "PATH": f"{self._home(name)}/bin:{os.environ['PATH']}", **own}

    def _localise(self, name, text):
        def on_loopback(address):
            host = name if address[1] == "127.0.0.1" else address[1]
            if host not in self.services:
                raise CheckFailed(f"{name} names {host}, which is no service")
            if (host, address[3]) not in self._ports:
                self._ports[host, address[3]] = self._spare_ports.pop()
            return f"127.0.0.1{address[2]}{self._ports[host, address[3]]}"

        return ADDRESS.sub(on_loopback, text).replace(IMAGE_HOME, str(self._home(name)))

    def _folder(self, name):
        folder = self._work / "containers" / name
        if not folder.exists():
            folder.mkdir(parents=True)
            for mount in self.services[name].get("volumes", []):
                volume = self._work / "volumes" / mount["source"]
                volume.mkdir(parents=True, exist_ok=True)
                (folder / Path(mount["target"]).relative_to(IMAGE_WORKDIR)).symlink_to(volume)
        return folder


def bring_up(project, daemons):
    for name in project.order():
        service = project.services[name]
        for other, need in service.get("depends_on", {}).items():
            if need["condition"] == "service_healthy":
                daemons.wait_for(other, lambda other=other: project.is_healthy(other))
        if "restart" in service:
            daemons.start(name, **project.command(name))
        else:
            # Every `docker compose up` runs a one-shot service again.
            for _ in range(2):
                print(f"running {name}", flush=True)
                subprocess.run(check=True, **project.command(name))


def has_right_total(project):
    meters = [each for name, each in project.services.items() if name.startswith("meter-")]
    printed = subprocess.check_output(text=True, **project.command("results"))
    return is_right_total(printed, [int(meter["command"][-1]) for meter in meters])


def is_right_total(printed, meters):
    """Takes rows as JSON lines, and the watts that each meter reads."""
    watts = sum(meters)
    for line in printed.splitlines():
        row = json.loads(line)
        # In a window in which each meter read equally often, the total is known.
        if row["status"] == "released" and row["total"] * len(meters) == watts * row["readings"]:
            print(line)
            return row["contributors"] == len(meters) and row["readings"] > 0
    return False


def main(config, images, work):
    project = Project(json.loads(config.read_text())["services"], images, work)
    with Daemons(work / "logs") as daemons:
        bring_up(project, daemons)
        daemons.wait_for("a released total", lambda: has_right_total(project))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
