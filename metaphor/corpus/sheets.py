"""Tables as people and spreadsheets save them: any usual separator, titles, empty rows."""

import csv
import datetime
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from metaphor.corpus.streams import open_text, reading
from metaphor.errors import MetaphorError
from metaphor.store import paths

csv.field_size_limit(1 << 30)  # A cell may hold a whole novel.

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 30  # rows
_BAD_QUOTE = "\0"  # stands for the row at which a reading failed

Rows = list[tuple[int, list[str]]]


@dataclass
class Sheet:
    name: str
    header: list[str]  # as written
    rows: list[list[str]]
    lines: list[int]

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header]

    def column(self, key: str) -> list[str]:
        index = self.keys.index(key)
        return [row[index] for row in self.rows]


def column_key(name: str) -> str:
    return "_".join(name.lower().split())


def read_columns_named(path: paths.PathLike, keys: Sequence[str], encoding: str = "") -> Sheet:
    """Without an `encoding` the file must be UTF-8, and no message offers an option for it."""
    wanted, option = f"the columns {', '.join(keys)}", "--encoding " * bool(encoding)
    return read_sheet(path, set(keys).issubset, wanted, encoding or "utf-8", option)


def read_sheet(
    path: paths.PathLike,
    is_header: Callable[[list[str]], bool],
    wanted: str,
    encoding: str,
    option: str = "",
    lang: str = "",
) -> Sheet:
    """The table that starts at the first row whose column keys `is_header` accepts."""
    url = paths.absolute(path)
    readings = (
        [_workbook(url)]
        if url.lower().endswith(".xlsx")
        else _delimited(url, encoding, option, lang)
    )
    found = []
    for rows in readings:
        rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
        rows = [(line, cells) for line, cells in rows if any(cells)]
        for at, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
            if is_header([column_key(cell) for cell in cells]):
                found.append(rows[at:])
                break
    if not found:
        raise MetaphorError(f"{paths.shown(url)} has no header row with {wanted}.")
    return _sheet(paths.shown(url), max(found, key=lambda rows: len(rows[0][1])))


def _sheet(name: str, rows: Rows) -> Sheet:
    (_, header), *body = rows
    body = [(line, cells) for line, cells in body if cells != header]
    for line, cells in body:
        if cells == [_BAD_QUOTE]:
            raise MetaphorError(f"{name}, line {line}: a quotation mark is not closed properly.")
        if any(cells[len(header) :]):
            raise MetaphorError(
                f"{name}, line {line}: the row has more cells than the header. "
                "Put quotation marks around a value that holds the separator."
            )
    padded = [cells + [""] * (len(header) - len(cells)) for _, cells in body]
    kept = [index for index, title in enumerate(header) if title]
    sheet = Sheet(
        name,
        [header[index] for index in kept],
        [[cells[index] for index in kept] for cells in padded],
        [line for line, _ in body],
    )
    if repeated := {key for key in sheet.keys if sheet.keys.count(key) > 1}:
        raise MetaphorError(f"{name} has two columns named {min(repeated)}. Rename one.")
    return sheet


def _delimited(url: str, encoding: str, option: str, lang: str) -> Iterator[Rows]:
    """The rows that each separator gives."""
    with open_text(url, encoding, option=option, lang=lang) as file:
        text = file.read()
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
        )
        rows: Rows = []
        try:
            rows.extend((reader.line_num, cells) for cells in reader)
        except csv.Error:
            rows.append((rows[-1][0] + 1 if rows else 1, [_BAD_QUOTE]))
        # Tab-separated files are often written with no quoting, so a `"` is just a character.
        cells = (cell for _, row in rows for cell in row)
        if separator == "\t" and any("\t" in cell or cell == _BAD_QUOTE for cell in cells):
            rows = [(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1)]
        yield rows


def _workbook(url: str) -> Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    with reading(url):
        content = io.BytesIO(paths.read_bytes(url))
    try:
        rows = (
            CalamineWorkbook.from_filelike(content)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python(False)
        )
    except CalamineError as error:
        raise MetaphorError(f"{paths.shown(url)} is not a readable workbook: {error}.") from None
    return [(line, [_text(cell) for cell in cells]) for line, cells in enumerate(rows, 1)]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
