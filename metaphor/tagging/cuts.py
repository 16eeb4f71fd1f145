"""The scores at which a word is stored, and at which it counts."""

import json

from metaphor.tagging.weights import WEIGHTS

STORED = 0.2  # Words that score this much are kept, so that a question can lower the cut.


def default_cut() -> float:
    """The score from which a word is an expression. Training chose it, on the dev sentences."""
    return float(json.loads((WEIGHTS / "cut.json").read_bytes())["cut"])
