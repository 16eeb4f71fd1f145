import random

import pytest

import metaphor
from metaphor.errors import MetaphorError
from tests.corpus.test_mutations import mutated
from tests.support.corpora import counters, rows, sentence, spelled, write
from tests.support.layouts import ARCS, EXPECTED, LAYOUTS, RASP, written


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_scheme_gives_the_same_counts(extract, tmp_path, layout):
    for scheme in ARCS:
        run = extract(write(tmp_path / f"{scheme}.txt", written(layout, scheme)))
        assert spelled(run) == EXPECTED, scheme


def test_rasp_gives_the_same_counts_and_marks_words_after_a_dropped_quote(extract, tmp_path):
    run = extract(write(tmp_path / "a.rasp", RASP))
    assert spelled(run) == EXPECTED
    texts = dict(rows(run, "sentences", "sentence", "text"))
    found = rows(run, "occurrences", "sentence", "noun", "noun_start", "noun_end")
    assert all(texts[number][start:end].startswith(noun) for number, noun, start, end in found)


@pytest.mark.parametrize(
    ("lang", "tokens", "expected"),
    [
        (
            "es",
            "deuda/n/2/suj ahoga=ahogar/v/0/sentence a/s/2/cd familias=familia/n/3/sn "
            "pobres=pobre/a/4/s.a de/s/4/sp barrio/n/6/sn en/s/2/cc silencio/n/8/sn",
            "barrio genitive familia; deuda subj ahogar; familia amod pobre; familia dobj ahogar; "
            "silencio iobj ahogar en",
        ),
        (
            "es",
            "casa/n/3/suj fue=ser/v/3/v quemada=quemar/v:v:mood=pastparticiple/0/sentence "
            "por/s/3/cag Ana/n:n:postype=proper/4/sn",
            "casa dobj quemar",
        ),
        (
            "ru",
            "волна/N:N:Ncfsnn/3/предик страха=страх/N:N:Ncmsgn/1/квазиагент "
            "несёт=нести/V:V:Vmip3s-a-e/0/ROOT страну=страна/N:N:Ncfsan/3/1-компл "
            "к/S:S:Sp-d/3/2-компл войне=война/N:N:Ncfsdn/5/предл",
            "война iobj нести к; волна subj нести; страна dobj нести; страх genitive волна",
        ),
        (
            "ru",
            "дом/N:N:Ncmsnn/2/предик был=быть/V:V:Vmis-sma-e/0/ROOT "
            "сожжён=сжечь/V:V:Vmps-smpsp/2/пасс-анал врагом=враг/N:N:Ncmsiy/3/агент",
            "враг subj сжечь; дом dobj сжечь",
        ),
        (
            "en",
            "war/NN/3/NMOD 's/POS/1/SUFFIX flames=flame/NNS/0/ROOT",
            "war genitive flame",
        ),
    ],
)
def test_the_papers_own_schemes(extract, tmp_path, lang, tokens, expected):
    run = extract(write(tmp_path / "a.conll", sentence(tokens)), lang=lang)
    assert spelled(run) == expected.split("; ")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_reads_the_same_however_it_is_cut(extract, tmp_path, layout):
    path = write(tmp_path / "a.txt", written(layout, "stanford", 6))
    whole, cut = (extract(path, settings={"extract.piece_bytes": n}) for n in (1 << 20, 700))
    assert spelled(whole) == sorted(EXPECTED * 6)
    for table in "counts", "documents", "sentences":
        assert sorted(rows(cut, table)) == sorted(rows(whole, table))


@pytest.mark.parametrize("layout", [*LAYOUTS, "rasp"])
def test_a_damaged_file_is_read_reported_or_refused(extract, tmp_path, layout):
    valid = RASP * 3 if layout == "rasp" else written(layout, "stanford", 3)
    for seed in range(12):
        path = write(tmp_path / f"{seed}.txt", mutated(valid, random.Random(seed)))
        try:
            read = counters(extract(path))
        except MetaphorError as error:
            assert path.name in str(error), seed
        else:
            # Damage to the line between two sentences makes them one broken sentence.
            assert read["sentences"] + 2 * read["broken_sentences"] >= 6, seed


