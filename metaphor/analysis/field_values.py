"""How a field's values compare: numbers as numbers, dates as dates, and the rest as text."""

import difflib
import re
from collections.abc import Callable, Iterable
from typing import Any

from metaphor.corpus import dates
from metaphor.corpus.conventions import Cell, Settled
from metaphor.corpus.numbers import read_numbers
from metaphor.errors import MetaphorError
from metaphor.text import normalise

Span = tuple[Any, Any]  # A date lasts from its first day to its last; both ends of a number are it.

_COMPARISONS: dict[str, Callable[[Span, Span], bool]] = {
    "<": lambda value, limit: value[1] < limit[0],
    "<=": lambda value, limit: value[1] <= limit[1],
    ">": lambda value, limit: value[0] > limit[1],
    ">=": lambda value, limit: value[0] >= limit[0],
}
_NUMBER_RANGE = re.compile(r"(-?[\d.]*\d) *(?:\.\.|[-–:]) *(-?[\d.]+)")


def in_order(values: Iterable[Any]) -> list[Any]:
    """Numbers within text count as numbers, so that "wave 2" comes before "wave 10"."""

    def key(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        parts = re.split(r"(\d{1,18})", value)
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], value

    return sorted(values, key=key)


def timeline(values: list[Any]) -> tuple[list[float], str | None] | None:
    """Where sorted values lie in time, and the unit of that; None if their names do not say."""
    if not any(isinstance(value, str) for value in values):
        return values, None
    if not _are_dates(values):
        return (list(range(len(values))), None) if _are_numbered(values) else None
    firsts = [dates.span(value)[0] for value in values]
    if all("W" in value for value in values):
        return [day.toordinal() // 7 for day in firsts], "week"
    if all(len(value) <= 7 for value in values):
        return [12 * day.year + day.month for day in firsts], "month"
    return [day.toordinal() for day in firsts], "day"


def fitting(values: list[Any], sign: str, text: str) -> list[bool]:
    """Which of a field's distinct values meet a condition."""
    if _are_dates(values):
        words = text.split("|") if re.search(r"\||[^\W\d]{3}", text) else text.split(",")
        return _on_scale(list(map(dates.span, values)), sign, text, words, _date)
    if any(isinstance(value, str) for value in values):
        return _among_text(list(map(normalise, values)), sign, text)

    def number(word: str) -> Span:
        return (_number(word, all(isinstance(value, int) for value in values)),) * 2

    if sign not in _COMPARISONS and (ends := _NUMBER_RANGE.fullmatch(text)):
        text = "..".join(ends.groups())
    elif re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) and int(text.replace(",", "")) in values:
        raise MetaphorError("write one number without a comma, and several with | between them.")
    words = text.split("|" if "|" in text else ",")
    return _on_scale([(value, value) for value in values], sign, text, words, number)


def _on_scale(
    spans: list[Span], sign: str, text: str, words: list[str], read: Callable[[str], Span]
) -> list[bool]:
    if sign in _COMPARISONS:
        limit = read(text)
        return [_COMPARISONS[sign](span, limit) for span in spans]
    ranges = [word.split("..") for word in words]
    wanted = [(read(ends[0])[0], read(ends[-1])[1]) for ends in ranges]
    if sign == "!=":  # A document of "2019" is neither known to be of March, nor not to be.
        return [all(last < low or first > high for low, high in wanted) for first, last in spans]
    return [any(low <= first and last <= high for low, high in wanted) for first, last in spans]


def _among_text(keys: list[str], sign: str, text: str) -> list[bool]:
    if sign in _COMPARISONS:
        return _ordered_text(keys, sign, normalise(text))
    # A value may hold a comma itself, as "Goethe, Johann" does.
    words = [text] if normalise(text) in keys else text.split("|" if "|" in text else ",")
    wanted = set(map(normalise, words))
    if absent := wanted - set(keys):
        near = difflib.get_close_matches(min(absent), keys, 5, 0.4) or keys[:5]
        raise MetaphorError(f"no document has '{min(absent)}'. Some have: {'; '.join(near)}.")
    return [(key in wanted) != (sign == "!=") for key in keys]


def _ordered_text(keys: list[str], sign: str, limit: str) -> list[bool]:
    if not _is_number(limit):
        place = {key: number for number, key in enumerate(in_order({*keys, limit}))}
        return [_COMPARISONS[sign]((place[key],) * 2, (place[limit],) * 2) for key in keys]
    numbers = read_numbers([Cell(key) for key in keys]).values
    if others := [key for key in keys if Cell(key) not in numbers]:
        raise MetaphorError(
            f"the field holds text, such as '{others[0]}', which is not a number. "
            "Name the values that you want, with | between them."
        )
    return [_COMPARISONS[sign]((numbers[Cell(k)],) * 2, (_number(limit),) * 2) for k in keys]


def _are_dates(values: list[Any]) -> bool:
    """Years alone are numbers or codes, and 2010-11 beside 2012-13 is no month."""
    if not all(isinstance(value, str) and dates.is_iso(value) for value in values):
        return False
    return any(len(value) > 4 for value in values)


def _are_numbered(names: list[str]) -> bool:
    """As "wave 2", "2019-Q1" and "1990s" are, but not "Q1 2019" or "before"."""
    parts = [re.split(r"(\d+)", normalise(name)) for name in names]
    if any(len(own) < 3 or own[0] != parts[0][0] for own in parts):
        return False
    if all(len(own[1]) == 4 for own in parts):  # Within a year, only further numbers tell.
        return len({tuple(own[1::2]) for own in parts}) == len(parts)
    return all(len(own) == 3 for own in parts) and len({own[1] for own in parts}) == len(parts)


def _is_number(word: str) -> bool:
    found = read_numbers([Cell(word)])
    return bool(found.values or found.ambiguous)


def _number(word: str, among_integers: bool = False) -> float:
    decimal = "point" if "," not in word and not among_integers else None
    return _only(read_numbers([Cell(word.strip())], decimal), word, "a number")


def _date(word: str) -> Span:
    return dates.span(_only(dates.read_dates([Cell(word.strip())], loose=False), word, "a date"))


def _only(found: Settled[Any], word: str, kind: str) -> Any:
    for values in found.ambiguous.values():
        raise MetaphorError(f"'{word}' can be {' or '.join(map(str, values))}. Write one of those.")
    if not found.values:
        example = ", such as 2019-03-04" if kind == "a date" else ""
        raise MetaphorError(f"'{word}' is not {kind}{example}.")
    return next(iter(found.values.values()))
