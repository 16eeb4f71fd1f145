"""Tables with a text in each row: CSV and TSV, workbooks and Parquet."""

import csv
import datetime
import io
from collections.abc import Iterable, Iterator
from itertools import islice

from metaphor.corpus.raw.archives import check_zip
from metaphor.corpus.raw.records import (
    LARGEST_FILE,
    RawOptions,
    Record,
    numbered_lines,
    table_record,
    text_columns,
    whole_bytes,
)
from metaphor.corpus.sheets import column_key
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 30  # rows
_HEAD = 1 << 16

Row = tuple[int, list[str]]


def delimited_header(head: str, options: RawOptions) -> tuple[str, Row]:
    """The separator and the header of a table that starts so."""
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        readings.append((separator, _header(((reader.line_num, r) for r in reader), options)))
    return max(readings, key=lambda r: (bool(text_columns(r[1][1], options)), _filled(r[1][1])))


def _header(rows: Iterable[Row], options: RawOptions) -> Row:
    """The first row that names a text column below nothing but titles; else the first widest."""
    widest: Row = 0, []
    for line, cells in islice((row for row in rows if _filled(row[1])), _HEADER_WITHIN):
        if _filled(cells) > _filled(widest[1]):
            is_data = widest[1] and any(cell.strip().isdigit() for cell in cells[:1])
            if not is_data and text_columns(cells, options):
                return line, cells
            widest = widest if is_data else (line, cells)
    return widest


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def read_delimited(source: Source, options: RawOptions) -> Iterator[Record]:
    with source.text() as stream:
        separator, header = delimited_header(stream.read(_HEAD), options)
    if separator == "\t" and not _is_quoted(source, header):
        rows: Iterable[Row] = _split_lines(source)
    else:
        rows = _quoted_rows(source, separator, header[0])
    return _records(rows, header, source.name, options)


def _split_lines(source: Source) -> Iterator[Row]:
    return ((number, line.rstrip("\n").split("\t")) for number, line in numbered_lines(source))


class _BadQuoteError(MetaphorError):
    pass


def _quoted_rows(source: Source, separator: str, after: int) -> Iterator[Row]:
    lines = (line for _, line in islice(numbered_lines(source), after, None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = after + 1
    try:
        for cells in reader:
            yield start, cells
            start = after + reader.line_num + 1
    except csv.Error:
        raise _BadQuoteError(
            f"{source.name}, line {start}: a quotation mark is not closed properly."
        ) from None


def _is_quoted(source: Source, header: Row) -> bool:
    """Tab-separated files are often written with no quoting, so that a `"` is just a character."""
    regular, quotes = True, False
    for number, cells in _split_lines(source):
        if number > header[0] and _filled(cells):
            regular &= len(cells) >= len(header[1]) > 1
            quotes = quotes or any(cell.startswith('"') for cell in cells)
    if not quotes:
        return False
    try:
        rows = _quoted_rows(source, "\t", header[0])
        return not regular or not any("\n" in cell for _, cells in rows for cell in cells)
    except _BadQuoteError:
        return False


def _records(rows: Iterable[Row], header: Row, name: str, options: RawOptions) -> Iterator[Record]:
    titles = [title.strip() for title in header[1]]
    keys = [column_key(title) for title in titles if title]
    if repeated := {key for key in keys if keys.count(key) > 1}:
        raise MetaphorError(f"{name} has two columns named {min(repeated)}. Rename one.")
    number = 0
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if line <= header[0] or not any(cells) or cells == titles:
            continue
        if any(cells[len(titles) :]):
            raise MetaphorError(
                f"{name}, line {line}: the row has more cells than the header. "
                "Put quotation marks around a value that holds the separator."
            )
        padded = zip(titles, cells + [""] * len(titles), strict=False)
        number += 1
        yield table_record({k: v for k, v in padded if k}, number, f"{name}, line {line}", options)


def workbook_header(source: Source, options: RawOptions) -> list[str]:
    """Of the first sheet that has a text column, or else of the first sheet."""
    headers = [_header(rows, options)[1] for _, rows in _sheets(source)]
    return max(headers, key=lambda header: bool(text_columns(header, options)), default=[])


def read_workbook(source: Source, options: RawOptions) -> Iterator[Record]:
    """Every sheet that has a text column."""
    sheets = [(title, rows, _header(rows, options)) for title, rows in _sheets(source)]
    sheets = [sheet for sheet in sheets if text_columns(sheet[2][1], options)]
    number = 0
    for title, rows, header in sheets:
        for record in _records(rows, header, f"{source.name}, sheet {title}", options):
            record.line = number = number + 1
            if len(sheets) > 1:
                record.fields.setdefault("sheet", title)
            yield record


def _sheets(source: Source) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = whole_bytes(source)
    check_zip(content, source.name, LARGEST_FILE)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for title in book.sheet_names:
            rows = book.get_sheet_by_name(title, load_merged_cells=False).iter_rows()
            yield (
                title,
                [(n, [*map(_cell, cells)]) for n, cells in enumerate(rows, 1) if any(cells)],
            )
    except CalamineError as error:
        raise MetaphorError(f"{source.name} is not a readable workbook: {error}.") from None


def _cell(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def read_parquet(source: Source, options: RawOptions) -> Iterator[Record]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with source.open() as stream:
        try:
            rows = (r for b in ParquetFile(stream).iter_batches(256) for r in b.to_pylist())
            for number, row in enumerate(rows, 1):
                yield table_record(row, number, f"{source.name}, row {number}", options)
        except pa.ArrowException as error:
            raise MetaphorError(f"{source.name} is not readable Parquet: {error}") from None
