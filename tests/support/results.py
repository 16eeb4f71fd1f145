"""Comparing whole results."""

import pandas as pd

EXACT = ("counts", "nouns", "documents", "vocabulary", "concepts", "occurrences", "sentences")
NEAR = ("similarity", "mappings")


def content(run):
    """Every table that users read. Reading them all shows that the result opens whole."""
    tables = {name: run.table(name) for name in (*EXACT, *NEAR)}
    for name in "occurrences", "sentences":  # They come in the order of the parts.
        tables[name] = tables[name].sort_values(list(tables[name].columns), ignore_index=True)
    return tables


def assert_same(found, expected):
    for name, table in expected.items():
        pd.testing.assert_frame_equal(
            found[name], table, check_exact=name in EXACT, rtol=1e-3, obj=name
        )
