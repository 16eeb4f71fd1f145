"""How often the study's tests find a difference between languages, with none there and with one.

python -m benchmarks.study_errors [STUDIES]
"""

import sys

from metaphor import study
from metaphor.study.simulation import PAPER

ALIKE = {"en": (0.5, 0.5), "es": (0.5, 0.5)}


def main(studies: str = "1000") -> None:
    cases = [("none", "clustered", n) for n in (5, 20, 60)] + [("paper's", "clustered", 60)]
    for name, model, participants in [*cases, ("none", "paper", 20)]:
        count = int(studies) // (1 if model == "clustered" else 5)
        effects = ALIKE if name == "none" else PAPER
        shares = study.power(count, participants, effects, model=model).set_index("term")["power"]
        found = ", ".join(f"{t} {share:.1%}" for t, share in shares.items() if "language" in t)
        print(f"difference: {name}; {model}, {count} studies of 2 x {participants}: {found}")


if __name__ == "__main__":
    main(*sys.argv[1:])
