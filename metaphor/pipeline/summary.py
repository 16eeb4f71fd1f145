"""The closing summary: what was read, skipped and written."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from metaphor.store.reader import StoredRun

_SHOWN = 5


@dataclass
class Outcome:
    run: StoredRun
    built: list[str]
    seconds: float
    changed: list[str]  # the stages that differ from the result before
    held_back: bool  # The new stages wait, unpublished, for the later ones.
    report: str | None


def run_facts(run: StoredRun, built: Container[str] = ("parse",)) -> list[tuple[str, str]]:
    return [*_read(run, built), *_skipped(run), *_written(run)]


def run_summary(outcome: Outcome) -> str:
    run = outcome.run
    lines = run_facts(run, outcome.built)
    stages = [name for name in run.manifest["stages"] if name not in {*outcome.built, "listing"}]
    kept = f"; unchanged: {', '.join(stages)}" if stages else ""
    took = f"{outcome.seconds:.0f} s{kept}" if outcome.changed else "nothing was out of date"
    if name := run.manifest.get("frozen_at"):
        lines.append(("Frozen", f"counted under the concepts and mappings of '{name}'"))
    if outcome.changed and (lost := run.manifest.get("changes", {}).get("lost_fields")):
        lines.append(("Note", f"documents no longer have {', '.join(lost)}"))
    if outcome.report:
        lines.append(("Report", outcome.report))
    if outcome.held_back:
        lines.append(("Note", "readers see the last complete result until `metaphor run` ends"))
    return _layout([*lines, ("Run", f"{run.folder} ({took})")])


def skipped_summary(run: StoredRun) -> str:
    return _layout(list(_skipped(run)))


def parse_summary(counters: dict[str, Any], folder: str) -> str:
    lines = [
        *_parsed(counters, True),
        *_listed("Skipped", counters["passed_over"], "file", "passed over"),
    ]
    return _layout([*lines, ("Wrote", f"{_many(counters['shards'], 'CoNLL-U file')} in {folder}")])


def _layout(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"{title:<9}{text}" for title, text in lines)


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(title: str, found: Any, noun: str, what: str) -> Iterator[tuple[str, str]]:
    if found and found["count"]:
        more = ", ..." if found["count"] > _SHOWN else ""
        yield (
            title,
            f"{_many(found['count'], noun)} {what}: {', '.join(found['examples'][:_SHOWN])}{more}",
        )


def _parsed(counters: dict[str, Any], fresh: bool) -> Iterator[tuple[str, str]]:
    parsed = counters["parsed"] if fresh else 0
    earlier = counters["parsed"] + counters["reused"] - parsed
    before = f"; {earlier:,} parsed earlier" if earlier else ""
    yield "Parsed", f"{_many(parsed, 'document')} with {counters['model']}{before}"
    yield from _listed("Skipped", counters["empty"], "document", "with no text")
    yield from _listed("Skipped", counters["strays"], "item", "passed over")
    yield from _listed("Skipped", counters.get("foreign"), "document", "in another language")
    yield from _listed(
        "Replaced", counters.get("replaced"), "document", "of an earlier parse, from"
    )


def _read(run: StoredRun, built: Container[str]) -> Iterator[tuple[str, str]]:
    if parsed := run.counters("parse"):
        yield from _parsed(parsed, "parse" in built)
    read = run.counters("extract")
    files = read["files"] + (parsed["files"] - len(parsed["shards"]) if parsed else 0)
    sizes = ", ".join(_many(read[f"{unit}s"], unit) for unit in ("document", "sentence", "token"))
    labels = f" (labels: {'; '.join(read['schemes'])})" if read["schemes"] else ""
    yield "Read", f"{_many(files, 'file')}: {sizes}{labels}"
    relations = ", ".join(f"{count:,} {name}" for name, count in read["relations"].items() if count)
    yield "Counted", f"{_many(read['nouns'], 'noun')}; {relations}"


def _skipped(run: StoredRun) -> Iterator[tuple[str, str]]:
    read, joined = run.counters("extract"), run.counters("documents")
    yield from _listed("Skipped", run.manifest["passed_over"], "file", "passed over")
    yield from _listed("Skipped", read["duplicates"], "duplicate", "(table `duplicates`)")
    yield from _listed(
        "Skipped", read.get("foreign"), "document", "in another language (table `foreign`)"
    )
    yield from _listed("Skipped", read["barren_files"], "file", "with no sentences")
    if read["broken_sentences"]:
        yield "Skipped", f"{_many(read['broken_sentences'], 'broken sentence')} (table `skipped`):"
        for row in next(run.batches("skipped"))[
            : min(_SHOWN, read["broken_sentences"])
        ].to_pylist():
            yield "", f"  {row['file']}, line {row['line']}: {row['cause']}"
    if read["unknown_labels"]:
        yield "Skipped", f"{_many(read['unknown_labels'], 'arc')} with an unknown label"
    for found, noun, what in (
        (read["repeated_ids"], "id", "shared by several documents"),
        (joined.get("rows_without_document"), "metadata row", "with no document"),
        (joined.get("documents_without_row"), "document", "with no metadata row"),
        (joined.get("repeated_rows"), "metadata row", "given twice"),
        (joined.get("stray_cells"), "cell", "with no number or date, taken as missing"),
        (run.counters("similarity").get("absent_words"), "listed word", "not found as a noun"),
    ):
        yield from _listed("Note", found, noun, what)
    yield from (("Note", message) for message in joined.get("ambiguous", ()))


def _written(run: StoredRun) -> Iterator[tuple[str, str]]:
    if tagged := run.counters("expressions"):
        model = f"model {tagged['model']}, score {tagged['cut']} or more"
        yield "Tagged", f"{_many(tagged['expressions'], 'expression')} ({model})"
        if tagged.get("untrained"):
            lang = run.settings["lang"]
            yield "Note", f"the tagger was not trained on '{lang}': it misses much, and errs more"
    if levels := run.counters("concepts").get("concepts_by_level"):
        graph = run.counters("similarity")
        sizes = [*levels[:9], "...", levels[-1]] if len(levels) > 12 else levels
        yield (
            "Concepts",
            f"{_many(graph['nouns'], 'noun')} by {_many(graph['features'], 'feature')}, in "
            f"{_many(len(levels), 'level')} of {', '.join(map(str, sizes))}",
        )
    if (found := run.counters("mappings").get("mappings")) is not None:
        yield (
            "Mappings",
            f"{found:,} listed; word vectors: {run.counters('vectors')['vectors']}",
        )
