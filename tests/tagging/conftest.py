import pytest

import metaphor
from metaphor.tagging.texts import parse_texts
from tests.planted import planted

__all__ = ["planted"]


@pytest.fixture(scope="session")
def parsed(tmp_path_factory):
    """Writes English documents as one CoNLL-U file."""

    def write(documents: dict[str, str]):
        file = tmp_path_factory.mktemp("parsed") / "corpus.conllu"
        conllu = parse_texts(list(documents.values()), "en")
        named = (
            f"# newdoc id = {name}\n" + text[text.index("# sent_id") :]
            for name, text in zip(documents, conllu, strict=True)
        )
        file.write_text("".join(named), "utf-8")
        return file

    return write


@pytest.fixture
def tagged(in_process, tmp_path):
    """The job up to its expressions, by default in English and always into the same folder."""

    def run(inputs, **options):
        defaults = {"lang": "en", "out": tmp_path / "run", "until": "expressions"}
        return metaphor.run(inputs, **defaults | options)

    return run
