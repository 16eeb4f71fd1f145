"""`study simulate`: made-up answers with given effects, for choosing a sample size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.study.design import CONDITIONS, REPETITIONS
from metaphor.study.model import FEWEST, STEP, fit
from metaphor.study.responses import Response, Trial, sample_of

# By language, the shares judged improved when the sphere moves right and shrinks, and when it
# moves left and grows.
Effects = Mapping[str, tuple[float, float]]
PAPER: Effects = {"en": (0.66, 0.34), "es": (0.43, 0.55)}
# The paper reports neither of these.
AGREEMENT = 0.85  # how often people follow both cues where they agree
DEVIATION = 0.5  # of people's leaning towards "improved", in log odds

_FILE = "simulated.jsonl"
_MOST = 10_000  # participants of a language
_DESIGN = np.column_stack([np.ones(len(CONDITIONS)), np.array(CONDITIONS) / STEP])


def simulate(
    out: paths.PathLike,
    participants: int = 60,
    effects: Effects = PAPER,
    agreement: float = AGREEMENT,
    deviation: float = DEVIATION,
    seed: int = 0,
) -> str:
    """Write answers of so many `participants` for each language, and return the file."""
    folder = paths.absolute(out)
    if any(
        n.lower().endswith((".json", ".jsonl")) and n != _FILE for n in paths.files_under(folder)
    ):
        raise MetaphorError(
            f"{paths.shown(folder)} may hold real answers. Give --out a new folder."
        )
    odds = _log_odds(effects, agreement, deviation)
    responses = _responses(odds, participants, deviation, np.random.default_rng(seed))
    text = "".join(response.model_dump_json() + "\n" for response in responses)
    paths.replace_bytes(f"{folder}/{_FILE}", text.encode())
    return paths.shown(f"{folder}/{_FILE}")


def power(
    studies: int = 100,
    participants: int = 60,
    effects: Effects = PAPER,
    agreement: float = AGREEMENT,
    deviation: float = DEVIATION,
    seed: int = 0,
) -> pd.DataFrame:
    """For each term, the share of simulated studies in which its test gives p < 0.05."""
    odds, random, found = _log_odds(effects, agreement, deviation), np.random.default_rng(seed), []
    for _ in range(studies):
        trials = sample_of(_responses(odds, participants, deviation, random)).trials
        found.append(fit(trials, list(odds)).wald_tests().set_index("term")["p"] < 0.05)
    hits = pd.concat(found, axis=1).sum(axis=1)
    ends = [stats.binomtest(int(count), studies).proportion_ci() for count in hits]
    table = pd.DataFrame(ends, columns=["low", "high"])
    table.insert(0, "power", hits.to_numpy() / studies)
    table.insert(0, "term", hits.index)
    return table.assign(participants=participants, simulated=True)


def _log_odds(effects: Effects, agreement: float, deviation: float) -> dict[str, Floats]:
    """For each language and condition, such that people on average give the wanted shares."""
    shares = [agreement, *(share for pair in effects.values() for share in pair)]
    if len(effects) < 2 or not all(0.01 <= share <= 0.99 for share in shares):
        raise MetaphorError("Give effects for two languages or more, as shares from 0.01 to 0.99.")
    if not 0 <= deviation <= 5:
        raise MetaphorError("The deviation is in log odds, from 0 to 5.")
    leanings, weights = np.polynomial.hermite_e.hermegauss(40)
    right, grows = _DESIGN[:, 1] > 0, _DESIGN[:, 2] > 0

    def missed(coefficients: Floats, wanted: tuple[float, float]) -> list[float]:
        odds = (_DESIGN @ coefficients)[:, None] + deviation * leanings
        improved = special.expit(odds) @ weights / weights.sum()
        followed = np.where(right, improved, 1 - improved)[right == grows].mean()
        found = improved[right & ~grows].mean(), improved[~right & grows].mean(), followed
        return [a - b for a, b in zip(found, (*wanted, agreement), strict=True)]

    found = {}
    for language, wanted in effects.items():
        solved = optimize.least_squares(missed, np.zeros(3), args=(wanted,))
        if np.abs(solved.fun).max() > 1e-3:
            raise MetaphorError(f"No simple model gives the shares {wanted} for '{language}'.")
        found[language] = _DESIGN @ solved.x
    return found


def _responses(
    odds: dict[str, Floats], participants: int, deviation: float, random: np.random.Generator
) -> list[Response]:
    if not FEWEST <= participants <= _MOST:
        raise MetaphorError(f"Simulate from {FEWEST} to {_MOST:,} participants for each language.")
    trials = [
        [
            Trial.model_validate({"displacement": d, "size": s, "answer": answer})
            for answer in ("worsened", "improved")
        ]
        for d, s in CONDITIONS
    ]
    responses = []
    for language, own in odds.items():
        for number in range(1, participants + 1):
            order = np.concatenate([random.permutation(len(own)) for _ in range(REPETITIONS)])
            improved = random.random(len(order)) < special.expit(
                own[order] + random.normal(0, deviation)
            )
            responses.append(
                Response(
                    study="simulated",
                    participant=f"simulated-{language}-{number}",
                    language=language,
                    native_language=language,
                    simulated=True,
                    trials=[
                        trials[at][yes]
                        for at, yes in zip(order.tolist(), improved.tolist(), strict=True)
                    ],
                )
            )
    return responses
