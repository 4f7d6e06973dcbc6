"""PostgreSQL and Vault on loopback, for a party that has a standby."""

import atexit
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from processes import CheckFailed, free_ports

POLICY = Path(__file__).resolve().parents[1] / "config/vault-policy.hcl"


class Postgres:
    """The database and its user are both `zeph`."""

    def __init__(self, daemons):
        (port,) = free_ports(1)
        self.url = f"jdbc:postgresql://127.0.0.1:{port}/zeph"
        self.password = secrets.token_hex()
        # Debian keeps the server's programs off the path.
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian]))
        if initdb is None:
            raise CheckFailed("PostgreSQL is not installed")
        programs = Path(initdb).resolve().parent

        # It refuses to run as root, and another user cannot enter the check's own folder.
        folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        (folder / "password").write_text(self.password)
        user = "nobody" if os.getuid() == 0 else None
        if user:
            for path in (folder, folder / "password"):
                shutil.chown(path, user)
        env = {"PGDATA": "data", "PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "zeph"}
        env["PGPASSWORD"] = self.password

        def run(program, *arguments):
            command = [programs / program, *arguments]
            return subprocess.run(command, cwd=folder, user=user, env=env, capture_output=True)

        made = run("initdb", "-N", "-U", "zeph", "-A", "password", "--pwfile=password", "-EUTF8")
        if made.returncode != 0:
            raise CheckFailed(f"initdb: {made.stderr.decode()}")
        server = [programs / "postgres", "-h", "127.0.0.1", "-k", ""]
        daemons.start("postgres", foreign=True, args=server, cwd=folder, user=user, env=env)
        daemons.wait_for("PostgreSQL", lambda: run("createdb", "zeph").returncode == 0, 0.3)


class Vault:
    """In dev mode. Its token has only the policy that operators are given."""

    def __init__(self, daemons, folder):
        (port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        folder.mkdir()
        root = secrets.token_hex()
        env = {"PATH": os.environ["PATH"], "HOME": folder, "VAULT_ADDR": self.url}
        server = ["vault", "server", "-dev", "-dev-no-store-token", f"-dev-root-token-id={root}"]
        server.append(f"-dev-listen-address=127.0.0.1:{port}")
        daemons.start("vault", foreign=True, args=server, env=env)

        def run(*arguments, check=True):
            own = {**env, "VAULT_TOKEN": root}
            command = ["vault", *arguments]
            return subprocess.run(command, env=own, capture_output=True, text=True, check=check)

        daemons.wait_for(
            "Vault", lambda: run("secrets", "enable", "transit", check=False).returncode == 0
        )
        run("policy", "write", "zeph", POLICY)
        self.token = run("token", "create", "-policy=zeph", "-period=1h", "-field=token").stdout
