"""Runs site.yml for six hosts that are folders on this machine, then starts the units' commands.

Usage: playbook.py SITE_YML ARCHIVE CONTROLLER_ARCHIVE WORK_DIR
"""

import getpass
import grp
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from processes import CheckFailed, Daemons, free_ports, listens


def inventory(archive, controller_archive, work, kafka_port, quorum_port, api_ports):
    def hosts(role):
        return {
            name: {f"zeph_{role}_port": port}
            for name, port in api_ports.items()
            if name.startswith(role)
        }

    return {
        "issuer": {"hosts": {"issuer-1": {}}},
        "brokers": {"hosts": {"broker-1": {"zeph_broker_id": 1}}},
        "servers": {"hosts": hosts("server")},
        "controllers": {"hosts": hosts("controller")},
        "trustees": {"hosts": hosts("trustee")},
        "all": {
            "vars": {
                "ansible_connection": "local",
                "ansible_host": "127.0.0.1",
                "ansible_python_interpreter": sys.executable,
                "ansible_remote_tmp": str(work / "tmp"),
                "zeph_manage_host": False,
                "zeph_archive": str(archive),
                "zeph_controller_archive": str(controller_archive),
                "zeph_prefix": f"{work}/{{{{ inventory_hostname }}}}",
                "zeph_issuer_dir": str(work / "issuer-1/var/lib/zeph/issuer"),
                "zeph_issuer_command": (
                    f"{work}/issuer-1/opt/zeph/zeph-{{{{ zeph_version }}}}/bin/zeph"
                ),
                "zeph_server_first_key": str(work / "server-1/etc/zeph/service.key"),
                "zeph_user": getpass.getuser(),
                "zeph_group": grp.getgrgid(os.getgid()).gr_name,
                "zeph_broker_port": kafka_port,
                "zeph_broker_quorum_port": quorum_port,
                "zeph_broker_settings": {
                    "offsets.topic.num.partitions": 1,
                    "transaction.state.log.num.partitions": 1,
                },
                "zeph_kafka": {"bootstrap.servers": f"127.0.0.1:{kafka_port}"},
            }
        },
    }


def play_twice(playbook, hosts_file):
    for second in (False, True):
        run = subprocess.run(
            ["ansible-playbook", "-i", hosts_file, playbook],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode != 0 or (second and re.search(r"changed=[1-9]", run.stdout)):
            print(run.stdout, run.stderr)
            raise CheckFailed("the playbook failed, or its second run changed something")
        print(run.stdout.rpartition("*\n")[2].rstrip(), flush=True)


def unit_command(host):
    (unit,) = host.glob("etc/systemd/system/*.service")
    subprocess.run(["systemd-analyze", "verify", unit], check=True)

    def words(key):
        return shlex.split(" ".join(re.findall(f"^{key}=(.*)", unit.read_text(), re.MULTILINE)))

    variables = dict(word.split("=", 1) for word in words("Environment"))
    return {"args": words("ExecStart"), "env": {**os.environ, **variables}, "cwd": "/"}


def use_api(host, port):
    (zeph,) = host.glob("opt/zeph/*/bin/zeph")
    (token,) = host.glob("etc/zeph/*.token")
    schema = Path(__file__).resolve().parents[2] / "examples/live-meter/schema.yaml"
    url = f"--url=http://127.0.0.1:{port}"
    action = {
        "server": ["sql", "--register", schema],
        "controller": ["controller", "register", schema],
        "trustee": ["trustee", "backup", host / "backup.db"],
    }[token.stem]
    subprocess.run([zeph, "health", url, "--wait=180"], check=True)
    subprocess.run([zeph, *action, url, "--token-file", token], check=True)


def main(playbook, archive, controller_archive, work):
    kafka_port, quorum_port, *ports = free_ports(6)
    api_ports = dict(zip(["server-1", "server-2", "controller-1", "trustee-1"], ports, strict=True))
    work.mkdir()
    hosts_file = work / "inventory.json"
    hosts = inventory(archive, controller_archive, work, kafka_port, quorum_port, api_ports)
    hosts_file.write_text(json.dumps(hosts))
    play_twice(playbook, hosts_file)
    for settings in ("server-1/etc/zeph/server.yaml", "controller-1/etc/zeph/controller.yaml"):
        if "certificates: trustees.crt" not in (work / settings).read_text():
            raise CheckFailed(f"{settings} does not list the trustees")

    with Daemons(work / "logs") as daemons:
        for name, port in {"broker-1": kafka_port, **api_ports}.items():
            daemons.start(name, **unit_command(work / name))
            daemons.wait_for(name, lambda port=port: listens(port))
        for name, port in api_ports.items():
            use_api(work / name, port)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
