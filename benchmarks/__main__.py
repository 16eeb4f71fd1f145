import argparse
import tempfile
from pathlib import Path

from benchmarks import answering, raw_text, scale, speed
from benchmarks.workbench import Workbench

SPEED = {
    "extract": speed.extract,
    "jensen-shannon": speed.jensen_shannon,
    "factorize": speed.factorize,
    "factorize-dense": speed.factorize_dense,
    "run": speed.run,
    "run-against-extract": speed.run_against_extract,
    "parse": raw_text.parse,
    "agreement": raw_text.agreement,
    "small-run": raw_text.small_run,
    "answers": answering.of_the_corpus,
    "size": scale.folder_size,
}
SCALE = {
    "copies": scale.copies,
    "huge-file": scale.huge_file,
    "xz": scale.one_xz,
    "small-files": scale.small_files,
    "nouns": scale.many_nouns,
}


def main() -> None:
    every = SPEED | SCALE
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "corpus", type=Path, help="a folder of English CoNLL-U with ClearNLP labels"
    )
    parser.add_argument(
        "names", nargs="*", help=f"speed (the default), scale, or: {', '.join(every)}"
    )
    parser.add_argument("--copies", type=int, default=10, help="of the corpus, for the scale runs")
    parser.add_argument(
        "--scratch", type=Path, help="where to work; scale needs 25 times the corpus"
    )
    parser.add_argument(
        "--shared", type=Path, default=Path("../shared"), help="with corpora/ and samples/"
    )
    parser.add_argument("--languages", default="en,de,es,ru", help="to parse")
    parser.add_argument("--words", type=int, default=2_000_000, help="to parse in each language")
    parser.add_argument("--before", type=Path, help="a checkout to compare the small run with")
    options = parser.parse_args()
    groups = {"speed": list(SPEED), "scale": list(SCALE)}
    names = [name for given in options.names or ["speed"] for name in groups.get(given, [given])]
    if unknown := set(names) - set(every):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        bench = Workbench(options.corpus.resolve(), Path(scratch), options)
        for name in names:
            for line in every[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
