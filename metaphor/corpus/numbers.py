"""Numbers with a decimal point or a decimal comma, and with their thousands in groups."""

import math
import re
from collections.abc import Sequence

from metaphor.corpus.conventions import Cell, Settled, settle

_MARKS = {"point": ".", "comma": ","}
_GROUPING = {".": ",", ",": "."}  # by decimal mark
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?=\D?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{grouping}\s'’]\d{{3}})+)(?:[{mark}]\d+)?"
        r"(?:[eE][-+]\d{1,3})?",
        re.ASCII,
    )
    for mark, grouping in _GROUPING.items()
}
_CODE = re.compile(r"0\d+|\d{19,}")  # Its zeros matter, or it is too long to be counted with.


def read_numbers(cells: Sequence[Cell], decimal: str | None = None) -> Settled[float]:
    """`decimal` is "point" or "comma"."""
    return settle(cells, _readings, _grouped_thousands, decimal and _MARKS[decimal])


def is_code(cell: Cell) -> bool:
    return bool(_CODE.fullmatch(str(cell.content)))


def _readings(cell: Cell) -> dict[str, float]:
    if not isinstance(cell.content, str):
        return dict.fromkeys(_GROUPING, cell.content)
    text, found = " ".join(cell.content.replace("−", "-").split()), dict[str, float]()
    for mark, spelling in _SPELLINGS.items():
        if len(text) < 100 and spelling.fullmatch(text):
            plain = re.sub(rf"[{_GROUPING[mark]} '’]", "", text).replace(",", ".")
            whole = re.fullmatch(r"([-+]?\d+)(\.0)?", plain)
            if math.isfinite(value := int(whole[1]) if whole else float(plain)):
                found[mark] = value
    return found


def _grouped_thousands(cells: list[Cell]) -> str | None:
    """Whoever writes 900 with no decimals would not write 1.3 as 1,300."""
    if cells[0].source.lower().endswith(".xlsx"):
        return "."  # A workbook stores numbers, not their spelling.
    texts = [str(cell.content) for cell in cells]
    marks = {text[-4] for text in texts if re.search(r"[.,]\d\d0$", text)}
    if len(marks) == 1 and any(text.isdigit() and len(text) <= 3 for text in texts):
        return _GROUPING[marks.pop()]
    return None
