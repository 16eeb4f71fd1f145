"""Progress on standard error: a bar on a terminal, a line a step elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a step while it runs. Yields a function that takes how much is done so far."""
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield _log_lines(description, total)
        return
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeElapsedColumn(), console=console, transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


def _log_lines(description: str, total: int | None) -> Callable[[int], None]:
    print(f"{description} ...", file=sys.stderr, flush=True)
    quarters_shown = 0

    def report(done: int) -> None:
        nonlocal quarters_shown
        quarters = 4 * done // total if total and total >= 20 else 0
        if quarters_shown < quarters < 4:
            quarters_shown = quarters
            print(f"{description}: {25 * quarters}%", file=sys.stderr, flush=True)

    return report
