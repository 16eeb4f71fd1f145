"""Tests and intervals for rates, where the text of one unit (an author, say) hangs together.

A cell is the text of one unit in one group and one stratum, which may be a noun. It has some
hits, and an exposure: its tokens, or its mentions of the target.
docs/method.md gives the reasoning.
"""

from metaphor.analysis.statistics.cells import LEVEL, Cells, expected_hits
from metaphor.analysis.statistics.estimates import group_rates, rate_ratio, trend
from metaphor.analysis.statistics.significance import (
    false_discovery_rates,
    group_p_values,
    trend_p_value,
)

__all__ = [
    "LEVEL",
    "Cells",
    "expected_hits",
    "false_discovery_rates",
    "group_p_values",
    "group_rates",
    "rate_ratio",
    "trend",
    "trend_p_value",
]
