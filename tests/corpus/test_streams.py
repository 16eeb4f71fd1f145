"""Encodings, compression, and the files that jobs leave beside their output."""

import lzma
import re

import pytest

from metaphor.corpus.streams import zstd
from metaphor.errors import MetaphorError
from tests.support.corpora import COMPRESSORS, write
from tests.support.documents import archive, read

TEXTS = {"en": "“The café’s debt” — £20.", "ru": "«Её долг» растёт."}


def texts(path, **options):
    return [document.text for document in read(path, **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_settles_the_encoding(tmp_path, encoding):
    path = write(tmp_path / "a.txt", ("\ufeff" + TEXTS["ru"]).encode(encoding))
    assert texts(path) == texts(path, encoding="cp1252") == [TEXTS["ru"]]


@pytest.mark.parametrize(("lang", "page"), [("en", "cp1252"), ("ru", "cp1251")])
def test_following_the_advice_garbles_no_other_file(tmp_path, lang, page):
    text = TEXTS[lang]
    write(tmp_path / "new.txt", text)
    write(tmp_path / "old.txt", text.encode(page))
    archive(tmp_path / "z.zip", {"a.txt": text, "b.csv": f"text\n{text}".encode(page)})
    with pytest.raises(MetaphorError, match=r"old\.txt is not valid utf-8") as refusal:
        read(tmp_path, lang)
    (advised,) = re.findall(r"--encoding (\w+)", str(refusal.value))
    assert advised == page
    assert texts(tmp_path, encoding=advised) == [text] * 4


@pytest.mark.parametrize(
    ("declared", "encoding"), [("windows-1251", "cp1251"), ("UTF-8", "utf-16"), ("koi8-r", "utf-8")]
)
def test_xml_is_read_as_it_says_unless_it_was_saved_again(tmp_path, declared, encoding):
    content = f'<?xml version="1.0" encoding="{declared}"?><TEI><body>{TEXTS["ru"]}</body></TEI>'
    assert texts(write(tmp_path / "a.xml", content.encode(encoding)))[0].strip() == TEXTS["ru"]


def test_xz_is_read_past_its_padding(tmp_path):
    content = lzma.compress(b"Debt grows. ") + bytes(8) + lzma.compress(b"It rained.") + bytes(4)
    assert texts(write(tmp_path / "a.txt.xz", content)) == ["Debt grows. It rained."]


@pytest.mark.parametrize("codec", COMPRESSORS)
def test_a_second_stream_is_read_or_its_damage_is_reported(tmp_path, codec):
    first, second = map(COMPRESSORS[codec], (b"Debt grows. ", b"It rained."))
    path = tmp_path / f"a.txt.{codec}"
    assert texts(write(path, first + second)) == ["Debt grows. It rained."]
    for damaged in b"??" + second[2:], second[:-5]:
        with pytest.raises(MetaphorError, match="truncated or damaged"):
            read(write(path, first + damaged))


def test_zstd_with_the_longest_window(tmp_path):
    content = bytearray(zstd.ZstdCompressor().compress(b"Debt grows.", 1)) + b"\x01\0\0"
    content[5] = (31 - 10) << 3  # the frame's window descriptor
    assert texts(write(tmp_path / "a.txt.zst", bytes(content))) == ["Debt grows."]


def test_unfinished_output_and_locks_are_not_read(tmp_path):
    for name in "_temporary/0/part-1", "part-2._COPYING_", "_SUCCESS", "~$a.docx", "_intro.txt":
        write(tmp_path / name, name)
    assert texts(tmp_path) == ["_intro.txt"]