def test_a_layout_and_a_scheme_can_be_described_in_the_settings(extract, tmp_path):
    path = write(tmp_path / "a.tab", "1\tSb\t2\tN1\toheň\n2\tPred\t0\tV1\thořet\n")
    config = write(
        tmp_path / "czech.toml",
        '[input]\nlayout = "id label head xpos form"\n[input.labels]\nsubject = "Sb"\n'
        'other = "Pred"\n[input.tags]\nnoun = "N."\nverb = "V."\n',
    )
    assert spelled(extract(path, lang="cs", config=config)) == ["oheň subj hořet"]
    with pytest.raises(MetaphorError, match=r"a\.tab.*--layout"):
        extract(path, lang="cs")


def test_a_file_that_fits_two_layouts_is_refused_until_one_is_named(extract, tmp_path):
    line = "{}\t{}\t{}\t_\t{}\t_\t_\t{}\t{}\t{}\t{}\t_\n"
    text = line.format(1, *["debt"] * 2, "NN", "NN", 2, "SBJ", "SBJ")
    text += line.format(2, *["grow"] * 2, "VB", "VB", 0, "ROOT", "ROOT")
    path = write(tmp_path / "a.conll", text)
    with pytest.raises(MetaphorError, match=r"conll2009 and conll2008.*--layout"):
        extract(path)
    assert spelled(extract(path, layout="conll2009")) == ["debt subj grow"]


def test_tagged_text_with_no_heads_is_not_taken_for_prose(extract, tmp_path):
    with pytest.raises(MetaphorError, match="no dependency heads"):
        extract(write(tmp_path / "a.txt", "Debt\tNN\tdebt\ngrows\tVVZ\tgrow\n" * 5))


def test_documents_and_metadata_come_from_markup(extract, tmp_path):
    run = extract(write(tmp_path / "a.vert", written("wacky", "pukwac")))
    assert rows(run, "documents", "id") == [("a&b",)]
    run = extract(write(tmp_path / "a.xml", written("gigaword", "stanford")))
    assert rows(run, "documents", "id", "outlet", "year") == [
        ("AFP_ENG_19940512.0003", "AFP", 1994)
    ]


def test_xml_never_reads_an_external_entity(extract, tmp_path):
    secret = write(tmp_path / "secret", "hunter2")
    prolog = f'<!DOCTYPE root [<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n'
    text = prolog + written("corenlp", "stanford").replace("<word>wages", "<word>wages&x;")
    with pytest.raises(MetaphorError, match="Entity 'x' not defined") as refusal:
        extract(write(tmp_path / "a.xml", text))
    assert "hunter2" not in str(refusal.value)


def test_inspect_shows_the_reading_without_spark(tmp_path, monkeypatch):
    monkeypatch.setattr("metaphor.runtime.spark.Spark.context", None)
    write(tmp_path / "a.vert", written("wacky", "pukwac"))
    write(tmp_path / "README", "About this corpus")
    read, stray = metaphor.inspect(tmp_path, sentences=1).to_dict("records")
    assert (read["format"], read["scheme"]) == ("wacky", "PukWaC or CoNLL-2008")
    assert [list(shown["relations"]) for shown in read["sentences"]] == [
        ["inflation: eat-subj", "inflation: rampant-amod", "wage: eat-dobj", "saving: eat-dobj"]
    ]
    assert stray["format"].startswith("passed over")


def test_every_real_sample_is_read_or_refused_with_its_cause(extract, shared):
    samples = [
        p for p in (shared / "samples").iterdir() if p.suffix != ".md" and "-meta" not in p.name
    ]
    assert len(samples) >= 24
    for path in samples:
        lang = next((code for code in ("de", "es", "ru") if f"_{code}_" in path.name), "en")
        if "unparsed" in path.name:
            with pytest.raises(MetaphorError, match="no dependency heads"):
                extract(path, lang=lang)
            continue
        read = counters(extract(path, lang=lang))
        assert read["broken_sentences"] <= 0.02 * read["sentences"], path.name
        assert read["unknown_labels"] <= 0.01 * read["tokens"], path.name
        assert sum(read["relations"].values()) >= 0.03 * read["tokens"], path.name


def test_parlamint_joins_its_own_metadata_table(extract, shared):
    run = extract(sorted((shared / "samples").glob("conllu_parlamint_en*")))
    assert rows(run, "documents", "speaker_party", "party_status", "year") == [
        ("LAB", "Opposition", 2022),
        ("CON", None, 2022),
    ]
