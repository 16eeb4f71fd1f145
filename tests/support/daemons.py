"""Real Spark, Dask and S3 daemons on loopback, started as the image starts them."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
# Explicit keys, region and endpoint: no client has a reason to ask any other address.
KEYS = {
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": "open/sesame/1234",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


def free_ports(count=1):
    """The first of some free ports in a row, below those that the system hands out itself."""
    while True:
        first = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), ExitStack() as stack:
            for port in range(first, first + count):
                stack.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


def wait_for(condition, seconds=120, step=0.05):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := condition():
                return found
        time.sleep(step)
    raise TimeoutError(f"waited {seconds} s for {condition}")


def listening(port):
    socket.create_connection(("127.0.0.1", port), 1).close()
    return True


class Process:
    """In a group of its own, so that a kill reaches its children too."""

    def __init__(self, line, log, **environment):
        self.log = Path(log)
        self.log.parent.mkdir(parents=True, exist_ok=True)
        # A process that was given no keys must not go looking for them on the network.
        given = {"AWS_EC2_METADATA_DISABLED": "true"}
        given |= {name: str(value) for name, value in environment.items()}
        path = os.pathsep.join([str(BIN), os.environ["PATH"]])
        with self.log.open("w") as file:
            self.process = subprocess.Popen(
                list(map(str, line)),
                stdout=file,
                stderr=subprocess.STDOUT,
                env={**os.environ, "PATH": path, **given},
                cwd=self.log.parent,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def ends_with(self, status):
        assert self.process.wait(300) == status, self.output[-4000:]
        return self.output


def service(folder, *arguments, **environment):
    line = [ROOT / "docker/start", *arguments]
    return Process(line, folder / "log", DATA=folder / "data", **environment)


def command(log, *arguments, **environment):
    return Process([sys.executable, "-m", "metaphor", *arguments], log, **environment)


class S3:
    def __init__(self, folder):
        self.folder, self.port = folder, free_ports(8)
        self.environment = KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}"}

    def start(self):
        self.server = service(self.folder, "s3", PORT=self.port, **KEYS)
        wait_for(lambda: listening(self.port))
        line = [sys.executable, ROOT / "docker/make_bucket.py", "bucket"]
        environment = os.environ | self.environment
        wait_for(lambda: not subprocess.run(line, env=environment, capture_output=True).returncode)


class SparkCluster(ExitStack):
    """A master and two workers, whose Python has the dependencies but not the package."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self._port = folder, free_ports(2)
        self.master = f"spark://127.0.0.1:{self._port}"

    def start(self):
        master = service(
            self.folder / "m", "spark-master", PORT=self._port, WEB_PORT=self._port + 1
        )
        self.enter_context(master)
        wait_for(lambda: listening(self._port))
        self.workers = [
            self.enter_context(service(self.folder / f"w{n}", "spark-worker", self.master))
            for n in range(2)
        ]
        wait_for(lambda: self.state()["aliveworkers"] == 2)

    def state(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self._port + 1}/json/") as answer:
            return json.load(answer)

    def submit(self, log, job, *arguments, options=(), **environment):
        return spark_submit(log, self.master, job, *arguments, options=options, **environment)


def spark_submit(log, master, job, *arguments, options=(), **environment):
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    line = [BIN / "spark-submit", "--master", master]
    line += [f"--conf={name}={value}" for name, value in settings.items()]
    line += [*options, ROOT / f"jobs/{job}.py", *arguments]
    return Process(line, log, SPARK_LOCAL_IP="127.0.0.1", **environment)


class DaskCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self._port = folder, free_ports()
        self.address = f"tcp://127.0.0.1:{self._port}"

    def start(self):
        self.enter_context(service(self.folder / "s", "dask-scheduler", PORT=self._port))
        wait_for(lambda: listening(self._port))
        self.workers = [
            self.enter_context(service(self.folder / f"w{n}", "dask-worker", self.address))
            for n in range(2)
        ]
        with self.client() as client:
            client.wait_for_workers(2, 120)

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)
