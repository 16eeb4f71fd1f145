"""webhdfs:// against Hadoop itself. For want of libhdfs, hdfs:// gets Arrow's other systems."""

import gzip
import sys
import uuid
from types import SimpleNamespace

import fsspec
import pytest
from fsspec.implementations.arrow import HadoopFileSystem
from pyarrow import fs

import metaphor
from metaphor import MetaphorError, UnavailableError
from metaphor.store import paths
from metaphor.store.webhdfs import WebHdfs
from tests.support.corpora import clause, counters, spelled, write
from tests.support.hdfs import JARS, Hdfs
from tests.support.results import assert_same, content
from tests.support.servers import Proxy, serving

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(scope="module")
def hadoop(tmp_path_factory):
    if not JARS.is_dir():
        pytest.skip("needs Hadoop, which .ci/install-hdfs installs")
    with Hdfs(tmp_path_factory.mktemp("hdfs")) as server:
        server.start()
        yield server


@pytest.fixture
def hdfs(hadoop):
    """A new folder of ada's, with a proxy before each node."""
    folder = f"/user/ada/{uuid.uuid4().hex}"
    hadoop.call("MKDIRS", folder, user="ada")
    with serving(Proxy, hadoop.port) as name, serving(Proxy, hadoop.data_port) as data:
        name.redirect = lambda url: url.replace(f":{hadoop.data_port}/", f":{data.server_port}/")
        url = f"webhdfs://ada@127.0.0.1:{name.server_port}{folder}"
        yield SimpleNamespace(folder=folder, url=url, name_node=name, data_node=data)
    WebHdfs.clear_instance_cache()


def test_the_whole_job_with_passing_errors(growing, hadoop, hdfs):
    for file in growing.old.iterdir():
        hadoop.write(f"{hdfs.folder}/in/{file.name}", file.read_bytes())
    for node in hdfs.name_node, hdfs.data_node:
        node.fault = lambda number, *_: {0: 503, 15: "hang up"}.get(number % 31)
    run = growing.run(f"{hdfs.url}/in", f"{hdfs.url}/run")
    assert_same(content(run), growing.before)
    assert run.targets("fire").equals(metaphor.open(growing.old_run).targets("fire"))
    assert hdfs.name_node.faults > 5 and hdfs.data_node.faults > 5
    stored = hadoop.files(f"{hdfs.folder}/run")
    assert f"{hdfs.folder}/run/report.html" in stored
    assert not any(b"ada@" in data for data in stored.values())


def test_odd_names_and_compressed_files(hadoop, hdfs, extract):
    hadoop.write(f"{hdfs.folder}/in/a #1?.conllu", clause("debt").encode())
    hadoop.write(f"{hdfs.folder}/in/ü/b&c=.conllu.gz", gzip.compress(clause("hope").encode()))
    run = extract(f"{hdfs.url}/in")
    assert (counters(run)["files"], spelled(run)) == (2, ["debt subj grow", "hope subj grow"])


def test_an_error_never_passes_for_content(hadoop, hdfs, extract):
    for name in "a", "sub/b":
        hadoop.write(f"{hdfs.folder}/in/{name}.conllu", clause("debt").encode())
    hdfs.data_node.fault = lambda *_: 403
    with pytest.raises(MetaphorError, match=r"No access to .*\.conllu: 403"):
        extract(f"{hdfs.url}/in")
    hadoop.call("SETPERMISSION", f"{hdfs.folder}/in/sub", permission=700)
    with pytest.raises(MetaphorError, match=r"No access to .*/in: Permission denied"):
        extract(f"{hdfs.url}/in")


