"""A run with its parts, each loaded when a question first needs it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa

from metaphor.analysis.documents import Documents, Where
from metaphor.arrays import Mask
from metaphor.corpus.spelling import respelled_query
from metaphor.counting.stored import Corpus
from metaphor.mappings.domains import Sources, Targets
from metaphor.mappings.judgement import Judgement, read_judgement, unmatched
from metaphor.mappings.lexicon import Lexicon
from metaphor.mappings.lookup import Words, spelled
from metaphor.mappings.profiles import Profiles
from metaphor.mappings.scoring import Scorer
from metaphor.mappings.transfer import Transfer
from metaphor.store.annotations import JUDGEMENT
from metaphor.store.reader import StoredRun
from metaphor.store.snapshots import read_snapshot
from metaphor.text import loosely


class OpenRun:
    def __init__(self, run: StoredRun, note: Callable[[str], None]) -> None:
        """`note` is told what the asker should know beside an answer."""
        self.run, self.note = run, note

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self.run)

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer(self.profiles, Lexicon(self.run))

    @cached_property
    def judgement(self) -> Judgement:
        judgement = read_judgement(self.run)
        if absent := unmatched(judgement, self.run):
            self.note(
                f"{JUDGEMENT} names what this corpus lacks: {', '.join(absent)}. Give dictionary "
                "forms, and ids as in the table `documents`."
            )
        return judgement

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.run)

    @cached_property
    def corpus(self) -> Corpus:
        return self.corpus_where(None)

    def corpus_where(self, where: Where | None) -> Corpus:
        """Searches in it pass over other documents, and over rejected hits."""
        if not where and not self.judgement.rejects_hits:
            return Corpus(self.run)
        kept, ids = self.documents.where(where), self.documents.table["id"].to_pylist()

        def allows(pairs: pa.Table, hits: pa.Table) -> Mask:
            return kept[hits["document"].to_numpy()] & self.judgement.allows(pairs, hits, ids)

        return Corpus(self.run, allows)

    @cached_property
    def target_domains(self) -> Targets:
        return Targets(self.frozen.transfer, self.judgement)

    @cached_property
    def frozen(self) -> "OpenRun":
        """The result that scores pairs. In a frozen run, new text must move no old hit."""
        name, folder = self.run.manifest.get("frozen_at"), self.run.folder
        return OpenRun(StoredRun(folder, read_snapshot(folder, name)), self.note) if name else self

    @cached_property
    def scorer(self) -> Scorer:
        transfer = self.frozen.transfer
        sources = Sources(transfer.lexicon, self.run.settings["lang"], self.judgement)
        return Scorer(transfer, sources, self.target_domains, self.judgement)

    @cached_property
    def _usual_spelling(self) -> dict[str, str]:
        nouns = self.profiles.nouns
        return {
            loosely(nouns[row]): nouns[row] for row in np.argsort(self.profiles.frequency).tolist()
        }

    def spelled(self, words: Words) -> list[str]:
        """The words as the corpus spells them."""
        return list(dict.fromkeys(map(self._as_counted, spelled(words))))

    def _as_counted(self, word: str) -> str:
        if word in self.profiles.row_of:
            return word
        if found := self._usual_spelling.get(loosely(word)):
            return found
        table = self.run.counters("extract").get("spelling_table")
        respelled = respelled_query(word, self.run.settings, table)
        return respelled if respelled in self.profiles.row_of else word

    def source_words(self, words: Words) -> list[str]:
        """The name of one of the researcher's source domains stands for its words."""
        own = self.judgement.sources
        return self.spelled([each for word in spelled(words) for each in own.get(word, [word])])

    def target_words(self, words: Words) -> list[str]:
        """A name that the researcher gave stands for those of its nouns that the run has."""
        found = []
        for word in spelled(words):
            own = word in self.judgement.targets or word in self.judgement.concepts.values()
            nouns = self.spelled(self.target_domains.nouns(word)) if own else []
            found += [noun for noun in nouns if noun in self.profiles.row_of] or nouns or [word]
        return self.spelled(found)
