"""Writing small corpora, and reading a run's tables in forms that compare easily."""

import bz2
import gzip
import lzma
from collections import Counter
from pathlib import Path

import pyarrow as pa

PAIR = ["noun", "relation", "predicate", "preposition"]
COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def sentence(tokens: str) -> str:
    """CoNLL-U from tokens written as `form[=lemma]/UPOS[:xpos[:feats]]/head/label[/misc]`."""
    lines = []
    for number, token in enumerate(tokens.split(), 1):
        word, tags, head, label, misc = [*token.split("/"), "_"][:5]
        form, _, lemma = word.partition("=")
        tag_columns = [*tags.split(":"), "_", "_"][:3]
        lines.append([str(number), form, lemma or form, *tag_columns, head, label, "_", misc])
    return "".join("\t".join(line) + "\n" for line in lines) + "\n"


def clause(subject: str, verb: str = "grow") -> str:
    return sentence(f"{subject}/NOUN/2/nsubj {verb}/VERB/0/root")


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(run, table: str, *columns: str) -> list[tuple]:
    frame = run.table(table)
    frame = frame[list(columns or frame.columns)].astype(object)
    return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))


def counts(run, table: str = "counts", by: list[str] = PAIR) -> Counter:
    total = Counter()
    for *key, count in rows(run, table, *by, "count"):
        total[tuple(key)] += count
    return total


def spelled(run) -> list[str]:
    """Each occurrence as `noun relation predicate [preposition]`, sorted."""
    return sorted(" ".join(filter(None, pair)) for pair in counts(run).elements())


def counters(run, stage: str = "extract") -> dict:
    return run.manifest["stages"][stage]["counters"]
