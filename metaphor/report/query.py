"""What a view is about. Its route is made of names alone, so a link outlasts an update."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote

from metaphor.analysis.expressions import Selection
from metaphor.errors import MetaphorError

_quoted = lru_cache(1 << 16)(lambda text: quote(text, safe=""))


@dataclass(frozen=True, slots=True)
class Query:
    # As the commands select:
    source: str = ""
    target: str = ""
    only: str = ""  # the target's own word, without the like nouns of its concept
    where: tuple[str, ...] = ()
    min_score: str = ""
    # Which of those hits:
    word: str = ""
    noun: str = ""
    status: str = ""
    # How they are shown:
    sort: str = ""
    page: str = ""
    by: str = ""
    period: str = ""
    level: str = ""
    # What else there is to read or code:
    document: str = ""
    namesake: str = ""  # how many earlier documents have the same id
    sentence: str = ""
    sample: str = ""
    size: str = ""
    order: str = ""

    @property
    def selection(self) -> Selection:
        least = self.number("min_score", float)
        return Selection(self.source or (), self.target or (), self.where, not self.only, least)

    @property
    def hits(self) -> "Query":
        """The same hits, however they are shown."""
        return replace(self, sort="", page="", by="", period="", size="")

    def but(self, **changes: Any) -> "Query":
        return replace(self, **changes)

    def within(self, condition: str) -> "Query":
        return replace(self, where=(*self.where, condition))

    def number(self, name: str, kind: type = int) -> Any:
        """None if it is not given."""
        try:
            return kind(text.replace(",", ".")) if (text := getattr(self, name)) else None
        except ValueError:
            raise MetaphorError(f"The {name.replace('_', ' ')} '{text}' is not a number.") from None

    def pairs(self) -> list[tuple[str, str]]:
        given = ((name, value) for name in _NAMES if (value := getattr(self, name)))
        return [(n, v) for n, value in given for v in (value if n == "where" else [value])]

    def route(self, kind: str) -> str:
        given = "&".join(f"{name}={_quoted(value)}" for name, value in self.pairs())
        return f"{kind}?{given}" if given else kind


_NAMES = [field.name for field in fields(Query)]


def parse(route: str) -> tuple[str, Query]:
    kind, _, rest = route.partition("?")
    given = [(name, value) for name, value in parse_qsl(rest) if name in _NAMES]
    values: dict[str, Any] = dict(given)
    values["where"] = tuple(value for name, value in given if name == "where")
    return kind, Query(**values)
