"""What only the driver can work out, because a piece does not know what came before it.

Here segments get their documents, broken sentences get their line numbers, duplicates are
found, and the corpus as a whole is checked for signs that it was misread.
"""

import json
import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.arrays import Ints
from metaphor.corpus.foreign import Policy, foreign_documents, name_of
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.metadata import own_metadata
from metaphor.corpus.naming import INPUT_FOLDER
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.speakers import share_of
from metaphor.counting.duplicates import BINS, SHORTEST, near_copies
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.parquet import read_table
from metaphor.store.receipts import Receipt
from metaphor.store.stage import tally

_TOLERATED_SENTENCES = 100  # Shares mean little in less text than this.
_MOST_UNKNOWN_LABELS = 0.25  # of a file's tokens
_FEWEST_RELATIONS = 0.01  # per token; prose has about 0.15
_FOREIGN = pa.schema(dict.fromkeys(("id", "file", "language"), pa.string()))
_DUPLICATES = pa.schema(
    dict.fromkeys(("id", "file", "copy_of"), pa.string()) | {"similarity": pa.float64()}
)


@dataclass(slots=True)
class _Document:
    id: str
    file: InputFile
    metadata: str | None
    sentences: int = 0
    tokens: int = 0
    row: int = -1  # It stays so for one that is left out.
    sketch: Ints | None = None
    languages: Counter[str] = field(default_factory=Counter)  # of its tokens
    shares: dict[str, "_Document"] | None = None  # by speaker

    def of(self, speaker: str | None) -> "_Document":
        """The document that holds this speaker's sentences."""
        if not speaker:
            return self
        self.shares = self.shares or {}
        if speaker not in self.shares:
            self.shares[speaker] = _Document(self.id, self.file, self.metadata)
        return self.shares[speaker]

    def name_shares(self) -> None:
        """Only now is it known whether one speaker has all the sentences."""
        shares: dict[str | None, _Document] = {None: self}
        shares.update((self.shares or {}).items())
        whole, alone = self.id, sum(bool(share.sentences) for share in shares.values()) == 1
        for speaker, share in shares.items():
            share.id, fields = share_of(whole, speaker, alone)
            share.metadata = json.dumps(own_metadata(share.metadata) | fields)

    @property
    def origin(self) -> str:
        """The raw file that it was parsed from, or else its own."""
        return str(own_metadata(self.metadata).get("file", self.file.name))


def check_labels(where: str, totals: Counter[str], unknown: Counter[str]) -> None:
    if totals["unknown_labels"] > _MOST_UNKNOWN_LABELS * totals["tokens"]:
        examples = ", ".join(label for label, _ in unknown.most_common(6)) or "mixed schemes"
        raise MetaphorError(
            f"{where} has dependency labels of no known scheme ({examples}). Give their roles "
            "under [input.labels] in the settings or, if the wrong column was read, use --layout."
        )


