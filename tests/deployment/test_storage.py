import pytest
import s3fs

import metaphor
from metaphor import MetaphorError, UnavailableError
from tests.planted import csv_rows
from tests.support.corpora import clause, rows, spelled, write
from tests.support.daemons import KEYS, free_ports
from tests.support.results import assert_same, content
from tests.support.servers import Proxy, serving

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def proxy(s3, s3_server, monkeypatch):
    with serving(Proxy, s3_server.port) as server:
        s3.ls("bucket")  # The tests' own client keeps its direct line.
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield server


def test_the_whole_job_and_its_questions_on_s3(growing, s3, command):
    s3.put(str(growing.old), "bucket/whole/in", recursive=True)
    s3.pipe_file("bucket/whole/meta.csv", b"id,party\nspeech-0-00,Red\n")
    growing.run("s3a://bucket/whole/in/", "s3://bucket/whole/run")
    assert_same(content(metaphor.open("s3a://bucket/whole/run")), growing.before)
    run = growing.run(
        "s3://bucket/whole/in", "s3://bucket/whole/run", metadata="s3://bucket/whole/meta.csv"
    )
    assert rows(run, "documents", "id", "party")[0] == ("speech-0-00", "Red")
    for question in (["targets", "fire"], ["examples", "fire", "hatred"], ["concepts"]):
        name, *words = *question, "--format", "csv"
        remote, local = (
            [{key: row[key] for key in row if key != "party"} for row in csv_rows(output)]
            for _, output, _ in (
                command(name, folder, *words)
                for folder in ("s3://bucket/whole/run", growing.old_run)
            )
        )
        assert remote == local != []


def test_a_listing_of_over_a_thousand_keys_is_read_whole_and_then_not_again(s3, proxy, extract):
    s3.pipe({f"bucket/many/{n:04}.conll": clause(f"noun{n}").encode() for n in range(1100)})
    endpoint = {"out": "s3://bucket/many-run"}
    assert len(spelled(extract("s3://bucket/many", **endpoint))) == 1100

    s3.pipe_file("bucket/many/1099.conll", clause("nounabcd").encode())  # the same size
    opened = set()
    proxy.fault = lambda _, method, path: opened.add(path) if "/many/" in path else None
    s3.rm_file("bucket/many/0000.conll")
    found = spelled(extract("s3://bucket/many", **endpoint))
    assert (len(found), found[-1]) == (1099, "nounabcd subj grow")
    opened.clear()
    extract("s3://bucket/many", **endpoint)
    assert not opened


def test_passing_errors_on_s3_change_nothing(growing, s3, proxy):
    s3.put(str(growing.old), "bucket/flaky/in", recursive=True)
    proxy.fault = lambda number, *_: {0: 503, 20: 500, 40: "hang up"}.get(number % 60)
    run = growing.run("s3://bucket/flaky/in", "s3://bucket/flaky/run")
    assert_same(content(run), growing.before)
    assert proxy.faults > 5


def test_a_failing_listing_never_passes_for_fewer_files(s3, proxy, extract, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    s3.pipe({f"bucket/cut/{n:04}.conllu": b"" for n in range(1001)})
    s3.pipe_file("bucket/cut/0.conllu", clause("debt").encode())
    proxy.fault = lambda _, method, path: 500 * ("continuation-token" in path)
    with pytest.raises(UnavailableError, match="Cannot reach s3://bucket/cut"):
        extract("s3://bucket/cut")


def test_s3_mistakes_are_told_from_outages_and_show_no_keys(s3, command, monkeypatch, tmp_path):
    def outcome(url, **environment):
        s3fs.S3FileSystem.clear_instance_cache()
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            status, _, message = command("extract", url, "--lang", "en", "--out", tmp_path / "run")
        assert "sesame" not in message
        return status, message

    s3.pipe_file("bucket/one/a.conllu", clause("debt").encode())
    down = f"http://127.0.0.1:{free_ports()}"
    with_keys = f"s3://tester:{KEYS['AWS_SECRET_ACCESS_KEY']}@bucket/one"
    for (status, message), expected in [
        (outcome("s3://bucket/none"), (2, "does not exist")),
        (outcome("s3://bucket/one", AWS_SECRET_ACCESS_KEY="wrong-sesame"), (2, "No access")),
        (outcome(with_keys), (2, "keys do not belong in the address")),
        (outcome("s4://bucket/one"), (2, "Cannot open s4://bucket/one")),
        (outcome("s3://bucket/one", AWS_ENDPOINT_URL=down, AWS_MAX_ATTEMPTS="1"), (75, "reach")),
    ]:
        assert (status, expected[1] in message) == (expected[0], True), message


def test_what_is_not_a_run_is_never_written_to_on_s3(s3, extract, tmp_path):
    s3.pipe_file("bucket/thesis/draft.tex", b"years of work")
    for out in "s3://bucket/thesis", "s3://bucket/thesis/draft.tex":
        with pytest.raises(MetaphorError, match="not a run folder"):
            extract(write(tmp_path / "a.conllu", clause("debt")), out=out)
    assert s3.find("bucket/thesis") == ["bucket/thesis/draft.tex"]
