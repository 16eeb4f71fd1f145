"""What each part of the transfer score contributes: the gain in recall with that part off.

python -m benchmarks.ablation GOLD_FOLDER RUN...
"""

import sys
from dataclasses import replace
from functools import partial

from metaphor.evaluation import recall
from metaphor.evaluation.gold import answer
from metaphor.mappings.questions import Questions
from metaphor.mappings.transfer import Transfer, Weights
from metaphor.store.reader import StoredRun

OFF = {
    "nothing": {},
    "the model's likeness": {"model_share": 0.0},
    "the corpus's likeness": {"model_share": 1.0},
    "attestation": {"unattested": 1.0},
    "kin": {"kin": 0.0},
    "crowding": {"crowding": 0.0},
    "physical predicates": {"physical": 0.0},
    "slot weights": {"iobj": 1.0, "slots": 0.0},
    "distance": {"nearest": 9.0},
    "abstractness": {"abstract": 0.0},
    "breadth": {"breadth": 0.0},
    "emptiness": {"emptiness": 0.0, "measuring": 0.0},
    "agreement": {"agreement": 0.0},
    "figurativeness": {"figurative": 0.0},
}


def main(gold: str, *folders: str) -> None:
    runs = [Questions(StoredRun.open(folder), print) for folder in folders]
    lexicons = [questions.transfer.lexicon for questions in runs]
    for name, changes in OFF.items():
        gains = []
        for questions, lexicon in zip(runs, lexicons, strict=True):
            questions.transfer = Transfer(
                questions.profiles, lexicon, replace(Weights(), **changes)
            )
            known = recall.read_associations(
                f"{gold}/associations/{questions.run.settings['lang']}.tsv"
            )
            found, control = recall.recall_and_control(
                known, partial(answer, questions, "transfer")
            )
            gains.append(found - control)
        print(
            f"{name:24}", *(f"{gain:.2f}" for gain in gains), f"mean {sum(gains) / len(gains):.3f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
