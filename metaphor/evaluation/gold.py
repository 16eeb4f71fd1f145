"""`evaluate`: finding gold files, and measuring each method on them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.mappings import METHOD
from metaphor.analysis.methods import METHODS, Methods
from metaphor.analysis.pairs import COLUMNS
from metaphor.corpus.sheets import read_sheet
from metaphor.corpus.streams import uncompressed_name
from metaphor.errors import MetaphorError
from metaphor.evaluation import recall
from metaphor.evaluation.labelled import labelled_pairs
from metaphor.evaluation.recall import Known
from metaphor.store import paths

_WANTED = "the columns source and nouns, or relation, predicate, noun and label"
_SCHEMA = pa.schema(
    {"gold": pa.string(), "method": pa.string(), "relation": pa.string(), "items": pa.int64()}
    | dict.fromkeys(("recall", "control", "gain", "precision", "f1", "threshold"), pa.float64())
    | {"accuracy": pa.float64()}
)


def evaluate(
    run: Methods, gold: Sequence[paths.PathLike], methods: Sequence[str] | None
) -> pa.Table:
    chosen = [run.chosen(method) for method in methods or METHODS]
    rows = []
    for argument in map(paths.absolute, gold):
        found = [
            {"gold": name, **row}
            for name, url in _named_sets(run, argument)
            for row in _measure(run, url, chosen)
        ]
        if not found:
            raise MetaphorError(
                f"{paths.shown(argument)} holds no gold data in this run's language."
            )
        rows += found
    return pa.Table.from_pylist(rows, _SCHEMA)


def known_metaphors(run: Methods, gold: Sequence[paths.PathLike]) -> list[tuple[str, list[Known]]]:
    """Each set that recall can be measured on, with its name. Labelled pairs are passed over."""
    sets = []
    for argument in map(paths.absolute, gold):
        read = [(name, _known(run, url)) for name, url in _named_sets(run, argument)]
        if not (found := [(name, known) for name, known in read if known]):
            raise MetaphorError(
                f"{paths.shown(argument)} holds no list of metaphors in this run's language."
            )
        sets += found
    return sets


def _named_sets(run: Methods, argument: str) -> list[tuple[str, str]]:
    urls = _sets(argument, run.expressions.lang)
    return [(url[argument.rfind("/") + 1 :], url) for url in urls]


def _sets(url: str, lang: str) -> list[str]:
    """In a folder: LANG.tsv, pairs.tsv and metanet_LANG/; and at its top, running text in LANG."""
    if paths.is_file(url) or "frame_lus.tsv" in paths.names_in(url):
        return [url]
    if not paths.names_in(url):
        raise MetaphorError(f"There is no file or folder of gold data at {paths.shown(url)}.")
    found = []
    for name in paths.files_under(url):
        folder, _, file = name.rpartition("/")
        sentences = _is_running_text(file) and re.fullmatch(rf"[^/]*_{lang}_(dev|test)\..*", name)
        if sentences or file in (f"{lang}.tsv", "pairs.tsv"):
            found.append(f"{url}/{name}")
        elif file == "frame_lus.tsv" and folder.endswith(f"_{lang}"):
            found.append(f"{url}/{folder}")
    return found


def _is_running_text(url: str) -> bool:
    return uncompressed_name(url).lower().endswith(".jsonl")


def _known(run: Methods, url: str) -> list[Known] | None:
    """A set's metaphors; None if it holds labelled pairs or sentences instead."""
    if _is_running_text(url):
        return None
    profiles = run.papers.profiles
    if not paths.is_file(url):
        return recall.read_metanet(
            url, set(profiles.spelling.filter(profiles.clustered).to_pylist())
        )
    if "nouns" in read_sheet(url, _is_gold_header, _WANTED, "utf-8").keys:
        return recall.read_associations(url)
    return None


def _measure(run: Methods, url: str, methods: list[str]) -> Iterator[dict[str, Any]]:
    if _is_running_text(url):
        from metaphor.evaluation.running_text import running_text  # It loads the parser.

        settings = run.expressions.run.settings
        yield from running_text(url, settings["lang"], settings["parse"]["model"])
        return
    profiles, known = run.papers.profiles, _known(run, url)
    if known is None:
        yield from labelled_pairs(run, url, methods)
        return
    commonest = np.argsort(-profiles.frequency, kind="stable")[
        : recall.CONCEPTS * recall.NOUNS_PER_CONCEPT
    ]
    answers = {m: answerer(run, m) for m in methods}
    answers["most frequent nouns"] = lambda _: {profiles.nouns[noun] for noun in commonest}
    for method, ask in answers.items():
        found, control = recall.recall_and_control(known, ask)
        yield {
            "method": method,
            "items": len(known),
            "recall": found,
            "control": control,
            "gain": round(found - control, 12),
        }


def _is_gold_header(keys: list[str]) -> bool:
    return {"source", "nouns"} <= set(keys) or {*COLUMNS, "label"} <= set(keys)


def answerer(run: Methods, method: str) -> Callable[[str], set[str]]:
    """From a source word to the first nouns of its first targets."""
    papers, size = run.papers, recall.NOUNS_PER_CONCEPT

    @cache
    def of_domain(domain: str) -> set[str]:
        rows = run.targets(domain, method, recall.CONCEPTS)["nouns"].to_pylist()
        return {noun for nouns in rows for noun in nouns[:size]}

    def by_transfer(word: str) -> set[str]:
        with run.expressions.quiet():
            try:
                domain = run.expressions.sources.named(word)
            except MetaphorError:  # A source that the run does not know recalls nothing.
                return set()
        return of_domain(domain)

    def by_clusters(word: str) -> set[str]:
        noun = papers.noun(word)
        rows = () if noun is None else papers.rankings[method].rows([noun], True)
        first = islice(rows, recall.CONCEPTS)
        return {papers.profiles.nouns[member] for row in first for member in row.nouns[:size]}

    return by_transfer if method == METHOD else by_clusters
