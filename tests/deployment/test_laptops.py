"""What differs on Windows and macOS, as far as Linux can show it; and installing a parser."""

import hashlib
import json
import ntpath
import os
import sysconfig
import tarfile
from types import SimpleNamespace

import pytest

from metaphor.corpus.inputs import find_inputs
from metaphor.runtime import machine
from metaphor.store import paths
from metaphor.store.folder import RunFolder
from tests.support.corpora import clause, write


@pytest.fixture
def windows(monkeypatch, tmp_path):
    """The path layer sees Windows's paths. Its drives are folders of the current one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("USERPROFILE", r"C:\Users\Ada")
    spelling = {name: getattr(ntpath, name) for name in ("sep", "abspath", "expanduser")}
    path = SimpleNamespace(**vars(os.path) | spelling)
    monkeypatch.setattr(paths, "os", SimpleNamespace(**vars(os) | {"name": "nt", "path": path}))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (r"C:\Users\Ada\my texts", "C:/Users/Ada/my texts"),
        (r"C:\Users\Ada\..\Ben/texts" + "\\", "C:/Users/Ben/texts"),
        (r"~\texts", "C:/Users/Ada/texts"),
        (r"\\server\share\texts", "//server/share/texts"),
        ("file:///C:/texts", "C:/texts"),
        ("C://texts", "C:/texts"),
        ("S3A://bucket/texts/", "s3://bucket/texts"),
    ],
)
def test_windows_paths_get_one_spelling(windows, typed, expected):
    assert paths.absolute(typed) == paths.absolute(expected) == expected


def test_a_files_id_has_no_drive_and_no_backslash(windows, tmp_path):
    for name in "one.conllu", "texts/old/two.conllu", "texts/run/tables/x.conllu":
        write(tmp_path / "C:/Users/Ada" / name, clause("debt"))
    arguments = [r"C:\Users\Ada\one.conllu", r"C:\Users\Ada\texts"]
    files = find_inputs(arguments, "utf-8", [RunFolder(r"C:\Users\Ada\texts\run").url]).files
    assert [(file.stem, file.folder) for file in files] == [
        ("one", "Ada"),
        ("old/two", "texts/old"),
    ]


def test_a_file_is_synced_through_a_handle_that_may_write(windows, monkeypatch, tmp_path):
    monkeypatch.setattr(paths.os, "fsync", lambda handle: os.write(handle, b"synced"))
    paths.make_durable(str(write(tmp_path / "file", "")))
    assert (tmp_path / "file").read_text() == "synced"


def test_memory_is_known_without_sysconf(monkeypatch):
    expected = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    monkeypatch.delattr(os, "sysconf")
    assert 0 < machine.memory() <= expected


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A conda channel with Dutch models for three versions of spaCy, and an empty environment."""
    (libraries := tmp_path / "libraries").mkdir()
    monkeypatch.syspath_prepend(libraries)
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(libraries))
    monkeypatch.setenv("RATTLER_CACHE_DIR", str(tmp_path / "cache"))
    folder, name, records = tmp_path / "channel/noarch", "spacy-model-nl_core_news_md", {}
    folder.mkdir(parents=True)
    for version in "3.1.0", "3.4.0", "3.99.0":
        files = tmp_path / version
        write(files / "nl_core_news_md/__init__.py", f"__version__ = '{version}'")
        write(files / f"nl_core_news_md-{version}.dist-info/METADATA", f"Version: {version}\n")
        with tarfile.open(archive := folder / f"{name}-{version}-0.tar.bz2", "w:bz2") as package:
            package.add(files, "site-packages")
        records[archive.name] = {
            "name": name,
            "version": version,
            "build": "0",
            "build_number": 0,
            "depends": [f"spacy {version}"],
            "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
        }
    write(folder / "repodata.json", json.dumps({"info": {"subdir": "noarch"}, "packages": records}))
    return folder.parent


def test_a_missing_parser_is_one_command_away(channel, command, monkeypatch, tmp_path):
    monkeypatch.setenv("PIXI_PROJECT_ROOT", str(tmp_path))
    text = write(tmp_path / "a.txt", "De boer bouwde een huis.")
    status, _, message = command("parse", text, "--lang", "nl", "--out", tmp_path / "out")
    assert (status, message.splitlines()[-1]) == (2, "  pixi run metaphor install nl")
    for _ in range(2):
        status, _, message = command("install", "nl", "--channel", channel.as_uri())
        assert (status, message.splitlines()[-1]) == (0, "nl_core_news_md 3.4.0 is installed.")
    installed = sorted(entry.name for entry in (tmp_path / "libraries").iterdir())
    assert installed == ["nl_core_news_md", "nl_core_news_md-3.4.0.dist-info"]


def test_a_damaged_or_absent_parser_installs_nothing(channel, command, tmp_path):
    damaged, other = (next(channel.glob(f"noarch/*-{v}-0.tar.bz2")) for v in ("3.4.0", "3.1.0"))
    damaged.write_bytes(other.read_bytes())
    for lang, expected in ("nl", 75), ("pt", 2), ("xx", 2):
        assert command("install", lang, "--channel", channel.as_uri())[0] == expected
    assert not list((tmp_path / "libraries").iterdir())
