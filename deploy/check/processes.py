"""Child processes with logs, for the checks in this folder."""

import socket
import subprocess
import time

PATIENCE_SECONDS = 240
MOST_RESTARTS = 3
CLEAN_STOPS = (0, 143)


class CheckFailed(Exception):
    pass


def free_ports(count):
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Daemons:
    """Restarts one that fails, as Compose and systemd would, but only a few times.

    At the end it stops them in reverse order, and shows their logs if the check failed.
    """

    def __init__(self, logs):
        self._logs = logs
        self._running = {}
        self._commands = {}
        self._foreign = set()
        self._restarts = 0

    def __enter__(self):
        self._logs.mkdir(parents=True, exist_ok=True)
        return self

    def start(self, name, foreign=False, **command):
        """How a foreign program stops is not checked."""
        if foreign:
            self._foreign.add(name)
        print(f"starting {name}", flush=True)
        self._commands[name] = command
        with open(self._logs / name, "a") as log:
            self._running[name] = subprocess.Popen(
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, **command
            )

    def send(self, name, signal):
        self._running[name].send_signal(signal)

    def end(self, name, signal):
        """Stops one for good, and returns its exit status."""
        self.send(name, signal)
        status = self._running[name].wait(30)
        del self._running[name]
        return status

    def log(self, name):
        return (self._logs / name).read_text()

    def wait_for(self, what, condition, pause=2.0):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            for name, process in self._running.items():
                if process.poll() is not None:
                    self._restart(name, process.returncode)
            if time.monotonic() > deadline:
                raise CheckFailed(f"gave up waiting for {what}")
            time.sleep(pause)

    def stop(self, name):
        if not self._stop(name):
            raise CheckFailed(f"no clean stop on SIGTERM: {name}")
        del self._running[name]

    def __exit__(self, failure, *_):
        unclean = [name for name in reversed(self._running) if not self._stop(name)]
        for name in self._running if failure else unclean:
            print(f"-- {name}\n{(self._logs / name).read_text()[-3000:]}")
        if unclean and not failure:
            raise CheckFailed(f"no clean stop on SIGTERM: {', '.join(unclean)}")

    def _restart(self, name, status):
        self._restarts += 1
        if status == 0 or self._restarts > MOST_RESTARTS:
            raise CheckFailed(f"{name} ended with status {status}")
        print(f"{name} failed: {(self._logs / name).read_text()[-200:].strip()}")
        self.start(name, **self._commands[name])

    def _stop(self, name):
        process = self._running[name]
        process.terminate()
        foreign = name in self._foreign
        try:
            return process.wait(3 if foreign else 30) in CLEAN_STOPS or foreign
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            return foreign
