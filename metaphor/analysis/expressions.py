"""The metaphorical expressions of a corpus: its pairs that score high, and their hits."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.compounds import split_compounds
from metaphor.analysis.documents import Where
from metaphor.arrays import Ints
from metaphor.corpus.languages import language
from metaphor.counting.stored import PAIR
from metaphor.errors import MetaphorError
from metaphor.mappings.evidence import in_text_order
from metaphor.mappings.lookup import Words, spelled, why_missing
from metaphor.mappings.questions import Questions
from metaphor.mappings.scoring import TAGGED, Pairs
from metaphor.relations import RELATIONS
from metaphor.store.annotations import JUDGEMENT

ANY = "any"  # the target of a source's hits taken together, or the other way round
_LESS_SURE = 0.75
_USUAL_PREPOSITION = 0.15  # of a predicate's phrases; rarer ones are mere circumstances
_PREPOSITIONAL = ("iobj", "nmod")
_PAIRS = pa.schema(dict.fromkeys(PAIR, pa.string()) | {"count": pa.int64(), "word": pa.string()})


@dataclass(frozen=True)
class Selection:
    """Which expressions a question is about."""

    source: Words = ()
    target: Words = ()
    where: Where = field(default=())
    concept: bool = False  # A target stands for its whole concept.
    min_score: float = TAGGED


class Found(NamedTuple):
    pairs: pa.Table  # PAIR, count, score, source, target, and `word` for a closed compound
    hits: pa.Table  # in the order of the text; `pair` is a row of `pairs`
    target_nouns: dict[str, list[str]]

    def of_hits(self, column: str) -> pa.ChunkedArray:
        return self.pairs[column].take(self.hits["pair"])


class Expressions:
    def __init__(self, model: Questions, text: Questions | None = None) -> None:
        """`text` is new text, to be read with the words and concepts of `model`."""
        self.model, self.text, self.note = model, text or model, model.note
        self._scored: dict[float, pa.Table] = {}

    @property
    def can_tag(self) -> bool:
        return bool(self.model.scorer.sources.fields.usable or self.model.judgement.sources)

    def quietly(self) -> "Expressions":
        other = copy(self)
        other.note = lambda _: None
        return other

    def find(self, selection: Selection, nouns: dict[str, list[str]] | None = None) -> Found:
        """`nouns` gives each target's nouns, in place of the selection's targets."""
        if not 0 < selection.min_score <= 1:
            raise MetaphorError("--min-score must lie above 0, and at most at 1.")
        named = selection.source and selection.target
        corpus = self.text.corpus_where(selection.where)
        pairs = self.scored(min(_LESS_SURE, selection.min_score) if named else selection.min_score)
        if selection.source:
            pairs = pairs.filter(pc.field("source").isin(self.sources(selection.source)))
        domains = self.model.target_domains
        if nouns is None and selection.target:
            nouns = self.targets(selection.target, selection.concept)
        if nouns is not None:
            name_of = {noun: name for name, listed in nouns.items() for noun in listed}
            pairs = pairs.filter(pc.field("noun").isin(list(name_of)))
            names = [name_of[noun] for noun in pairs["noun"].to_pylist()]
        else:
            names = [domains[noun] for noun in pairs["noun"].to_pylist()]
            nouns = {name: domains.nouns(name) for name in sorted(set(names))}
        pairs = pairs.append_column("target", pa.array(names, pa.string()))
        self._note_less_sure(pairs.filter(pc.field("score") < selection.min_score))
        pairs = pairs.filter(pc.field("score") >= selection.min_score)

        open_pairs = len(pairs) - len(pairs["word"].drop_null())  # Compounds come last.
        hits = list(corpus.find(pairs[:open_pairs]))
        if open_pairs < len(pairs):
            closed = pairs[open_pairs:]
            hits += [
                _split(found, closed, open_pairs) for found in corpus.find(closed, closed=True)
            ]
        found = Found(pairs, _once(in_text_order(pa.concat_tables(hits)), pairs), nouns)
        if not len(found.hits) and (selection.source or selection.target):
            self.note(
                "No tagged expression fits, but tagging misses much. To count a phrase all the "
                f"same, list its words under [sources] and [targets] in {JUDGEMENT}."
            )
        return found

    def _note_less_sure(self, pairs: pa.Table) -> None:
        """Well-worn phrases, such as "fight poverty", score low but may be just what is wanted."""
        if len(pairs):
            rows = pairs.sort_by([("count", "descending")])[:3].to_pylist()
            listed = ", ".join(f"{r['predicate']} {r['noun']} ({r['count']:,})" for r in rows)
            self.note(
                f"The corpus has {pc.sum(pairs['count']).as_py():,} less sure hits, such as "
                f"{listed}. --min-score {_LESS_SURE} takes them in."
            )

    def sources(self, words: Words) -> list[str]:
        domains, names = self.model.scorer.sources, []
        for word in spelled(words):
            if not (name := domains.named(word)):
                raise MetaphorError(
                    f"'{word}' belongs to none of the source domains: {', '.join(domains.names)}. "
                    f"List its words under [sources] in {self.model.run.folder}/judgement.toml."
                )
            if name != word:
                self.note(f"'{word}' is taken as the source domain {name.upper()}.")
            names.append(name)
        return list(dict.fromkeys(names))

    def targets(self, words: Words, concept: bool) -> dict[str, list[str]]:
        """The nouns of each target that some words ask for. Without `concept` they pool."""
        model, domains = self.model, self.model.target_domains
        if spelled(words) == [ANY]:
            return {ANY: list(dict.fromkeys([*model.profiles.nouns, *domains.name_of]))}
        nouns = model.target_words(words)
        for noun in nouns if self.text is model else ():
            if noun not in model.profiles.row_of and noun not in domains.name_of:
                raise MetaphorError(why_missing(model.run, noun))
        if concept:
            return {domains[noun]: domains.nouns(domains[noun]) for noun in nouns}
        return {",".join(spelled(words)): nouns}

    def scored(self, least: float) -> pa.Table:
        if least not in self._scored:
            self._scored[least] = self._score(least)
        return self._scored[least]

    def _score(self, least: float) -> pa.Table:
        if not self.can_tag:
            raise MetaphorError(
                "This run's word vectors know too few everyday words to tell source domains apart. "
                "Make it with the default --vectors, or list your own in judgement.toml."
            )
        if self.text.run.counters("extract").get("parts_version", 1) < 2:
            self.note(
                "This run was counted before similes, compounds and negation were. Its `run` "
                "command, given again, adds them."
            )
        counts, words = self.text.run.batches("counts"), self._words
        tables = [
            batch.append_column("word", pa.nulls(len(batch), pa.string())) for batch in counts
        ]
        table = pa.concat_tables([*tables, self._compounds()])
        predicate, noun = (
            pc.index_in(table[n], words).fill_null(-1).to_numpy() for n in ("predicate", "noun")
        )
        # Parsers also tag dashes and figures as words. The last place is for unknown ones.
        is_word = np.append(pc.match_substring_regex(words, r"\pL").to_numpy(False), False)
        rows = np.flatnonzero(is_word[predicate] & is_word[noun])
        relation = pc.index_in(table["relation"], pa.array(RELATIONS)).to_numpy()
        pairs = Pairs(words.to_pylist(), relation[rows], predicate[rows], noun[rows])
        score, source = self.model.scorer.score(pairs, least)
        kept = np.flatnonzero(score >= least)
        table = table.take(rows[kept]).append_column("score", pa.array(score[kept]))
        table = table.append_column("source", pa.array(source).take(pairs.predicate[kept]))
        return table.filter(self._usual_prepositions(table))

    @cached_property
    def _words(self) -> pa.Array:
        """Those that are scored. A corpus's rarest words would take minutes to look up."""
        model, judgement = self.model, self.model.judgement
        if self.text is model:
            own = (w for words in (judgement.sources | judgement.targets).values() for w in words)
            return pa.array(list(dict.fromkeys([*model.transfer.lexicon.row_of, *own])))
        counts, compounds = self.text.run.read("counts"), self._compounds()
        columns = (t[name].chunks for t in (counts, compounds) for name in ("noun", "predicate"))
        return pa.chunked_array([c for chunks in columns for c in chunks], pa.string()).unique()

    def _compounds(self) -> pa.Table:
        joints, profiles = (
            language(self.model.run.settings["lang"]).joints,
            self.model.frozen.profiles,
        )
        rows = []
        if joints and self.text.run.counters("extract").get("parts_version", 1) >= 2:
            frequency = dict(zip(profiles.nouns, profiles.frequency.tolist(), strict=True))
            count = dict(zip(*(c.to_pylist() for c in self.text.run.read("nouns")), strict=True))
            rows = [
                dict(
                    zip(_PAIRS.names, (first, "compound", head, "", count[word], word), strict=True)
                )
                for word, first, head in split_compounds(count, frequency, joints)
            ]
        return pa.Table.from_pylist(rows, _PAIRS)

    def _usual_prepositions(self, table: pa.Table) -> pa.Array:
        """To plunge into debt says something of debt; to plunge in March, nothing of March."""
        profiles = self.model.frozen.profiles
        uses = np.bincount(profiles.feature, profiles.count, len(profiles.features))
        slots = profiles.features.append_column("uses", pa.array(uses))
        slots = slots.filter(pc.field("relation").isin(_PREPOSITIONAL))
        slot = slots["predicate"].combine_chunks().dictionary_encode().indices.to_numpy()
        totals = np.bincount(slot, slots["uses"].to_numpy())[slot]
        usual = slots.filter(slots["uses"].to_numpy() >= _USUAL_PREPOSITION * totals)

        def keys(rows: pa.Table) -> pa.ChunkedArray:
            return pc.binary_join_element_wise(rows["predicate"], rows["preposition"], "\t")

        unseen = pc.invert(pc.is_in(table["predicate"], slots["predicate"].combine_chunks()))
        direct = pc.invert(pc.is_in(table["relation"], pa.array(_PREPOSITIONAL)))
        fitting = pc.is_in(keys(table), keys(usual).combine_chunks())
        return pc.or_(pc.or_(direct, unseen), pc.or_(fitting, pc.equal(table["score"], 1)))


def _split(hits: pa.Table, compounds: pa.Table, first_row: int) -> pa.Table:
    """Hits of whole compounds, with the offsets of their two parts."""
    pair = hits["pair"].to_numpy()
    word, head = (pc.utf8_length(compounds[n]).to_numpy()[pair] for n in ("word", "predicate"))
    start, end = hits["noun_start"].to_numpy(), hits["noun_end"].to_numpy()
    joint = np.minimum(start + word - head, end - 1).astype(start.dtype)
    for name, values in ("pair", pair + first_row), ("noun_end", joint), ("predicate_start", joint):
        hits = hits.set_column(hits.column_names.index(name), name, pa.array(values))
    return hits


def _once(hits: pa.Table, pairs: pa.Table) -> pa.Table:
    """Two words can stand in two relations, as a simile and a phrase with "like". One counts."""
    places: list[Ints] = [
        hits[name].to_numpy() for name in ("predicate_start", "noun_start", "sentence", "document")
    ]
    pair = hits["pair"].to_numpy()
    order = np.lexsort((pair, -pairs["score"].to_numpy()[pair], *places))
    fresh = np.any([np.diff(values[order], prepend=-1) != 0 for values in places], axis=0)
    return hits.take(order[fresh])
