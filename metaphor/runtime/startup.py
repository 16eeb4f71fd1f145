"""Sparing a process of our own the work that makes Python slow to start."""

import gc
import sys


class NoPandas:
    """For `sys.meta_path`. Arrow imports pandas only to ask whether a list is a Series."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def start_lightly() -> None:
    """For a command that builds a run, or one of its workers. Their models may need pandas."""
    import pyarrow

    # Libraries and models are a million lasting objects, which the collector would keep visiting.
    gc.set_threshold(100_000)
    sys.meta_path.insert(0, finder := NoPandas())
    pyarrow.array([0])  # Arrow tries only once.
    sys.meta_path.remove(finder)
