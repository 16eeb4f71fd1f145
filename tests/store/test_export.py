import csv
import io
import json

import pyarrow as pa
import pytest

from metaphor.store.export import csv_lines, json_lines

TABLE = pa.table({"text": ['a "b", c\nd', "é\rx"], "score": [-1.5, None]})


def read_csv(tables):
    return list(csv.reader(io.StringIO("".join(csv_lines(tables)), newline="")))


def test_csv_has_one_header_and_reads_back():
    expected = [["text", "score"], ['a "b", c\nd', "-1.5"], ["é\rx", ""]]
    assert read_csv([TABLE[:0], TABLE[:1], TABLE[1:]]) == expected


def test_csv_text_never_starts_like_a_formula():
    assert read_csv([pa.table({"text": ["=1+1", "@a"]})])[1:] == [["'=1+1"], ["'@a"]]


@pytest.mark.parametrize("tables", [[TABLE[:0]], [TABLE[:0], TABLE[:1], TABLE[1:]]])
def test_json_is_one_array(tables):
    assert json.loads("".join(json_lines(tables))) == pa.concat_tables(tables).to_pylist()
