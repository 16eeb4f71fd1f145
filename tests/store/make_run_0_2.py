"""Makes run-0.2.0.zip. Run it with release 0.2.0 (commit 37ffec6) first on the Python path.

The run has a judgement file, a judged sample, a sheet that is still out with its judge, and a
snapshot. It was frozen at that snapshot, and then updated with more text.
"""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

import metaphor
from tests.planted import generate

JUDGEMENT = """[concepts]
poverty = "hardship"

[source_names]
water = "sea"

[reject]
mappings = [{{ source = "flame", target = "jealousy" }}]
pairs = [{{ predicate = "cure", noun = "injustice" }}]
hits = [{{ document = "{document}", sentence = {sentence} }}]
"""


def make():
    options = {"out": "run", "lang": "en", "vectors": "corpus", "settings": {"report.write": False}}
    options["metadata"] = "input/first/metadata.csv"
    generate(10, 150).write(Path("input/first"))
    rows = pd.read_csv("input/first/metadata.csv").drop(columns="title")
    rows.assign(age=[*range(5, 14), "unknown"]).to_csv("input/first/metadata.csv", index=False)
    run = metaphor.run("input", **options)

    hits = run.tag(source="disease", min_score=0.01).query("predicate == 'plague'")
    Path("run/judgement.toml").write_text(JUDGEMENT.format(**hits.iloc[0]))
    for name, source in ("judged.csv", "fire"), ("waiting.csv", "disease"):
        run.expression_sheet(name, source=source, target="hatred,poverty", min_score=0.01)
    sheet = pd.read_csv("judged.csv")
    sheet.assign(accept=1 - sheet.example.str.contains("flame")).to_csv("judged.csv", index=False)
    run.judge("judged.csv")
    run.freeze("paper")

    generate(2, 150, seed=1).write(Path("input/second")).with_name("metadata.csv").unlink()
    metaphor.run("input", **options).mappings().to_csv("mappings.csv", index=False)


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name("run-0.2.0")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, chdir(folder):
        make()
        shutil.make_archive(str(archive), "zip")
