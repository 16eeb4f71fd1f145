"""Participants' files: reading them, and who is left out."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel, ValidationError

from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.study.design import CONDITIONS, REPETITIONS

NOT_NATIVE = "native language is not the study's"


class Trial(BaseModel):
    displacement: Literal[-20, -10, 10, 20]
    size: Literal[-20, -10, 10, 20]
    answer: Literal["improved", "worsened"]


class Response(BaseModel):
    study: str
    asked: dict[str, tuple[str, str]] = {}  # the topic and the question, by the page's languages
    participant: str
    language: str
    native_language: str
    simulated: bool
    trials: list[Trial]


class Sample(NamedTuple):
    trials: pd.DataFrame  # participant, language, displacement, size, improved
    participants: pd.DataFrame  # language, status, count
    simulated: bool
    passed_over: list[str]
    unworded: int = 0  # responses that record no topic, beside others that do


def read_responses(folder: paths.PathLike, pool: bool = False) -> Sample:
    """From .json files of one response or a list of them, and .jsonl files of one on each line."""
    url = paths.absolute(folder)
    names = [name for name in paths.files_under(url) if "/." not in f"/{name}"]
    files = [name for name in names if name.lower().endswith((".json", ".jsonl"))]
    responses = [response for name in files for response in _read(f"{url}/{name}")]
    if not responses:
        raise MetaphorError(f"{paths.shown(url)} is not a folder with participants' .json files.")
    if len({response.simulated for response in responses}) > 1:
        raise MetaphorError(f"{paths.shown(url)} mixes simulated and real answers. Part them.")
    if len(studies := {response.study for response in responses}) > 1:
        raise MetaphorError(f"{paths.shown(url)} mixes the studies {', '.join(sorted(studies))}.")
    if not pool:
        _check_one_wording(responses, paths.shown(url))
    unworded = sum(not response.asked for response in responses) % len(responses)
    others = [name for name in names if name not in files and not name.endswith(".svg")]
    return sample_of(responses)._replace(passed_over=others, unworded=unworded)


def _check_one_wording(responses: list[Response], where: str) -> None:
    first: dict[str, tuple[str, str]] = {}
    for response in responses:
        for language, wording in response.asked.items():
            for ours, theirs in zip(wording, first.setdefault(language, wording), strict=True):
                if ours != theirs:
                    raise MetaphorError(
                        f"{where} mixes answers about '{theirs}' and about '{ours}', such as "
                        f"{response.participant}'s. Part them or, to pool them, add --pool."
                    )


def _read(url: str) -> Iterator[Response]:
    with open_text(url) as file:
        content = file.read()
    texts = content.splitlines() if url.lower().endswith(".jsonl") else [content]
    for number, text in enumerate(texts, 1):
        where = paths.shown(url) + f", line {number}" * (len(texts) > 1)
        try:
            found: Any = json.loads(text) if text.strip() or len(texts) == 1 else []
            yield from map(Response.model_validate, found if isinstance(found, list) else [found])
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise MetaphorError(f"{where} is not a participant's answers ({cause}).") from None
        except (ValueError, RecursionError) as error:
            raise MetaphorError(f"{where} is not whole JSON ({error}).") from None


def sample_of(responses: list[Response]) -> Sample:
    seen: dict[str, Response] = {}
    statuses, rows = Counter[tuple[str, str]](), []
    for response in responses:
        if (earlier := seen.setdefault(response.participant, response)) != response:
            raise MetaphorError(
                f"Participant {response.participant} has two different sets of answers. Keep one."
            )
        conditions = Counter((trial.displacement, trial.size) for trial in response.trials)
        if earlier is not response:
            status = "a second copy"
        elif response.native_language != response.language:
            status = NOT_NATIVE
        elif conditions != dict.fromkeys(CONDITIONS, REPETITIONS):
            status = "incomplete"
        else:
            status = "analysed"
            rows += [
                (
                    response.participant,
                    response.language,
                    t.displacement,
                    t.size,
                    t.answer == "improved",
                )
                for t in response.trials
            ]
        statuses[response.language, status] += 1
    for language in {response.language for response in responses}:
        statuses[language, NOT_NATIVE] += 0  # It is reported even where it is nobody.
    return Sample(
        pd.DataFrame(rows, columns=["participant", "language", "displacement", "size", "improved"]),
        pd.DataFrame(
            [(*key, n) for key, n in sorted(statuses.items())],
            columns=["language", "status", "count"],
        ),
        responses[0].simulated,
        [],
    )
