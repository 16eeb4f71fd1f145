"""Find conceptual metaphors in large corpora.

Names load on first use, so that a question about a finished run never waits for Spark or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Before any wheel that would load the system's C++ library, which conda's packages find too old.
import numpy  # noqa: F401

if TYPE_CHECKING:
    from metaphor.api.jobs import demo, extract, inspect, open, parse, restore, run, status
    from metaphor.api.results import Run
    from metaphor.clustering.factorization import factorize
    from metaphor.errors import MetaphorError, UnavailableError
    from metaphor.report.plots import plot
    from metaphor.similarity.divergence import jensen_shannon

__version__ = "0.3.0"
__all__ = [
    "MetaphorError",
    "Run",
    "UnavailableError",
    "demo",
    "extract",
    "factorize",
    "inspect",
    "jensen_shannon",
    "open",
    "parse",
    "plot",
    "restore",
    "run",
    "status",
]
_HOMES = {
    "MetaphorError": "errors",
    "UnavailableError": "errors",
    "plot": "report.plots",
    "Run": "api.results",
    "factorize": "clustering.factorization",
    "jensen_shannon": "similarity.divergence",
}


def __getattr__(name: str) -> Any:
    if name == "study":
        return import_module("metaphor.study")
    if name not in __all__:
        raise AttributeError(f"module 'metaphor' has no attribute {name!r}")
    return getattr(import_module(f"metaphor.{_HOMES.get(name, 'api.jobs')}"), name)


def __dir__() -> list[str]:
    return __all__
