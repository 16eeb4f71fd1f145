"""Make the shipped weights again, and print what they reach. See README.md."""

import argparse
import json
from pathlib import Path

import torch

from training import measuring
from training.examples import LabelledText
from training.fitting import fit
from training.lexicon import SHIPPED, ship_lexicon
from training.texts import LANGUAGES
from training.word_vectors import make_word_vectors

_STEPS = ("vectors", "network", "senses", "cuts", "figures")
_EPOCHS = 11


def train(work: Path, network: bool) -> None:
    texts = {lang: LabelledText(lang, work) for lang in LANGUAGES}
    ship_lexicon({lang: text.domains_by_lemma() for lang, text in texts.items()})
    if network:
        sets = [examples for text in texts.values() for examples in (text.examples(), text.pairs())]
        fit(sets, _EPOCHS).export(SHIPPED.parent)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training")
    parser.add_argument("work", type=Path, help="a folder for parses and other work worth keeping")
    parser.add_argument("--start", choices=_STEPS, default=_STEPS[0], help="keep what comes before")
    options = parser.parse_args()
    work, steps = options.work, _STEPS[_STEPS.index(options.start) :]
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # The order of sums, and so the result, depends on their number.
    if "vectors" in steps:
        make_word_vectors(work)
    if "senses" in steps:
        train(work, "network" in steps)
    if "cuts" in steps:
        cuts = measuring.choose_cuts(measuring.judged_words("dev", work))
        (SHIPPED.parent / "cuts.json").write_text(json.dumps(cuts) + "\n")
    words = measuring.judged_words("test", work)
    for by in "lang", "kind":
        print(measuring.table(words, by))
    print(measuring.public_table(work))


main()
