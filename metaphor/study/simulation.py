"""`study simulate`: made-up answers with given effects, for choosing a sample size."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.study.design import CONDITIONS, REPETITIONS
from metaphor.study.model import FEWEST, STEP, TERMS, UnfittableError, check_model, fit
from metaphor.study.responses import Response, Trial, sample_of

# By language, the shares judged improved when the sphere moves right and shrinks, and when it
# moves left and grows.
Effects = Mapping[str, tuple[float, float]]
PAPER: Effects = {"en": (0.66, 0.34), "es": (0.43, 0.55)}
# The paper reports none of these.
AGREEMENT = 0.85  # how often people follow both cues where they agree
DEVIATION = 0.5  # of people's leaning towards "improved", in log odds
CONSISTENCY = 0.85  # how often a person follows their own cue, motion or size, where they conflict

_FILE = "simulated.jsonl"
_MOST = 10_000  # participants of a language
_DESIGN = np.column_stack([np.ones(len(CONDITIONS)), np.array(CONDITIONS) / STEP])


class _Speakers(NamedTuple):
    """Some follow the motion and the others the size. Each kind has log odds for each condition."""

    by_motion: Floats
    by_size: Floats
    share_by_motion: float


def simulate(
    out: paths.PathLike,
    participants: int = 60,
    effects: Effects = PAPER,
    agreement: float = AGREEMENT,
    deviation: float = DEVIATION,
    seed: int = 0,
    consistency: float = CONSISTENCY,
) -> str:
    """Write answers of so many `participants` for each language, and return the file."""
    folder = paths.absolute(out)
    if any(
        n.lower().endswith((".json", ".jsonl")) and n != _FILE for n in paths.files_under(folder)
    ):
        raise MetaphorError(
            f"{paths.shown(folder)} may hold real answers. Give --out a new folder."
        )
    speakers = _speakers(effects, agreement, deviation, consistency)
    responses = _responses(speakers, participants, deviation, np.random.default_rng(seed))
    text = "".join(response.model_dump_json(exclude={"asked"}) + "\n" for response in responses)
    paths.replace_bytes(f"{folder}/{_FILE}", text.encode())
    return paths.shown(f"{folder}/{_FILE}")


def power(
    studies: int = 100,
    participants: int = 60,
    effects: Effects = PAPER,
    agreement: float = AGREEMENT,
    deviation: float = DEVIATION,
    seed: int = 0,
    consistency: float = CONSISTENCY,
    model: str = "clustered",
) -> pd.DataFrame:
    """For each term, the share of simulated studies in which its test gives p < 0.05."""
    check_model(model)
    speakers = _speakers(effects, agreement, deviation, consistency)
    random, hits = np.random.default_rng(seed), pd.Series(0, map(":".join, TERMS))
    for _ in range(studies):
        trials = sample_of(_responses(speakers, participants, deviation, random)).trials
        with suppress(UnfittableError):  # Such a study finds nothing.
            hits += fit(trials, list(speakers), model).wald_tests().set_index("term")["p"] < 0.05
    ends = [stats.binomtest(int(count), studies).proportion_ci() for count in hits]
    table = pd.DataFrame(ends, columns=["low", "high"])
    table.insert(0, "power", hits.to_numpy() / studies)
    table.insert(0, "term", hits.index)
    return table.assign(participants=participants, simulated=True)


def _speakers(
    effects: Effects, agreement: float, deviation: float, consistency: float
) -> dict[str, _Speakers]:
    """For each language, people who on average give the wanted shares."""
    shares = [agreement, *(share for pair in effects.values() for share in pair)]
    if len(effects) < 2 or not all(0.01 <= share <= 0.99 for share in shares):
        raise MetaphorError("Give effects for two languages or more, as shares from 0.01 to 0.99.")
    if not 0 <= deviation <= 5:
        raise MetaphorError("The deviation is in log odds, from 0 to 5.")
    if not 0.5 <= consistency <= 0.99:
        raise MetaphorError("The consistency is a share, from 0.5 to 0.99.")
    leanings, weights = np.polynomial.hermite_e.hermegauss(40)
    right, grows = _DESIGN[:, 1] > 0, _DESIGN[:, 2] > 0

    def missed(coefficients: Floats, wanted: tuple[float, float]) -> list[float]:
        odds = (_DESIGN @ coefficients)[:, None] + deviation * leanings
        improved = special.expit(odds) @ weights / weights.sum()
        followed = np.where(right, improved, 1 - improved)[right == grows].mean()
        found = improved[right & ~grows].mean(), improved[~right & grows].mean(), followed
        return [a - b for a, b in zip(found, (*wanted, agreement), strict=True)]

    found = {}
    for language, (first, second) in effects.items():
        by_motion, bias = (first + 1 - second) / 2, (first + second - 1) / 2
        # People are at least as consistent as their average is, and no share passes 99%.
        own = max(min(consistency, 0.99 - abs(bias)), by_motion, 1 - by_motion)
        solved = optimize.least_squares(missed, np.zeros(3), args=((own + bias, 1 - own + bias),))
        if np.abs(solved.fun).max() > 1e-3:
            raise MetaphorError(
                f"No simple model gives the shares {first, second} for '{language}'."
            )
        share = (by_motion + own - 1) / (2 * own - 1) if own > 0.5 else 0.5
        found[language] = _Speakers(_DESIGN @ solved.x, _DESIGN @ solved.x[[0, 2, 1]], share)
    return found


def _responses(
    speakers: dict[str, _Speakers], participants: int, deviation: float, random: np.random.Generator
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
    for language, kinds in speakers.items():
        for number in range(1, participants + 1):
            own = kinds.by_motion if random.random() < kinds.share_by_motion else kinds.by_size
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
