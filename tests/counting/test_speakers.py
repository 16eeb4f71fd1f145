"""A `# speaker` comment in CoNLL-U."""

import pytest

from tests.support.corpora import clause, rows, write


def said(speaker, noun):
    return f"# speaker = {speaker}\n" * bool(speaker) + clause(noun)


TURNS = [("Host", "war"), ("Ann", "debt"), ("Ann", "tax"), (None, "rain"), ("Host", "fear")]
BROKEN = "# speaker = Ghost\n1\tno\n\n"
TALK = (
    "# newdoc id = talk\n"
    + "".join(BROKEN * (not speaker) + said(speaker, noun) for speaker, noun in TURNS)
    + "# newdoc id = speech\n"
    + said("Ann", "hope")
)


@pytest.mark.parametrize("piece_bytes", [64, 300, 1 << 20])
def test_each_speakers_sentences_are_a_document_wherever_the_file_is_cut(
    extract, tmp_path, piece_bytes
):
    run = extract(
        write(tmp_path / "a.conllu", TALK),
        metadata=write(tmp_path / "about.csv", "id,year\ntalk,2019\nspeech,2021\n"),
        settings={"extract.piece_bytes": piece_bytes},
    )
    assert rows(run, "documents", "id", "speaker", "transcript", "year", "sentences") == [
        ("speech", "Ann", "speech", 2021, 1),
        ("talk", None, "talk", 2019, 1),
        ("talk#Ann", "Ann", "talk", 2019, 2),
        ("talk#Host", "Host", "talk", 2019, 2),
    ]
    places = {row[0]: row[1:] for row in rows(run, "occurrences", "noun", "document", "sentence")}
    assert [places[noun] for _, noun in TURNS] == [
        ("talk#Host", 1),
        ("talk#Ann", 1),
        ("talk#Ann", 2),
        ("talk", 1),
        ("talk#Host", 2),
    ]
