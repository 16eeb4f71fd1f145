"""How often `compare` and `trends` report anything when there is nothing to find.

python -m benchmarks.false_discoveries RUN FIELD [UNIT] [TRIALS]

The values of FIELD are dealt out again among whole units, and the corpus's own hits stay.
"""

import sys

import numpy as np
import pyarrow as pa

from metaphor.analysis.comparison import compare_groups
from metaphor.analysis.expressions import Selection
from metaphor.analysis.tally import Tally
from metaphor.analysis.trends import Timeline
from metaphor.analysis.units import units_of
from metaphor.api.results import Tables


def main(run: str, field: str, unit: str = "", trials: str = "100") -> None:
    expressions = Tables.open(run, lambda _: None).expressions
    documents, tally = expressions.documents, Tally(expressions, expressions.select(Selection()))
    units = units_of(documents, unit or None, field)
    _, first, of_document = np.unique(units.codes, return_index=True, return_inverse=True)
    labels, table = documents.column(field).take(first), documents.table
    random, reported = np.random.default_rng(0), 0
    for _ in range(int(trials)):
        dealt = labels.take(random.permutation(len(labels))[of_document])
        documents.table = table.append_column("dealt", pa.array(dealt.to_pylist()))
        if field == "year":
            rows = Timeline(tally, Selection(), "dealt", units.field).movers(top=1)
        else:
            rows = compare_groups(expressions, Selection(), "dealt", units.field, top=1)
        reported += len(rows) > 0
    print(f"{field}, dealt by {units.field}: {reported} of {trials} trials reported something")


if __name__ == "__main__":
    main(*sys.argv[1:])
