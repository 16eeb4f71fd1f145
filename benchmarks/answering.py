"""How long every question and every view of the explorer takes on a finished English run.

python -m benchmarks.answering RUN
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.workbench import Workbench, command, python
from metaphor.api.results import Tables

_GROUPS = ("country", "party", "author", "decade")


def of_the_corpus(bench: Workbench) -> Iterator[str]:
    return timings(Path(bench.run.folder.url), bench.scratch)


def timings(folder: Path, scratch: Path) -> Iterator[str]:
    """Questions are about the run's first mapping."""
    answers = Tables.open(folder, lambda _: None)
    run, first = answers.expressions.run, answers.mappings(1).to_pylist()[0]
    source, target, fields = first["source"], first["target"], run.read("documents").column_names
    (pairs := scratch / "pairs.tsv").write_text("relation\tpredicate\tnoun\ndobj\tsow\thatred\n")
    (text := scratch / "new.txt").write_text("They fan the flames of war.")
    asked = [["status"], ["mappings"], ["targets", source], ["sources", target]]
    asked += [["examples", source, target], ["concepts", target], ["table", "nouns"]]
    asked += [["score", pairs], ["tag", text], ["tag", "--format", "csv"]]
    asked += [["features", "--format", "csv"], ["report", "--out", scratch / "report.html"]]
    asked += [["compare", "--by", field] for field in _GROUPS if field in fields][:1]
    asked += [["trends"], ["trends", "--source", source, "--target", target]] * ("year" in fields)

    tokens, pandas = run.counters("extract")["tokens"], python("-c", "import pandas")
    yield f"A run of {tokens:,} tokens. Importing pandas: {pandas.seconds:.2f} s."
    for name, *words in asked:
        usage = command(name, folder, *words)
        shown = " ".join(getattr(word, "name", word) for word in (name, *words))
        yield f"  {shown}: {usage.seconds:.2f} s, CPU {usage.cpu:.1f} s, {usage.total_gb:.1f} GB"

    views = [sys.executable, "-m", "benchmarks.explorer", folder, target, source]
    yield subprocess.run(views, check=True, stdout=subprocess.PIPE, text=True).stdout.rstrip()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for line in timings(Path(sys.argv[1]), Path(temporary)):
            print(line, flush=True)
