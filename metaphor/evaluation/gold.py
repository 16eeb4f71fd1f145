"""`evaluate`: finding gold files, and measuring each method on them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.corpus.sheets import read_sheet
from metaphor.errors import MetaphorError
from metaphor.evaluation import recall
from metaphor.evaluation.labelled import labelled_pairs
from metaphor.evaluation.recall import Known
from metaphor.mappings.pairs import COLUMNS
from metaphor.mappings.questions import METHODS, Questions
from metaphor.store import paths

_WANTED = "the columns source and nouns, or relation, predicate, noun and label"
_SCHEMA = pa.schema(
    {"gold": pa.string(), "method": pa.string(), "relation": pa.string(), "items": pa.int64()}
    | dict.fromkeys(("recall", "control", "gain", "precision", "f1", "threshold"), pa.float64())
)


def evaluate(
    questions: Questions, gold: Sequence[paths.PathLike], methods: Sequence[str] | None
) -> pa.Table:
    chosen = [questions.method(method) for method in methods or METHODS]
    rows = []
    for argument in map(paths.absolute, gold):
        found = [
            {"gold": name, **row}
            for name, url in _named_sets(questions, argument)
            for row in _measure(questions, url, chosen)
        ]
        if not found:
            raise MetaphorError(
                f"{paths.shown(argument)} holds no gold data in this run's language."
            )
        rows += found
    return pa.Table.from_pylist(rows, _SCHEMA)


def known_metaphors(
    questions: Questions, gold: Sequence[paths.PathLike]
) -> list[tuple[str, list[Known]]]:
    """Each set that recall can be measured on, with its name. Labelled pairs are passed over."""
    sets = []
    for argument in map(paths.absolute, gold):
        read = [(name, _known(questions, url)) for name, url in _named_sets(questions, argument)]
        if not (found := [(name, known) for name, known in read if known]):
            raise MetaphorError(
                f"{paths.shown(argument)} holds no list of metaphors in this run's language."
            )
        sets += found
    return sets


def _named_sets(questions: Questions, argument: str) -> list[tuple[str, str]]:
    urls = _sets(argument, questions.run.settings["lang"])
    return [(url[argument.rfind("/") + 1 :], url) for url in urls]


def _sets(url: str, lang: str) -> list[str]:
    """In a folder of gold data: LANG.tsv, pairs.tsv and metanet_LANG/."""
    if paths.is_file(url) or "frame_lus.tsv" in paths.names_in(url):
        return [url]
    if not paths.names_in(url):
        raise MetaphorError(f"There is no file or folder of gold data at {paths.shown(url)}.")
    found = []
    for name in paths.files_under(url):
        folder, _, file = name.rpartition("/")
        if file in (f"{lang}.tsv", "pairs.tsv"):
            found.append(f"{url}/{name}")
        elif file == "frame_lus.tsv" and folder.endswith(f"_{lang}"):
            found.append(f"{url}/{folder}")
    return found


def _known(questions: Questions, url: str) -> list[Known] | None:
    """A set's metaphors; None if it holds labelled pairs instead."""
    profiles = questions.profiles
    if not paths.is_file(url):
        return recall.read_metanet(
            url, set(profiles.spelling.filter(profiles.clustered).to_pylist())
        )
    if "nouns" in read_sheet(url, _is_gold_header, _WANTED, "utf-8").keys:
        return recall.read_associations(url)
    return None


def _measure(questions: Questions, url: str, methods: list[str]) -> Iterator[dict[str, Any]]:
    profiles, known = questions.profiles, _known(questions, url)
    if known is None:
        yield from labelled_pairs(questions, url, methods)
        return
    commonest = np.argsort(-profiles.frequency, kind="stable")[
        : recall.CONCEPTS * recall.NOUNS_PER_CONCEPT
    ]
    answers: dict[str, Callable[[str], set[str]]] = {
        m: partial(answer, questions, m) for m in methods
    }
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


def answer(questions: Questions, method: str, source: str) -> set[str]:
    """The first nouns of a source's first target concepts."""
    source = questions.spelled(source)[0]
    if method != "transfer" and not questions.is_clustered(source):
        return set()
    rows = questions.target_rows([source], method, recall.CONCEPTS)
    return {
        questions.profiles.nouns[n] for row in rows for n in row.nouns[: recall.NOUNS_PER_CONCEPT]
    }