class Ledger:
    def __init__(self, folder: RunFolder, pieces: list[Piece], receipts: list[Receipt]) -> None:
        self._receipts = receipts
        self._documents: list[_Document] = []
        self._segments: list[tuple[str, int, int, _Document, int]] = []
        self._skipped: dict[InputFile, list[tuple[int, str]]] = defaultdict(list)
        self._totals: dict[InputFile, Counter[str]] = defaultdict(Counter)
        self.relations_by_part = Counter[str]()

        segments, broken, lines = defaultdict(list), defaultdict(list), dict[str, int]()
        for receipt in receipts:
            keys = receipt["pieces"]
            lines.update(zip(keys, receipt["lines"], strict=True))
            for piece, line, cause in receipt["broken"]:
                broken[keys[piece]].append((line, cause))
            for part in receipt["parts"]:
                table = read_table(folder / f"parts/{part['name']}.segments.parquet")
                for number, row in enumerate(table.to_pylist()):
                    segments[keys[row["piece"]]].append((part["name"], number, row))

        transcripts = []
        for piece in pieces:
            if piece.start == 0:
                document, marks, lines_before = _Document(piece.file.stem, piece.file, None), 0, 0
            key = piece.key
            for line, cause in broken[key]:
                self._skipped[piece.file].append((lines_before + line, cause))
            lines_before += lines[key]
            for part, number, row in segments[key]:
                if row["starts_document"]:
                    marks += 1
                    name = row["id"] or f"{piece.file.stem}:{marks}"
                    document = _Document(name, piece.file, row["metadata"])
                if row["speaker"] and row["sentences"] and not document.shares:
                    transcripts.append(document)
                if row["sentences"]:
                    self._enter(part, number, row, document.of(row["speaker"]))
        for transcript in transcripts:
            transcript.name_shares()

        files = dict.fromkeys(piece.file for piece in pieces)
        self._barren = [f for f in files if f not in self._totals and f not in self._skipped]
        self._tell_apart()
        self._documents.sort(key=lambda document: (document.id, document.file.name))
        self._duplicates: list[tuple[_Document, _Document, float]] = []
        self._foreign: list[tuple[_Document, str]] = []

    def _tell_apart(self) -> None:
        """Different texts of one id, from two archives or parses, get that input's name too."""
        ids, sharing = Counter(document.id for document in self._documents), defaultdict(list)
        for document in self._documents:
            if ids[document.id] > 1:
                sharing[document.id].append(document)
        for documents in sharing.values():
            folders = [str(own_metadata(d.metadata).get(INPUT_FOLDER, "")) for d in documents]
            inputs = [folder.partition("/")[0] for folder in folders]
            texts = {(d.tokens, np.asarray(d.sketch).tobytes()) for d in documents}
            if len(set(inputs)) > 1 and len(texts) > 1:
                for document, name in zip(documents, inputs, strict=True):
                    document.id = posixpath.join(name, document.id)

    def drop_foreign(self, lang: str, policy: Policy) -> None:
        documents = self._documents
        words, names = [d.languages for d in documents], [d.id for d in documents]
        found = foreign_documents(words, names, lang, policy)
        self._foreign = [(documents[number], code) for number, code in found.items()]
        self._documents = [d for number, d in enumerate(documents) if number not in found]

    def drop_duplicates(self) -> None:
        """Of documents that are nearly the same, keep the one whose id comes first."""
        long = [document for document in self._documents if document.tokens >= SHORTEST]
        sketch = np.array([document.sketch for document in long], np.uint32).reshape(-1, BINS)
        self._duplicates = [
            (long[copy], long[kept], share) for copy, kept, share in near_copies(sketch)
        ]
        copies = {id(copy) for copy, _, _ in self._duplicates}
        self._documents = [document for document in self._documents if id(document) not in copies]

    def left_out(self) -> dict[str, list[int]]:
        """The segments of duplicates and of foreign documents, by part."""
        kept, segments = set(map(id, self._documents)), defaultdict(list)
        for part, number, _, document, _ in self._segments:
            if id(document) not in kept:
                segments[part].append(number)
        return segments

    def _enter(self, part: str, number: int, row: dict[str, Any], document: _Document) -> None:
        if not document.sentences:
            self._documents.append(document)
        self._segments.append((part, number, row["first_sentence"], document, document.sentences))
        document.sentences += row["sentences"]
        document.tokens += row["tokens"]
        document.languages[row["language"]] += row["tokens"]
        sketch = np.frombuffer(row["sketch"], np.uint32)
        document.sketch = sketch if document.sketch is None else np.minimum(document.sketch, sketch)
        self.relations_by_part[part] += row["relations"]
        totals = self._totals[document.file]
        for name in "sentences", "tokens", "relations", "unknown_labels":
            totals[name] += row[name]

    @property
    def silent_files(self) -> list[InputFile]:
        """Those that gave no sentence."""
        return [*self._barren, *(f for f in self._skipped if not self._totals.get(f))]

    def check(self, max_broken: float) -> None:
        """Stop where the counts would look like a result but come from a misread corpus."""
        unknown = sum((Counter(r["unknown_labels"]) for r in self._receipts), Counter[str]())
        files = list({*self._totals, *self._skipped})
        for file in sorted(files, key=lambda file: file.url):
            self._check_broken([file], max_broken, _TOLERATED_SENTENCES)
            if self._totals[file]["sentences"] > _TOLERATED_SENTENCES:
                check_labels(paths.shown(file.url), self._totals[file], unknown)
        total = sum(self._totals.values(), Counter[str]())
        self._check_broken(files, max_broken, _TOLERATED_SENTENCES if total else 0)
        if not total:
            raise MetaphorError(f"{paths.shown(self._barren[0].url)} holds no sentences.")
        whole = paths.shown(files[0].url) if len(files) == 1 else "The corpus"
        check_labels(whole, total, unknown)
        if total["sentences"] > _TOLERATED_SENTENCES and (
            total["relations"] < _FEWEST_RELATIONS * total["tokens"]
        ):
            raise MetaphorError(
                f"{whole} yields only {total['relations']:,} relations in {total['tokens']:,} "
                "tokens. Check that it has part-of-speech tags and dependency labels."
            )

    def _check_broken(self, files: list[InputFile], limit: float, tolerated: int) -> None:
        broken = sum(len(self._skipped[file]) for file in files)
        sentences = broken + sum(self._totals[file]["sentences"] for file in files)
        if sentences > tolerated and broken > limit * sentences:
            file = min((file for file in files if self._skipped[file]), key=lambda file: file.url)
            line, cause = self._skipped[file][0]
            advice = (
                "If it was never parsed for dependencies, give its raw text instead."
                if "no head" in cause
                else "Check it with `metaphor inspect`, or raise extract.max_broken."
            )
            raise MetaphorError(
                f"{broken:,} of {sentences:,} sentences are broken. The first is in "
                f"{paths.shown(file.url)} at line {line}: {cause}. {advice}"
            )

    def tables(self) -> dict[str, pa.Table]:
        documents, segments = self._documents, self._segments
        for number, document in enumerate(documents):
            document.row = number
        duplicates = [
            {
                "id": copy.id,
                "file": copy.file.name,
                "copy_of": kept.id,
                "similarity": round(share, 2),
            }
            for copy, kept, share in self._duplicates
        ]
        foreign = [{"id": d.id, "file": d.origin, "language": code} for d, code in self._foreign]
        skipped = [
            {"file": paths.shown(file.url), "line": line, "cause": cause}
            for file in sorted(self._skipped, key=lambda file: file.url)
            for line, cause in self._skipped[file]
        ]
        skipped += [
            {"file": paths.shown(f.url), "line": 1, "cause": "it holds no sentences"}
            for f in self._barren
        ]
        schema = pa.schema({"file": pa.string(), "line": pa.int64(), "cause": pa.string()})
        return {
            "origins": pa.table(
                {
                    "id": [document.id for document in documents],
                    "file": [document.file.name for document in documents],
                    "sentences": [document.sentences for document in documents],
                    "tokens": [document.tokens for document in documents],
                    "metadata": pa.array(
                        [document.metadata for document in documents], pa.string()
                    ),
                }
            ),
            "segments": pa.table(
                {
                    "part": [segment[0] for segment in segments],
                    "segment": [segment[1] for segment in segments],
                    "first_sentence": [segment[2] for segment in segments],
                    "document": [segment[3].row for segment in segments],
                    "sentences_before": [segment[4] for segment in segments],
                }
            ).sort_by([("part", "ascending"), ("segment", "ascending")]),
            "duplicates": pa.Table.from_pylist(duplicates, _DUPLICATES),
            "foreign": pa.Table.from_pylist(foreign, _FOREIGN),
            "skipped": pa.Table.from_pylist(skipped, schema),
        }

    def counters(self) -> dict[str, Any]:
        parts = (part for receipt in self._receipts for part in receipt["parts"])
        schemes = sum((Counter(part["schemes"]) for part in parts), Counter[str]())
        sentences = sum(document.sentences for document in self._documents)
        ids = Counter(document.id for document in self._documents)
        copies = [f"{copy.id} (of {kept.id})" for copy, kept, _ in self._duplicates]
        repeated = [name for name, count in ids.items() if count > 1]
        return {
            "documents": len(self._documents),
            "sentences": sentences,
            "tokens": sum(document.tokens for document in self._documents),
            "schemes": [name for name, count in schemes.most_common() if 100 * count > sentences],
            "barren_files": tally([file.name for file in self._barren]),
            "broken_sentences": sum(map(len, self._skipped.values())),
            "unknown_labels": sum(totals["unknown_labels"] for totals in self._totals.values()),
            "duplicates": tally(copies),
            "foreign": tally([f"{d.id} ({name_of(code)})" for d, code in self._foreign]),
            "repeated_ids": tally(repeated),
        }
