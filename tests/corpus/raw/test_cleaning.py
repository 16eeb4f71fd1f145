import ftfy.bad_codecs  # noqa: F401  (code pages with no unassigned bytes)
import pytest

from metaphor.corpus.raw.cleaning import clean
from tests.support.corpora import write
from tests.support.documents import documents

CLEAN = {
    "en": "“The café’s naïve owner” — who paid £20 to AT&T — fought inflation.",
    "de": "Die Ärzte bekämpfen die »große« Not, Öl und Übel.",
    "es": "¿El niño vio la crisis económica? ¡SÍ! Ángel también.",
    "ru": "«Ёж» съел её — Россия борется с инфляцией.",
}


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "We eradi-\r\n  cate self-\nesteem.", "We eradicate self-esteem."),
        ("en", "Co-operation is co-\noperation.", "Co-operation is co-operation."),
        ("en", "The Anglo-\nSaxon pre-\nand post-war era", "The Anglo-Saxon pre- and post-war era"),
        ("en", "day-to-\nday, he said-\n\nThen", "day-to-day, he said-\n\nThen"),
        ("en", "A thous-\nand men paused -\nand left.", "A thousand men paused -\nand left."),
        ("en", "in\xadfla\xad\ntion and in¬\nflation", "inflation and inflation"),
        ("en", "The ﬁre of paſſion", "The fire of passion"),
        ("en", "fear &amp;amp; the nation&#39;s &lt;3", "fear & the nation's <3"),
        ("en", "<p>Debt <b>grows</b>.</p><p>It<br>rains.</p>", "Debt grows.\n\nIt\nrains."),
        ("en", "It was _very\nbad_, said @a_b_c.", "It was very\nbad, said @a_b_c."),
        (
            "en",
            "FEAR GRIPPED THEM. I FLED.\n\nThe UN met.",
            "Fear gripped them. I fled.\n\nThe UN met.",
        ),
        ("de", "DIE REGIERUNG BEKÄMPFT DIE ARMUT.", "Die Regierung bekämpft die Armut."),
        ("de", "Ein-\nund Ausfuhr, Zins-\nwende-\ndebatte", "Ein- und Ausfuhr, Zinswendedebatte"),
        ("ru", "Война\u0301 и\u0306од го\u0301ре, кто-\nто", "Война йод горе, кто-то"),
        ("es", "La economi\u0301a", "La economía"),
        ("xx", "ab-\ncd", "abcd"),
    ],
)
def test_damaged_text_becomes_clean_text(lang, text, expected):
    assert clean(text, lang).strip().replace("\n\n\n\n", "\n\n") == expected


@pytest.mark.parametrize("lang", CLEAN)
def test_clean_text_stays_and_doubly_encoded_text_returns(lang):
    assert clean(CLEAN[lang], lang) == CLEAN[lang]
    pages = ["latin-1", "sloppy-cp1252", "sloppy-cp1251" if lang == "ru" else "macroman"]
    for page in pages:
        assert clean(CLEAN[lang].encode().decode(page), lang) == CLEAN[lang], page


@pytest.mark.parametrize("this", ["THE", "THIS"])
def test_a_gutenberg_book_loses_its_wrapping(tmp_path, this):
    book = f"""The Project Gutenberg EBook of Tales\n\nTitle: Tales\nAuthor: Ann Lee\n
*** START OF {this} PROJECT GUTENBERG EBOOK TALES OF\nDEBT ***\n\nProduced by A and\nB\n
Debt _grows_.\n\n[Illustration: A\nbank]\n\nEnd of Project Gutenberg's Tales\n
*** END OF {this} PROJECT GUTENBERG EBOOK TALES ***\n\nPlease donate."""
    assert documents(write(tmp_path / "a.txt", book)) == [
        ("a", ["Debt grows."], {"title": "Tales", "author": "Ann Lee"})
    ]
