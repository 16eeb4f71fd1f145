"""Ranked rows as the researcher's judgement leaves them: renamed, rejected and counted anew."""

from collections.abc import Sequence

import pyarrow as pa

from metaphor.mappings.open_run import OpenRun
from metaphor.mappings.recounting import recount_mappings


def is_rejected(questions: OpenRun, sources: Sequence[str], targets: Sequence[str]) -> bool:
    """A rejected source stands for its whole domain, and a concept's name for all its nouns."""
    for row in questions.judgement.mappings:
        scorer = questions.scorer
        if {row["target"], *scorer.targets.nouns(row["target"])}.isdisjoint(targets):
            continue
        domain = scorer.sources.named(row["source"])
        if row["source"] in sources or (domain and domain in map(scorer.sources.named, sources)):
            return True
    return False


def own_name(questions: OpenRun, noun: str) -> str:
    """The name that the researcher gave to a noun's concept; or else the noun."""
    if not questions.judgement.concepts and not questions.judgement.targets:
        return noun
    targets = questions.target_domains
    return targets[noun] if targets[noun] in targets.own_names else noun


def reviewed_mappings(questions: OpenRun) -> pa.Table:
    table = questions.run.read("mappings")
    if questions.judgement.rejects_hits:
        table = recount_mappings(questions.corpus, questions.profiles, table)
        table = table.filter(pa.array([count > 0 for count in table["count"].to_pylist()], "bool"))
    rows = [
        row
        for row in table.to_pylist()
        if not is_rejected(questions, [row["source"]], [row["target"]])
    ]
    for rank, row in enumerate(rows, 1):
        target = own_name(questions, row["target"])
        name = target.upper() + row["name"].removeprefix(row["target"].upper())
        row |= {"rank": rank, "target": target, "name": name}
    return pa.Table.from_pylist(rows, table.schema)
