"""Does a kubelet's part with plain processes: volumes are folders, and ports are on loopback."""

import base64
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cluster import Cluster, Tls
from processes import CheckFailed, Daemons, free_ports

Json = dict[str, Any]


class Pod:
    """A pod as the API server has it. Its containers see only the volumes that they mount."""

    def __init__(self, cluster: Cluster, pod: Json, images: Path, work: Path, tls: Tls) -> None:
        self.name = pod["metadata"]["name"]
        self._cluster = cluster
        self._spec = pod["spec"]
        self._images = images
        self._claims = work / "claims"
        self._folder = work / pod["metadata"]["uid"]
        self._tls = tls
        (self._main,) = self._spec["containers"]
        (self._port,) = self._main["ports"]
        (self._local_port,) = free_ports(1)
        self.url = f"https://127.0.0.1:{self._local_port}"
        if not self._main["securityContext"]["readOnlyRootFilesystem"]:
            raise CheckFailed(f"{self.name} can write to its image")

    def initialise(self) -> str:
        """Runs the init containers, and returns what they printed."""
        return "".join(
            subprocess.check_output(text=True, **self._command(each))
            for each in self._spec.get("initContainers", [])
        )

    def start(self, daemons: Daemons) -> None:
        self.initialise()
        daemons.start(self.name, **self._command(self._main))

    def execute(self, *words: str, stdin: str | None = None) -> str:
        """As `kubectl exec -i`."""
        return subprocess.check_output(text=True, input=stdin, **self._command(self._main, words))

    def path(self, inside: str) -> str:
        return self._localise(self._main, inside)

    def serves(self, port: str | int) -> bool:
        return port in (self._port["name"], self._port["containerPort"])

    def passes(self, kind: str) -> bool:
        probe = self._main[f"{kind}Probe"]["httpGet"]
        if not self.serves(probe["port"]):
            raise CheckFailed(f"the {kind} probe of {self.name} names another port")
        url = f"{probe['scheme'].lower()}://127.0.0.1:{self._local_port}{probe['path']}"
        return self._tls.call(url)[0] == 200

    def _command(self, container: Json, words: Sequence[str] | None = None) -> Json:
        if not self._folder.exists():
            self._fill_volumes()
        home = self._images / container["image"].partition(":")[0]
        own = {each["name"]: self._value(each) for each in container["env"]}
        return {
            "args": [self._localise(container, word) for word in words or container["command"]],
            "cwd": self._folder,
            "env": {
                **os.environ,
                "PATH": f"{home}/bin:{os.environ['PATH']}",
                "TMPDIR": self._mounts(container)["/tmp"],
                **own,
            },
        }

    def _value(self, variable: Json) -> str:
        if "value" in variable:
            return variable["value"]
        if variable["valueFrom"]["fieldRef"]["fieldPath"] != "metadata.name":
            raise CheckFailed(f"cannot fill in {variable}")
        return self.name

    def _localise(self, container: Json, text: str) -> str:
        mounts = self._mounts(container)
        paths = "|".join(re.escape(path) for path in sorted(mounts, key=len, reverse=True))
        text = re.sub(rf"(?<![\w/])({paths})(?![\w-])", lambda path: mounts[path[1]], text)
        if stray := re.search(r"(?<![\w/])/(etc|var/lib)/zeph\S*", text):
            raise CheckFailed(f"{self.name} names {stray[0]}, which is on none of its volumes")
        text = text.replace("host: 0.0.0.0", "host: 127.0.0.1")
        return text.replace(f"port: {self._port['containerPort']}\n", f"port: {self._local_port}\n")

    def _mounts(self, container: Json) -> dict[str, str]:
        folders = {each["name"]: self._folder_of(each) for each in self._spec["volumes"]}
        return {each["mountPath"]: str(folders[each["name"]]) for each in container["volumeMounts"]}

    def _folder_of(self, volume: Json) -> Path:
        if "persistentVolumeClaim" in volume:
            return self._claims / volume["persistentVolumeClaim"]["claimName"]
        return self._folder / volume["name"]

    def _fill_volumes(self) -> None:
        for volume in self._spec["volumes"]:
            folder = self._folder_of(volume)
            folder.mkdir(parents=True, exist_ok=True)
            if "secret" in volume:
                secret = self._cluster.get("secrets", volume["secret"]["secretName"])
                for name, value in secret["data"].items():
                    (folder / name).write_bytes(base64.b64decode(value))
            elif "configMap" in volume:
                files = self._cluster.get("configmaps", volume["configMap"]["name"])["data"]
                for name, text in files.items():
                    (folder / name).write_text(self._localise(self._main, text))
            elif "persistentVolumeClaim" in volume:
                self._cluster.get("persistentvolumeclaims", folder.name)
            elif "emptyDir" not in volume:
                raise CheckFailed(f"{self.name} has an unexpected volume: {volume}")
