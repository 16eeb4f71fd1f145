"""Time and memory on many copies of the corpus, in each shape that it may come in."""

import gzip
import lzma
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import answering
from benchmarks.workbench import Usage, Workbench, command, timed
from metaphor.store.reader import StoredRun

_SMALL_FILES = 100_000


def _copied(bench: Workbench) -> Iterator[bytes]:
    """Each copy has its own document ids, and new lemmas for its nouns in -ism."""
    for copy in range(bench.copies):
        for file in bench.files:
            text = file.read_bytes().replace(b"# newdoc id = ", b"# newdoc id = %d-" % copy)
            yield text.replace(b"ism\tNOUN", b"ism%d\tNOUN" % copy) if copy else text


@contextmanager
def _input(bench: Workbench) -> Iterator[Path]:
    folder = bench.scratch / "input"
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)
    shutil.rmtree(bench.scratch / "large")


def _metadata(bench: Workbench) -> list[object]:
    """The options that give every copy the corpus's metadata.tsv, whose first column is the id."""
    if not (table := bench.corpus / "metadata.tsv").exists():
        return []
    header, *rows = table.read_text("utf-8").splitlines()
    copied = (f"{copy}-{row}" for copy in range(bench.copies) for row in rows)
    (bench.scratch / table.name).write_text("\n".join([header, *copied]), "utf-8")
    return ["--metadata", bench.scratch / table.name]


def _job(bench: Workbench, name: str, folder: Path, *options: object) -> tuple[Usage, str]:
    usage = command(
        name,
        folder,
        "--lang",
        "en",
        "--out",
        bench.scratch / "large",
        "--set",
        "extract.duplicates=keep",
        *options,
    )
    run = StoredRun.open(bench.scratch / "large")
    read, seconds = run.counters("extract"), run.manifest["stages"]["extract"]["seconds"]
    relations = sum(read["relations"].values())
    found = f"{read['tokens']:,} tokens, {read['documents']:,} documents, {relations:,} relations"
    return (
        usage,
        f"{usage}; extract {seconds:.0f} s; {found}.",
    )


def copies(bench: Workbench) -> Iterator[str]:
    seconds = bench.run.manifest["stages"]["extract"]["seconds"]
    yield f"run, one copy: {bench.whole_run}; extract {seconds:.0f} s."
    with _input(bench) as folder:
        for number, text in enumerate(_copied(bench)):
            (folder / f"{number:04}.conllu").write_bytes(text)
        yield f"run, {bench.copies} copies: {_job(bench, 'run', folder, *_metadata(bench))[1]}"
        yield from answering.timings(bench.scratch / "large", bench.scratch)


def huge_file(bench: Workbench) -> Iterator[str]:
    with _input(bench) as folder:
        with (folder / "all.conllu").open("wb") as file:
            file.writelines(_copied(bench))
        yield f"extract, one file: {_job(bench, 'extract', folder)[1]}"


def _decompress(path: Path) -> None:
    with lzma.open(path) as file:
        while file.read(1 << 24):
            pass


def one_xz(bench: Workbench) -> Iterator[str]:
    with _input(bench) as folder:
        path = folder / "all.conllu.xz"
        with (
            path.open("wb") as file,
            subprocess.Popen(["xz", "-0", "-T0"], stdin=subprocess.PIPE, stdout=file) as xz,
        ):
            assert xz.stdin
            xz.stdin.writelines(_copied(bench))
        alone = timed(_decompress, path)[0]
        yield f"extract, .xz: {_job(bench, 'extract', folder)[1]} xz alone: {alone:.0f} s."


def small_files(bench: Workbench) -> Iterator[str]:
    documents = bench.copies * bench.run.counters("extract")["documents"]
    with _input(bench) as folder:
        texts = (d for text in _copied(bench) for d in re.split(rb"\n(?=# newdoc )", text))
        for number, text in enumerate(texts):
            with (folder / f"{number * _SMALL_FILES // documents:06}.conllu").open("ab") as file:
                file.write(text + b"\n")
        count = len(list(folder.iterdir()))
        yield f"extract, {count:,} files: {_job(bench, 'extract', folder)[1]}"


def many_nouns(bench: Workbench) -> Iterator[str]:
    out, large = bench.scratch / "nouns", ["--nouns", 20_000, "--set", "concepts.clusters=4000"]
    usage = command("run", bench.corpus, "--lang", "en", "--out", out, *large)
    run = StoredRun.open(out)
    stages = {name: stage["seconds"] for name, stage in run.manifest["stages"].items()}
    yield f"run, {run.counters('similarity')['nouns']:,} nouns in 4,000 clusters: {usage}. {stages}"


def folder_size(bench: Workbench) -> Iterator[str]:
    files = [path for path in Path(bench.run.folder.url).rglob("*") if path.is_file()]
    vectors = sum(p.stat().st_size for p in files if p.name.startswith(("vectors", "embeddings")))
    rest = sum(path.stat().st_size for path in files) - vectors
    zipped = sum(len(gzip.compress(file.read_bytes(), 6)) for file in bench.files)
    yield f"run folder: {rest >> 20} MB + {vectors >> 20} MB of vectors; gzip: {zipped >> 20} MB."
