"""A behavioural study: do speakers read a change by its motion, or by its size?

It follows section 7 of "Psychologically Motivated Text Mining".
"""

from metaphor.study.analysis import Analysis, analyse
from metaphor.study.page import build
from metaphor.study.simulation import power, simulate

__all__ = ["Analysis", "analyse", "build", "power", "simulate"]
