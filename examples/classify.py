"""Do metaphors give away a novel's author, or its period? python examples/classify.py RUN

The run's documents need `author`, `title` and `year`. No fold is tested on what it has seen: the
volumes of one title stay together, and for the period so do all the works of one author. Columns
are chosen and scaled inside each fold. The run's concepts come from all texts, but from no label.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import metaphor

FOLDS, REPEATS, COLUMNS = 3, 10, 500


def accuracy(counts, tokens, labels, groups) -> tuple[float, float]:
    """Balanced accuracy: its mean over different splits, and its deviation."""
    model = make_pipeline(
        SelectKBest(lambda rates, _: rates.sum(axis=0), k=min(COLUMNS, counts.shape[1])),
        FunctionTransformer(np.sqrt),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    rates, scores = counts / tokens[:, None], []
    for seed in range(REPEATS):
        folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        guessed = cross_val_predict(model, rates, labels, groups=groups, cv=folds)
        scores.append(balanced_accuracy_score(labels, guessed))
    return np.mean(scores), np.std(scores)


def main(folder: str) -> None:
    run = metaphor.open(folder)
    documents = run.table("documents").set_index("id").dropna(subset=["author", "title", "year"])
    texts = run.table("sentences").groupby("document")["text"].agg(" ".join)[documents.index]
    words = CountVectorizer(token_pattern=r"\w+").fit_transform(texts)
    mappings = run.features(min_documents=1).loc[documents.index]
    matrices = {
        "mappings": mappings.to_numpy(),
        "source domains": mappings.T.groupby(lambda name: name.split("_is_")[-1])
        .sum()
        .T.to_numpy(),
        "most frequent words": words[:, np.ravel(words.sum(axis=0)) >= 20].toarray(),
    }
    tasks = {
        "author": (documents["author"], documents["title"]),
        "half-century": (documents["year"] // 50 * 50, documents["author"]),
    }
    rows = []
    for task, (labels, groups) in tasks.items():
        kept = (groups.groupby(labels).transform("nunique") >= FOLDS).to_numpy()
        tokens, classes = documents["tokens"].to_numpy()[kept], labels[kept].nunique()
        for name, counts in matrices.items():
            mean, deviation = accuracy(counts[kept], tokens, labels[kept], groups[kept])
            rows.append((task, kept.sum(), classes, 1 / classes, name, mean, deviation))
    names = ["task", "documents", "classes", "chance", "features", "accuracy", "deviation"]
    print(pd.DataFrame(rows, columns=names).round(2).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1])
