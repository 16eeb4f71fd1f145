"""The scores at which a word is stored, and at which it counts."""

import json

from metaphor.tagging.weights import WEIGHTS

STORED = 0.3  # Words that score this much are kept, so that a question can lower the cut.


def default_cut(lang: str) -> float:
    """The score from which a word is an expression: the same precision in every language.

    Training chose it, on the dev sentences. A language without any gets the strictest.
    """
    cuts = json.loads((WEIGHTS / "cuts.json").read_bytes())
    return float(cuts.get(lang, max(cuts.values())))