def test_a_refused_write_is_a_mistake_and_not_worth_a_retry(hadoop, hdfs, command, tmp_path):
    hadoop.call("CREATE", f"{hdfs.folder}/file", data=b"text", user="ada")
    corpus = write(tmp_path / "a.conllu", clause("debt"))
    for out, cause in [
        (f"{hdfs.url.replace('ada@', 'eve@')}/run", "Permission denied: user=eve, access=WRITE"),
        (f"{hdfs.url}/file/run", "not a directory"),
        (f"{hdfs.url}/12:00", "Invalid path name"),
    ]:
        status, _, message = command("extract", corpus, "--lang", "en", "--out", out)
        assert (status, cause in message, message.count("\n")) == (2, True, 1), message


def test_a_full_quota_and_safe_mode_are_worth_a_retry(hadoop, hdfs):
    hadoop.administer("-setQuota", 1, hdfs.folder)
    with pytest.raises(UnavailableError, match=r"Cannot write .*quota .* is exceeded"):
        paths.write_bytes(f"{hdfs.url}/file", b"text")
    hadoop.administer("-safemode", "enter")
    try:
        with pytest.raises(UnavailableError, match="in safe mode"):
            paths.write_bytes(f"{hdfs.url}/file", b"text")
    finally:
        hadoop.administer("-safemode", "leave")


def test_a_token_takes_the_place_of_the_user_and_is_never_shown(hadoop, hdfs, monkeypatch):
    hadoop.write(f"{hdfs.folder}/file", b"text")
    monkeypatch.setitem(fsspec.config.conf, "webhdfs", {"token": "sesame"})
    asked = []
    hdfs.name_node.fault = lambda _, method, path: asked.append(path)
    assert paths.read_bytes(f"{hdfs.url}/file") == b"text"
    assert "delegation=sesame" in asked[0] and "user.name" not in asked[0]
    hdfs.data_node.fault = hdfs.name_node.fault = lambda *_: 401
    with pytest.raises(MetaphorError, match="No access") as refusal:
        paths.read_bytes(f"{hdfs.url}/file")
    assert "sesame" not in str(refusal.value)


def test_kerberos_without_its_library_gets_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "webhdfs", {"kerberos": True})
    monkeypatch.setitem(sys.modules, "requests_kerberos", None)
    with pytest.raises(MetaphorError, match=r"pip install .*\[kerberos\]"):
        paths.read_bytes("webhdfs://ada@127.0.0.1:1/file")


@pytest.fixture
def libhdfs(monkeypatch):
    """Sets what Arrow makes of a name node's address."""
    monkeypatch.setattr(HadoopFileSystem, "cachable", False)
    return lambda connect: monkeypatch.setattr(fs, "HadoopFileSystem", lambda **_: connect())


def test_hdfs_addresses_go_through_arrows_file_system(growing, libhdfs, tmp_path):
    libhdfs(fs.LocalFileSystem)
    out = tmp_path / "run"
    for folder in "updates", "manifests", "tables/.receipts", "parts/.receipts":
        (out / folder).mkdir(parents=True)  # HDFS makes a new file's folders itself.
    write(out / "METAPHOR-RUN", "")
    run = growing.run(f"hdfs://node:8020{growing.old}", f"hdfs://node:8020{out}")
    assert_same(content(run), growing.before)


def test_a_silent_name_node_is_not_a_missing_file(libhdfs, command, tmp_path):
    def refuse():
        raise OSError("HDFS connection failed")

    class Silent(fs.FSSpecHandler):
        def get_file_info(self, names):
            return [fs.FileInfo(name, fs.FileType.NotFound) for name in names]

    for connect, expected in [
        (fs.LocalFileSystem, (2, "does not exist")),
        (lambda: fs.PyFileSystem(Silent(fsspec.filesystem("memory"))), (75, "does not answer")),
        (refuse, (75, "Cannot reach")),
    ]:
        libhdfs(connect)
        line = "extract", f"hdfs://node:8020{tmp_path}/in", "--lang", "en", "--out", tmp_path / "r"
        status, _, message = command(*line)
        assert (status, expected[1] in message) == (expected[0], True), message
