"""Typed settings, from a TOML file and from options. docs/settings.md describes each."""

import codecs
import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationError,
    field_validator,
)

from metaphor.errors import MetaphorError
from metaphor.store import paths

Relation = Literal["subj", "dobj", "iobj", "amod", "genitive", "compound", "nmod"]
RoleName = Literal[
    "subject",
    "passive_subject",
    "object",
    "indirect",
    "agent",
    "preposition",
    "complement",
    "marker",
    "adjective",
    "participle",
    "possessor",
    "modifier",
    "compound",
    "conjunct",
    "conjunction",
    "particle",
    "chain",
    "auxiliary",
    "passive_marker",
    "predicative",
    "other",
]
TagName = Literal[
    "noun",
    "name",
    "verb",
    "adjective",
    "adverb",
    "adposition",
    "auxiliary",
    "participle",
    "genitive",
    "passive",
    "possessive",
]
Clusterer = Literal[
    "hgfc", "average", "complete", "ward", "dbscan", "hdbscan", "spectral", "bicluster", "cocluster"
]
Method = Literal["transfer", "hgfc", "ward"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ParseSettings(_Section):
    model: str | None = None


class InputSettings(_Section):
    text: str | None = None
    id: str | None = None
    date: str | None = None
    layout: str | None = None
    labels: dict[RoleName, str] = {}
    tags: dict[TagName, re.Pattern[str]] = {}


class ExtractSettings(_Section):
    duplicates: Literal["once", "keep"] = "once"
    foreign: Literal["check", "skip", "keep"] = "check"
    proper_names: bool = False
    max_broken: Annotated[float, Field(ge=0, le=1)] = 0.1
    piece_bytes: Annotated[int, Field(ge=64, le=1 << 29)] = 48 << 20


class SpellingSettings(_Section):
    mode: Literal["modern", "stem", "keep"] = "modern"
    table: str | None = None


class NounSettings(_Section):
    count: Annotated[int, Field(ge=2)] = 2000
    source: str | None = None
    words: list[str] = []

    @field_validator("words", mode="before")
    @classmethod
    def _one_or_several(cls, words: object) -> object:
        return [words] if isinstance(words, str) else words


class SimilaritySettings(_Section):
    relations: Annotated[list[Relation], Field(min_length=1)] = list(get_args(Relation))
    prepositions: bool = True
    weighting: Literal["association", "frequency"] = "association"
    min_feature_count: PositiveInt = 3
    max_features: PositiveInt = 30_000
    neighbours: NonNegativeInt = 30
    scale_neighbour: PositiveInt = 20
    sharpness: PositiveFloat = 2.0


class ConceptSettings(_Section):
    method: Clusterer = "hgfc"
    clusters: PositiveInt | None = None
    level_rule: Literal["shrink", "paper"] = "shrink"
    shrink: Annotated[float, Field(gt=0, lt=1)] = 0.5
    iterations: PositiveInt | None = None
    tolerance: Annotated[float, Field(ge=0)] = 5e-4
    level: PositiveInt | None = None


class MappingSettings(_Section):
    method: Method = "transfer"
    vectors: str = "default"
    balance: str | None = None
    resamples: PositiveInt = 40


class ReportSettings(_Section):
    write: bool = True
    sentences: bool = True


class TaggingSettings(_Section):
    provider: str = "CPUExecutionProvider"


class DaskSettings(_Section):
    scheduler: str | None = None
    timeout: PositiveFloat = 60


class Settings(_Section):
    lang: Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}$")]
    seed: NonNegativeInt = 0
    encoding: str = "utf-8"
    metadata: str | None = None
    metadata_encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    input: InputSettings = InputSettings()
    parse: ParseSettings = ParseSettings()
    extract: ExtractSettings = ExtractSettings()
    spelling: SpellingSettings = SpellingSettings()
    nouns: NounSettings = NounSettings()
    similarity: SimilaritySettings = SimilaritySettings()
    concepts: ConceptSettings = ConceptSettings()
    mappings: MappingSettings = MappingSettings()
    report: ReportSettings = ReportSettings()
    tagging: TaggingSettings = TaggingSettings()
    dask: DaskSettings = DaskSettings()
    spark: dict[str, str | int | float | bool] = {}

    @field_validator("encoding", "metadata_encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        return known_encoding(name)

    @field_validator("spark", mode="before")
    @classmethod
    def _dotted_names(cls, options: object) -> object:
        """TOML reads `spark.master`, without quotation marks, as a table inside a table."""
        return dict(_flattened(options)) if isinstance(options, Mapping) else options


def known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("no such encoding; try utf-8, cp1252, cp1251 or utf-16") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


# The settings that have an option of their own.
_OPTIONS = {
    "text": "input.text",
    "id": "input.id",
    "date": "input.date",
    "layout": "input.layout",
    "model": "parse.model",
    "proper_names": "extract.proper_names",
    "spelling": "spelling.mode",
    "spelling_table": "spelling.table",
    "clusterer": "concepts.method",
    "sentences": "report.sentences",
    "nouns": "nouns.count",
    "nouns_from": "nouns.source",
    "words": "nouns.words",
    "vectors": "mappings.vectors",
    "balance": "mappings.balance",
}


def load_settings(
    config: paths.PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
    recorded: Mapping[str, Any] | None = None,
    /,
    **options: Any,
) -> Settings:
    """A run's settings, a file's, changes like `{"nouns.count": 500}`, and then the options."""
    values, written = dict(recorded or {}), read_toml(paths.absolute(config)) if config else {}
    given = {
        _OPTIONS.get(name, name): value for name, value in options.items() if value is not None
    }
    for key, value in [*written.items(), *{**(changes or {}), **given}.items()]:
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        section, dot, name = key.partition(".")
        value, earlier = {name: value} if dot else value, values.get(section)
        merging = isinstance(value, Mapping) and isinstance(earlier, Mapping)
        values[section] = {**values[section], **value} if merging else value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        where = f" (with {paths.shown(str(config))})" if config else ""
        problems = "\n  ".join(_explain(problem) for problem in error.errors())
        raise MetaphorError(f"The settings{where} are not valid:\n  {problems}") from None


def read_toml(url: str) -> dict[str, Any]:
    try:
        return tomllib.loads(paths.read_bytes(url).decode("utf-8-sig"))
    except OSError as error:
        raise MetaphorError(f"Cannot read {paths.shown(url)}: {error.strerror}.") from None
    except ValueError as error:
        raise MetaphorError(f"{paths.shown(url)} is not TOML in UTF-8: {error}.") from None


def setting_names() -> list[str]:
    names = []
    for name, field in Settings.model_fields.items():
        section = type(field.default).model_fields if isinstance(field.default, _Section) else {}
        names += [f"{name}.{key}" for key in section] or [name]
    return names


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        near = difflib.get_close_matches(key.lower(), setting_names(), 1, 0.5)
        return f"{key}: no such setting." + (f" Did you mean {near[0]}?" if near else "")
    if key == "lang":
        return "lang: give the corpus's language as a code, such as --lang en."
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}."
