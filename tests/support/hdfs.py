"""Hadoop's own NameNode and DataNode on loopback. .ci/install-hdfs fetches their jars."""

import os
from contextlib import ExitStack
from pathlib import Path

import requests

from tests.support.daemons import ROOT, Process, free_ports, wait_for

JARS = ROOT / ".pixi/hdfs"
_JAVA_OPTIONS = [
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "-Djava.net.preferIPv4Stack=true",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
]


class Hdfs(ExitStack):
    """It starts with /user/ada, which only ada may write to."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.port = folder, free_ports(5)
        self.data_port = self.port + 1

    def start(self):
        web, data_web, name, data, control = (f"127.0.0.1:{self.port + n}" for n in range(5))
        settings = {
            "fs.defaultFS": f"hdfs://{name}",
            "hadoop.tmp.dir": self.folder / "data",
            "hadoop.user.group.static.mapping.overrides": "ada=;eve=;admin=supergroup",
            "dfs.replication": 1,
            "dfs.namenode.safemode.extension": 0,
            "dfs.namenode.http-address": web,
            "dfs.datanode.hostname": "127.0.0.1",
            "dfs.datanode.http.address": data_web,
            "dfs.datanode.address": data,
            "dfs.datanode.ipc.address": control,
        }
        listed = "".join(
            f"<property><name>{key}</name><value>{value}</value></property>"
            for key, value in settings.items()
        )
        for application in "hdfs", "datanode", "static":
            (self.folder / "webapps" / application).mkdir(parents=True)
        for file in "core-site.xml", "hdfs-site.xml":
            (self.folder / file).write_text(f"<configuration>{listed}</configuration>")
        self._java("server.namenode.NameNode", "-format", "-force").ends_with(0)
        self.enter_context(self._java("server.namenode.NameNode"))
        wait_for(lambda: self.call("MKDIRS", "/user/ada"))
        self.enter_context(self._java("server.datanode.DataNode"))
        self.call("SETOWNER", "/user/ada", owner="ada")
        wait_for(lambda: self.write("/ready", b"ready"), step=0.2)

    def _java(self, main, *arguments):
        java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
        line = [java, *_JAVA_OPTIONS, "-cp", f"{self.folder}:{JARS}/*"]
        log = self.folder / f"{main}.log"
        return Process([*line, f"org.apache.hadoop.hdfs.{main}", *arguments], log)

    def call(self, operation, path, method="PUT", data=None, user="admin", **options):
        """A client that shares no code with the product's."""
        url = f"http://127.0.0.1:{self.port}/webhdfs/v1{requests.utils.quote(path)}"
        options |= {"op": operation, "user.name": user}
        answer = requests.request(method, url, params=options, data=data, timeout=60)
        answer.raise_for_status()
        return answer

    def write(self, path, data):
        return self.call("CREATE", path, data=data, overwrite="true")

    def files(self, path):
        """The content of every file below a folder."""
        found = {}
        for entry in self.call("LISTSTATUS", path, "GET").json()["FileStatuses"]["FileStatus"]:
            own = f"{path}/{entry['pathSuffix']}"
            is_file = entry["type"] == "FILE"
            found |= {own: self.call("OPEN", own, "GET").content} if is_file else self.files(own)
        return found

    def administer(self, *arguments):
        self._java("tools.DFSAdmin", *arguments).ends_with(0)
