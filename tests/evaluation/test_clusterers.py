import numpy as np
import pytest
import typer
from scipy.spatial.distance import jensenshannon, pdist, squareform
from typer.testing import CliRunner

from metaphor import MetaphorError
from metaphor.cli.clusterers import clusterers
from metaphor.clustering.methods import CLUSTERERS
from metaphor.evaluation import clusterers as comparison
from tests.planted import DOMAINS, METAPHORS, csv_rows


@pytest.fixture
def gold(tmp_path):
    rows = [f"{source}\t{' '.join(DOMAINS[target].nouns)}" for source, target in METAPHORS.items()]
    (tmp_path / "en.tsv").write_text("\n".join(["source\tnouns", *rows, "bread\ttheory"]))
    return tmp_path / "en.tsv"


def compare(planted, gold=(), methods=None):
    return planted.run.clusterers(gold, methods).set_index("clusterer")


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def plain_silhouette(distances, labels):
    scores = []
    for item, own in enumerate(labels):
        mates = [d for other, d in enumerate(distances[item]) if labels[other] == own]
        if len(mates) == 1:
            scores.append(0)
            continue
        inside = sum(mates) / (len(mates) - 1)
        outside = min(distances[item, labels == label].mean() for label in set(labels) - {own})
        scores.append((outside - inside) / max(inside, outside))
    return np.mean(scores)


def test_the_runs_own_clusterer_gets_the_figures_of_its_stored_concepts(modelless):
    run = modelless.run
    concepts = run.concepts().set_index("noun").concept
    profiles = run.table("profiles")
    weights = profiles.pivot(index="noun", columns="feature", values="pooled_association")
    weights.index = run.table("vocabulary").noun[weights.index]
    distances = squareform(pdist(weights.fillna(0).loc[concepts.index], jensenshannon))
    row = compare(modelless, methods=["HGFC"]).loc["hgfc"]
    assert row.silhouette == pytest.approx(plain_silhouette(distances, concepts.to_numpy()))
    assert row.concepts == concepts.nunique()
    assert row.largest == concepts.value_counts().max() / len(concepts)
    assert "gold" not in row


def test_every_clusterer_is_measured_as_evaluate_would_and_the_run_is_untouched(modelless, gold):
    before = files(modelless.folder)
    rows = compare(modelless, [gold])
    assert files(modelless.folder) == before
    assert tuple(rows.index) == CLUSTERERS
    assert (rows.transfer_recall >= 0.75).all()
    assert not rows.unclustered.drop(["dbscan", "hdbscan"]).any()
    expected = modelless.run.evaluate(gold).set_index("method")
    for name in "recall", "control", "gain":
        assert rows[f"transfer_{name}"]["hgfc"] == pytest.approx(expected[name]["transfer"])
        for method in "hgfc", "ward":
            assert rows[f"closeness_{name}"][method] == pytest.approx(expected[name][method])


def test_the_command_prints_tables_and_csv(modelless, gold):
    app = typer.Typer()
    app.command()(clusterers)
    arguments = [str(modelless.folder), str(gold), "--method", "ward", "--method", "dbscan"]
    shown = CliRunner().invoke(app, arguments).stdout
    assert shown.count("dbscan") == 2
    assert "silhouette" in shown
    assert "en.tsv" in shown
    rows = csv_rows(CliRunner().invoke(app, [*arguments, "--format", "csv"]).stdout)
    assert [row["clusterer"] for row in rows] == ["ward", "dbscan"]


def test_what_cannot_be_compared_is_refused(modelless, tmp_path, monkeypatch):
    with pytest.raises(MetaphorError, match="no clusterer 'kmeans'"):
        compare(modelless, methods=["kmeans"])
    (tmp_path / "pairs.tsv").write_text("relation\tpredicate\tnoun\tlabel\nsubj\tburn\thatred\t1\n")
    with pytest.raises(MetaphorError, match="no list of metaphors"):
        compare(modelless, [tmp_path / "pairs.tsv"])
    monkeypatch.setattr(comparison, "memory", lambda: 1000)
    with pytest.raises(MetaphorError, match="GB of memory"):
        compare(modelless)
