"""The shipped tagger against labelled sentences that it was not trained on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaphor.evaluation import running_text
from metaphor.tagging.cuts import STORED, default_cut
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.model import Reading
from metaphor.tagging.sentences import WordClass
from training.examples import gold_files, target_place
from training.labels import read_labels
from training.parsed import parsed_texts
from training.texts import LANGUAGES, Span, documents, language_of

_PRECISION = 0.89  # Users are promised .85. The rest is for chance, and for stricter judges.


def judged_words(split: str, work: Path) -> pd.DataFrame:
    """A row for each word that has a label or a score, with both."""
    labelled = list(read_labels(split))
    return pd.concat(
        judged([(s, m) for s, m in labelled if language_of(s.collection) == lang], lang, work)
        for lang in LANGUAGES
    )


def judged(labelled: Sequence[Any], lang: str, work: Path) -> pd.DataFrame:
    parsed = parsed_texts([span.text for span, _ in labelled], lang, work)
    sentences, reading = parsed.sentences, Reading(parsed.sentences)
    tokens = np.arange(len(sentences.lemma))
    said, targets = reading.judge(tokens), np.full(len(tokens), -1)
    score = np.where(sentences.word_class >= WordClass.NOUN, said.score, 0)
    stored = np.flatnonzero(score >= np.float32(STORED))
    targets[stored] = reading.targets(stored)
    kept, labels = score > 0, {}
    for number, (_, metaphors) in enumerate(labelled):
        for word, source, target in metaphors:
            if not (own := parsed.tokens(number, word)):
                continue
            token = max(own, key=score.__getitem__)
            kept[own], kept[token] = False, True
            named = parsed.tokens(number, target) if target else range(0)
            chosen = [-1, targets[token]] if targets[token] >= 0 else [-1]
            labels[token] = {
                "grade": "clear" if source else "worn",
                "labelled_source": source,
                "labelled_target": target and parsed.texts[number][slice(*target)],
                "target_right": target_place(chosen, named, sentences) == len(chosen) - 1,
            }
    return pd.DataFrame(
        {
            "lang": lang,
            "kind": _kind(labelled[parsed.text_of_token[token]][0]),
            "text": parsed.texts[parsed.text_of_token[token]],
            "lemma": sentences.lemmas[sentences.lemma[token]],
            "score": score[token],
            "source": DOMAINS[said.source[token]],
            "target": sentences.lemmas[
                sentences.lemma[targets[token]] if targets[token] >= 0 else 0
            ],
        }
        | labels.get(token, {"grade": "literal"})
        for token in np.flatnonzero(kept).tolist()
    )


def _kind(span: Span) -> str:
    genre = documents(span.collection)[span.document].get("genre")
    return f"{span.collection} {genre}" if genre in ("drama", "news") else span.collection


def figures(words: pd.DataFrame, cut: float) -> dict[str, float]:
    """Precision counts worn metaphors as right, and recall is of the clear ones."""
    tagged = words[words.score >= np.float32(cut)]
    right = tagged[tagged.grade == "clear"]
    named = right[right.labelled_target.notna()]
    return {
        "tagged": len(tagged),
        "precision": (tagged.grade != "literal").mean(),
        "clear": len(right) / max(len(tagged), 1),
        "recall": len(right) / (words.grade == "clear").sum(),
        "source": (right.source == right.labelled_source).mean(),
        "target": right.target_right.mean(),
        "named target": named.target_right.mean(),
    }


def choose_cuts(dev: pd.DataFrame) -> dict[str, float]:
    """For each language, the lowest that holds the precision. Its collections weigh alike."""

    def holds(words: pd.DataFrame, cut: float) -> bool:
        kinds = words.groupby(words.kind.str.split().str[0])
        return np.mean([figures(some, cut)["precision"] for _, some in kinds]) >= _PRECISION

    return {
        lang: next(cut for cut in (np.arange(50, 100) / 100).tolist() if holds(words, cut))
        for lang, words in dev.groupby("lang")
    }


def table(words: pd.DataFrame, by: str) -> str:
    rows = {name: figures(some, default_cut(some.lang.iloc[0])) for name, some in words.groupby(by)}
    return pd.DataFrame.from_dict(rows, orient="index").round(3).to_string()


def public_table(work: Path) -> str:
    """On the dev files that people labelled, as `metaphor evaluate` measures them."""
    rows = []
    for lang in LANGUAGES:
        for file in gold_files("dev", lang):
            sentences = [running_text.LabelledSentence(**row) for row in documents(file).values()]
            parsed = parsed_texts([sentence.text for sentence in sentences], lang, work)
            rows += [{"gold": file} | row for row in running_text.figures(sentences, parsed)]
    return pd.DataFrame(rows).round(3).to_string(index=False)
