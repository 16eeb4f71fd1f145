"""A finished run, and the questions that it answers."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from metaphor.api.asking import Asking
from metaphor.api.checking import Checking
from metaphor.api.conversion import frame, several
from metaphor.api.opened import Rows
from metaphor.api.research import Research
from metaphor.errors import MetaphorError
from metaphor.store import snapshots
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun

if TYPE_CHECKING:
    import pandas as pd


class Answers(Asking[Rows], Research[Rows], Checking[Rows]):
    """Questions need neither Spark, Java nor the corpus."""

    def report(
        self,
        out: PathLike | None = None,
        *,
        sentences: bool | None = None,
        by: str | Sequence[str] = (),
        unit: str | None = None,
    ) -> str:
        """Write report.html, or another file, and return where it lies.

        Once left out, `sentences` stay out until they are asked for.
        """
        from metaphor.pipeline.reporting import write_report

        return write_report(self.stored, out, sentences, several(by), unit)

    def explore(
        self,
        *,
        browser: bool = True,
        port: int | None = None,
        coder: str = "",
        unit: str | None = None,
    ) -> None:
        """Serve the run to a browser on this machine, to read and to code, until Ctrl-C."""
        import webbrowser

        from metaphor.pipeline.exploring import server_for

        server = server_for(self.stored, port, coder, unit)
        print(server.address, flush=True)
        self._note(
            "Open this address. Decisions are saved as you make them. Ctrl-C stops the server."
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.run()

    def status(self) -> Rows:
        """One row: the state of the run's folder, and what its last update changed."""
        from metaphor.pipeline.status import status

        return self._give(status(self.stored.folder.url))

    def snapshot(self, name: str) -> Self:
        """Keep this result under a name, to cite. It opens as "RUN@NAME"."""
        folder = self.stored.folder
        if "number" not in self.manifest:
            raise MetaphorError("This result is not published. Finish it with `metaphor.run`.")
        snapshots.save_snapshot(folder, self.manifest, name)
        return type(self)(StoredRun(folder, snapshots.read_snapshot(folder, name)), self._note)

    def freeze(self, name: str) -> None:
        """From now on, count new text under a snapshot's concepts. A new name saves one first."""
        from metaphor.pipeline.frozen import freeze

        freeze(self.stored, name)

    def unfreeze(self) -> None:
        """Let the next update find concepts and mappings anew."""
        snapshots.set_frozen(self.stored.folder, None)


class Tables(Answers[pa.Table]):
    """A finished run, for the commands and the browser. Its answers are Arrow tables."""

    def _give(self, table: pa.Table) -> pa.Table:
        return table


class Run(Answers["pd.DataFrame"]):
    """A finished run. Its answers are DataFrames."""

    def _give(self, table: pa.Table) -> pd.DataFrame:
        return frame(table)

    def __repr__(self) -> str:
        run = self.stored
        return f"<metaphor.Run {run.folder}: {run.counters('extract')['tokens']:,} tokens>"

    def features(self, **options: Any) -> pd.DataFrame:
        """Documents x mappings, indexed by document: hits, or rates `per` "token" or "mention"."""
        return super().features(**options).set_index("document")

    def score(self, pairs: PathLike | pd.DataFrame, encoding: str = "") -> pd.DataFrame:
        """Add `score`, `metaphorical` and `source` to rows of `relation`, `predicate`, `noun`."""
        from metaphor.analysis.pairs import score_pairs

        if isinstance(pairs, str | os.PathLike):
            return super().score(pairs, encoding)
        # As text, since Arrow refuses a column of mixed types. The caller gets the originals back.
        columns = [pa.array(column.astype("string")) for _, column in pairs.items()]
        scored = score_pairs(self.expressions, pa.table(columns, list(map(str, pairs.columns))))
        given = zip(pairs.columns, scored.column_names, strict=False)
        named = pairs.rename(columns={old: new for old, new in given if str(old) != new})
        added = frame(scored.select(range(len(columns), scored.num_columns)))
        return named.assign(**{name: values.to_numpy() for name, values in added.items()})
